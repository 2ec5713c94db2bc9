//! What one person sees of a fleet that others share.

use std::collections::{BTreeMap, BTreeSet};

use labelgraft_tests::{Client, Dir, Exporter, Prometheus, Proxy, Response, eventually, labelgraft};
use regex::Regex;
use serde_json::{Value, json};

use crate::cache::now;
use crate::history::ORIGIN;
use crate::recording::{HOUR, Labels, Recording, Times, every, stamp};

/// Every name of the others has this word, and their price has these digits.
const SECRET: &str = "secret";
const SECRET_PRICE: f64 = 7777.0;

/// A job that holds a card, with every series that there can be of it.
fn add_job(recording: &mut Recording, card: &str, [team, user, name]: [&str; 3], times: &Times) {
    let job: Labels<'_> = &[
        ("namespace", team),
        ("team", team),
        ("user", user),
        ("workload", name),
        ("workload_kind", "Job"),
        ("queue", team),
        ("cost_centre", team),
        ("job_name", name),
    ];
    let node = format!("node-{card}");
    let place = [("node", &*node), ("gpu", "0"), ("pod", name), ("container", name)];
    let model = if team.contains(SECRET) { "B200" } else { "H100" };
    let with = |more: Labels<'static>| [job, &place, more].concat();
    let began = (ORIGIN + times.scrapes[0]) as f64;
    recording
        .row(card, team, times, &[job, &place, &[("modelName", model)]].concat())
        .series("labelgraft_job_state", &[job, &[("state", "running")]].concat(), times, 1.0)
        .series("labelgraft_job_created_timestamp_seconds", job, times, began)
        .series("labelgraft_gpu_unplaced", &with(&[("resource", "nvidia_com_gpu")]), times, 1.0)
        .series("workload:labelgraft_whole_cards:hung", job, times, 1.0)
        .series("workload_card:labelgraft_straggler:ratio10m", &with(&[("lags_in", "clock")]), times, 0.5)
        .series("pod:labelgraft_mig_advice:info", &with(&[("profile", "1g.10gb")]), times, 1.0)
        .series(
            "workload_card:labelgraft_fault_hit:timestamp_seconds",
            &with(&[("reason", "xid")]),
            times,
            began,
        )
        .series("labelgraft_queue_quota_devices", &[("queue", team), ("source", "volcano")], times, 8.0)
        .series("node:labelgraft_faulty:bool", &[("node", &node)], times, 0.0);
}

/// Ada has a job in a team that is not hers, Bo one in her team, and the others the rest. One of theirs has
/// ended, one waits, and an earlier run of Ada's job was theirs.
pub(crate) fn shared_fleet() -> Prometheus {
    let (start, change, end) = (now() - 3 * HOUR, now() - 2 * HOUR, now() + 540);
    let [always, before, after] = [start..end, start..change, change..end].map(|time| every(60, time));
    let mut recording = Recording::default();
    add_job(&mut recording, "a", ["speech", "ada", "own"], &after);
    add_job(&mut recording, "a", ["speech", "secret-user", "own"], &before);
    add_job(&mut recording, "b", ["vision", "bo", "teammates"], &always);
    add_job(&mut recording, "c", ["secret-team", "secret-user", "secret-job"], &always);
    add_job(&mut recording, "d", ["secret-team", "unassigned", "secret-ended"], &before);
    let waits = [
        ("namespace", "secret-team"),
        ("team", "secret-team"),
        ("workload", "secret-waits"),
        ("reason", "Unschedulable"),
        ("message", "a secret message"),
    ];
    recording
        .row("d", "", &after, &[("modelName", "B200")])
        .row("e", "secret-team", &always, &[("sharing", "unknown"), ("workload", "secret-sharer")])
        .listed("node-c", 1.0, &always, &[("owner", "secret-team")])
        .series("labelgraft_workload_waiting_info", &waits, &always, 1.0)
        .series("labelgraft_namespace_over_limit", &[waits[0], ("limit", "jobs")], &always, 9.0)
        .price(4.0, &always, &[])
        .price(SECRET_PRICE, &always, &[("modelName", "B200")])
        .serve()
}

pub(crate) fn views_with_login(source: &str, url: &str) -> Proxy {
    let login =
        ["--user-header=X-Forwarded-User", "--groups-header=X-Forwarded-Groups", "--admin-group=platform"];
    Proxy::spawn(Dir::new(), labelgraft().args(["views", source, url]).args(login))
}

