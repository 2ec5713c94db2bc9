//! The pages keep their routes, and their JSON and CSV keep their figures, tables and columns.

use labelgraft_tests::{Dir, Exporter, Proxy, Response};

use crate::columns::{Columns, Page, assert_csv_columns, assert_json_columns, keys};
use crate::history;
use crate::release::{Release, WITH_FIGURES};

/// This adds `--listen`.
fn start(release: &Release, arguments: &str) -> Proxy {
    Proxy::spawn(Dir::new(), &mut release.command(arguments)).ready()
}

#[track_caller]
fn get(server: &Proxy, route: &str) -> Response {
    let response = server.get(route);
    assert_eq!(response.status, 200, "{route}: {:.400}", response.text());
    response
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names
}

/// `missing` names the tables that must say why they have no rows.
#[track_caller]
fn assert_page(server: &Proxy, address: &str, released: &Page, missing: &[String]) {
    assert!(get(server, &format!("/{address}")).header("content-type").starts_with("text/html"), "{address}");

    let page = get(server, &format!("/api/v1/{address}")).json();
    assert_eq!(sorted(keys(&page)), ["details", "figures", "notices", "tables"], "{address}");
    assert!(page["notices"].is_array(), "{address}");
    assert_eq!(sorted(keys(&page["details"])), sorted(released.details.clone()), "{address}");
    for figure in &released.figures {
        assert!(page["figures"].get(figure).is_some(), "{address} lost the figure {figure}");
    }

    let (name, query) = address.split_once('?').unwrap_or((address, ""));
    for (id, columns) in &released.tables {
        let place = format!("the table {id} of {address}");
        let route = format!("/api/v1/{name}/{id}?{query}");
        let table = page["tables"].get(id).unwrap_or_else(|| panic!("{place} is gone"));
        if missing.contains(id) {
            assert_eq!(keys(table), ["missing"], "{place}");
            assert_error(server, &route, 503);
            continue;
        }
        assert_eq!(keys(table), ["rows"], "{place}");
        assert_json_columns(&place, table, columns);

        let alone = get(server, &route).json();
        assert_eq!(sorted(keys(&alone)), ["notices", "rows"], "{place}");
        assert_json_columns(&place, &alone, columns);
        assert_csv_columns(&place, get(server, &format!("/api/v1/{name}/{id}.csv?{query}")).text(), columns);
    }
}

#[track_caller]
fn assert_error(server: &Proxy, route: &str, status: u16) {
    let response = server.get(route);
    assert_eq!(response.status, status, "{route}");
    assert_eq!(keys(&response.json()), ["error"], "{route}");
}

#[test]
fn the_pages_of_a_store_keep_their_columns() {
    for release in Release::since(WITH_FIGURES) {
        let store = history::store(&release);
        let views = start(&release, &format!("views --prometheus {}", store.url()));
        for (address, page) in &Columns::of(&release).pages {
            assert_page(&views, address, page, &[]);
        }
    }
}

#[test]
fn the_pages_of_a_proxy_keep_their_columns() {
    for release in Release::since(WITH_FIGURES) {
        let proxy = Exporter::serving(history::scrape(&release));
        let views = start(&release, &format!("views --proxy {}", proxy.url()));
        for (address, page) in &Columns::of(&release).pages {
            // Only the rules say that the job hangs, so it has no advice here.
            let mut page = page.clone();
            page.tables.remove("advice");
            assert_page(&views, address, &page, &page.need_a_store);
        }
    }
}

#[test]
fn the_pages_take_their_flags_filters_and_ranges() {
    for release in Release::since(WITH_FIGURES) {
        let store = history::store(&release);
        let views = start(&release, &format!("views --prometheus {} --prices prices.yaml", store.url()));
        get(&views, "/-/healthy");

        // Ada holds two cards, at 2.5 an hour.
        let to = jiff::Timestamp::now().as_second() / 60 * 60;
        let [from, to] = [to - 30 * 60, to].map(|second| jiff::Timestamp::from_second(second).unwrap());
        for query in ["user=a*&range=30m", "user=!bo&range=30m", &format!("user.is=ada&from={from}&to={to}")]
        {
            let people = get(&views, &format!("/api/v1/people?{query}")).json();
            assert_eq!(people["figures"]["cost"], 2.5, "{query}");
        }
        assert_error(&views, "/api/v1/people?range=soon", 400);
        assert_error(&views, "/api/v1/people/no-such-table", 404);
        assert_error(&views, "/api/v1/job?namespace=ml&workload=no-such-job", 404);

        let demo = start(&release, &format!("demo --prometheus {}", store.url()));
        assert_eq!(get(&demo, "/api/v1/people?user=ada&range=30m").json()["figures"]["gpu_hours"], 1.0);
    }
}
