//! The files of `--http-config` and `--web-config-file` still have their effect.

use labelgraft_tests::{Client, Dir, Exporter, Proxy, run};

use crate::release::{Release, WITH_FIGURES};

const NO_SERIES: &str = r#"{"status": "success", "data": {"resultType": "matrix", "result": []}}"#;

/// A store with no series, which asks for a client certificate.
fn guarded_store(release: &Release) -> (Exporter, String) {
    let store = Exporter::serving(NO_SERIES);
    store.use_tls(&release.identity, Some(&release.authority));
    let url = format!("https://{}", store.address());
    (store, url)
}

#[test]
fn each_command_sends_the_store_its_credentials() {
    let token = [
        ("authorization", "Bearer token"),
        ("x-value", "value"),
        ("x-secret", "secret"),
        ("x-file", "token"),
    ];
    let password = [("authorization", "Basic dXNlcjp0b2tlbg==")];
    for release in Release::since(WITH_FIGURES) {
        for (file, headers) in [("http-token.yaml", &token[..]), ("http-password.yaml", &password)] {
            for name in ["top", "report --last 1h", "views"] {
                let (store, url) = guarded_store(&release);
                let mut command = release.command(&format!("{name} --prometheus {url} --http-config {file}"));
                // With no series there are no figures, so only the request counts.
                if name == "views" {
                    Proxy::spawn(Dir::new(), &mut command).get("/cluster");
                } else {
                    run(&mut command);
                }
                let requests = store.requests();
                let request = requests.first().unwrap_or_else(|| panic!("{name} with {file} asked nothing"));
                for (header, value) in headers {
                    assert_eq!(request.header(header), *value, "{name} with {file}");
                }
            }
        }
    }
}

#[test]
fn a_web_config_guards_the_pages() {
    for release in Release::since(WITH_FIGURES) {
        let (_store, url) = guarded_store(&release);
        let arguments = format!("views --prometheus {url} --web-config-file web.yaml");
        let views = Proxy::spawn(Dir::new(), &mut release.command(&arguments));
        let page = format!("https://localhost:{}/cluster", views.address().port());

        assert_eq!(Client::tls(&release.authority, None).get(&page).status, 403);
        let with_no_password = Client::tls(&release.authority, Some(&release.identity)).get(&page);
        assert_eq!(with_no_password.status, 401);
        assert_eq!(with_no_password.header("x-frame-options"), "deny");
    }
}