pub(crate) fn person(name: &str, groups: &str) -> Client {
    Client::new().header("X-Forwarded-User", name).header("X-Forwarded-Groups", groups)
}

pub(crate) fn get(views: &Proxy, client: &Client, path: &str) -> Response {
    let mut response = None;
    eventually("the history is read", || {
        !response.insert(client.get(&views.url(&format!("/{path}")))).text().contains("still being read")
    });
    response.unwrap()
}

/// The body of every address that can be reached from some. It follows each link that keeps the range, and
/// asks for each page's tables as JSON too.
fn walk(views: &Proxy, client: &Client, starts: &[String]) -> BTreeMap<String, String> {
    let link = Regex::new(r#"href="([a-z][^":]*)""#).unwrap();
    let mut bodies = BTreeMap::new();
    let mut routes = BTreeSet::new();
    let mut to_visit = Vec::from_iter(starts.iter().cloned());
    while let Some(path) = to_visit.pop() {
        let response = get(views, client, &path);
        let links = link.captures_iter(response.text()).map(|found| found[1].replace("&#38;", "&"));
        for link in links.flat_map(|link| [link.replace(".csv", ""), link]) {
            // Each job and statement is visited, and each other route once.
            let route = if link.starts_with("job?") || link.starts_with("statement?") {
                &link
            } else {
                link.split('?').next().unwrap()
            };
            if !link.contains("range=") && routes.insert(route.to_owned()) {
                to_visit.insert(0, link);
            }
        }
        bodies.insert(path, format!("{}\n{}", response.header("location"), response.text()));
    }
    bodies
}

#[test]
fn no_route_or_format_names_another_team_person_or_job() {
    let prometheus = shared_fleet();
    let views = views_with_login("--prometheus", &prometheus.url());
    let leaks = |bodies: &BTreeMap<String, String>| {
        let leaks = bodies.iter().filter(|(_, body)| body.contains(SECRET) || body.contains("7777"));
        Vec::from_iter(leaks.map(|(path, _)| path.clone()))
    };

    let mut starts = Vec::new();
    for page in
        ["cluster", "attention", "nodes", "jobs", "people", "trends", "bill", "statement", "api/v1/jobs"]
    {
        for filter in ["team=secre", "team=*ecre*", "user=!ada", "cost_centre=s*", "node=node-c", "range=1h"]
        {
            starts.push(format!("{page}?{filter}"));
        }
    }
    starts.extend(
        ["job?namespace=speech&workload=own", "bill?by=user,workload,cost_centre", "cluster"]
            .map(str::to_owned),
    );
    starts.extend(
        ["nodes?fit=1", "jobs?where=ecre", "api/v1/jobs?where=e", "trends?every=day"].map(str::to_owned),
    );
    let seen = walk(&views, &person("ada", "vision, chess"), &starts);
    assert_eq!(leaks(&seen), [""; 0]);
    for route in [
        "api/v1/nodes/cards.csv",
        "api/v1/job/runs",
        "api/v1/people/persons",
        "api/v1/cluster/queues.csv",
        "api/v1/statement/lines.csv",
        "api/v1/attention/findings.csv",
        "api/v1/trends/trends",
        "me",
    ] {
        assert!(seen.keys().any(|path| path.starts_with(route)), "{route} is not among {:?}", seen.keys());
    }

    // The same walk finds them for an admin.
    let leaks = leaks(&walk(&views, &person("cy", "platform"), &["cluster".to_owned()]));
    for route in ["cluster", "attention", "nodes", "jobs", "job?", "people", "api/v1/cluster/queues.csv"] {
        assert!(leaks.iter().any(|path| path.starts_with(route)), "{route} is not among {leaks:?}");
    }
}

fn column(page: &Value, table: &str, key: &str) -> Value {
    page["tables"][table]["rows"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn a_person_has_their_own_figures_whole_and_the_fleet_without_names() {
    let prometheus = shared_fleet();
    let views = views_with_login("--prometheus", &prometheus.url());
    let api = |client: &Client, page: &str| get(&views, client, &format!("api/v1/{page}")).json();
    let [ada, admin] = [person("ada", "vision"), person("cy", "platform")];

    // Ada's two hours and Bo's three, at 4. The clock cuts off a part of the last minute.
    let people = api(&ada, "people");
    assert_eq!(column(&people, "persons", "user"), json!(["bo", "ada"]));
    assert!((19.7..=20.0).contains(&people["figures"]["cost"].as_f64().unwrap()), "{people}");
    assert_eq!(api(&ada, "jobs")["figures"]["gpus"], 2.0);
    let own = api(&ada, "job?namespace=speech&workload=own");
    assert_eq!(column(&own, "runs", "user"), json!(["ada"]));
    assert_eq!(column(&own, "advice", "finding"), json!(["may be hung", "straggler", "smaller GPU"]));

    let cluster = api(&ada, "cluster");
    assert_eq!(cluster["tables"]["now"], api(&admin, "cluster")["tables"]["now"]);
    assert_eq!(column(&cluster, "teams", "team"), json!(["(other people)", "speech", "vision"]));
    assert_eq!(column(&cluster, "queues", "queue"), json!(["speech", "vision"]));
    assert_eq!(cluster["figures"]["waiting_workloads"], 0.0);
    let card = &api(&ada, "nodes/cards?node=node-c")["rows"][0];
    assert_eq!([&card["state"], &card["busy"], &card["pod"]], [&json!("held"), &json!(0.5), &json!("")]);

    // Ada has a job in `speech`, and is not of that team.
    let is_partial =
        |team| api(&ada, &format!("statement?team={team}&range=2h")).to_string().contains("only your own");
    assert_eq!(["speech", "vision"].map(is_partial), [true, false]);
    assert_eq!(get(&views, &ada, "bill?spread=on").status, 403);

    // What exists and is hidden answers as what does not exist.
    for page in [
        "cluster?team=NAME-team",
        "jobs?user=NAME-user",
        "people?owner=NAME-team",
        "job?namespace=NAME-team&workload=NAME-job",
    ] {
        let period = format!("from={}&to={}", stamp(now() - 3 * HOUR), stamp(now() - HOUR));
        let answer = |name| {
            api(&ada, &format!("{}&{period}", page.replace("NAME", name))).to_string().replace(name, "")
        };
        assert_eq!(answer(SECRET), answer("secrex"), "{page}");
    }
}

#[test]
fn a_name_or_group_is_text_and_never_a_pattern_or_a_default() {
    let owners = [("vision", "ada"), ("v*", "a*"), ("unassigned", "unassigned"), ("", "")];
    let rows = owners.map(|(team, user)| {
        format!("labelgraft_gpu_share{{UUID=\"{user}\",pod=\"p\",team=\"{team}\",user=\"{user}\"}} 1\n")
    });
    let proxy = Exporter::serving(rows.concat());
    let views = views_with_login("--proxy", &proxy.url());
    for (name, groups, seen) in [
        ("a*", "", json!(["a*"])),
        ("!x", "*,!x,v*", json!(["a*"])),
        ("ADA", "Vision,Platform,plat*", json!([])),
        ("unassigned", "unassigned,,", json!([])),
        ("x", " vision ,v*", json!(["a*", "ada"])),
    ] {
        let people = get(&views, &person(name, groups), "api/v1/people").json();
        assert_eq!(column(&people, "persons", "user"), seen, "{name} in {groups}");
    }
    let me = get(&views, &person("a*", ""), "me?range=7d");
    assert_eq!((me.status, me.header("location")), (302, "jobs?user.is=a*&range=7d"));
}

#[test]
fn a_request_that_names_no_one_gets_401_and_only_an_admin_gets_the_stores_words() {
    let store = Exporter::scripted(|connection| connection.respond(403, &[], "a secret series"));
    let views = views_with_login("--prometheus", &format!("http://{}", store.address()));
    let twice = person("ada", "").header("X-Forwarded-User", "cy");
    for client in [Client::new(), person("", "platform"), twice] {
        for path in ["", "cluster", "me", "nothing", "-/metrics"] {
            assert_eq!(get(&views, &client, path).status, 401, "{path}");
        }
        let refusal = get(&views, &client, "api/v1/people/teams.csv");
        assert!(refusal.status == 401 && refusal.json()["error"].to_string().contains("x-forwarded-user"));
    }
    let with_own_groups = person("ada", "chess").header("X-Forwarded-Groups", "platform");
    assert_eq!(get(&views, &with_own_groups, "cluster").status, 401);
    for probe in ["-/healthy", "-/ready"] {
        assert_eq!(get(&views, &Client::new(), probe).status, 200);
    }
    for (groups, is_told) in [("vision", false), ("platform", true)] {
        let failure = get(&views, &person("ada", groups), "cluster");
        assert_eq!((failure.status, failure.text().contains(SECRET)), (502, is_told));
    }
}
