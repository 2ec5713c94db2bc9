//! Credentials and TLS towards the exporter.

use labelgraft_tests::{
    Authority, Dir, Exporter, Identity, Process, Proxy, eventually, eventually_eq, labelgraft,
};
use serde_json::{Value, json};

use crate::fixture::{SERIES, assert_refused, config, folder};

fn authorization_sent(proxy: &Proxy, exporter: &Exporter) -> String {
    proxy.scrape();
    exporter.requests().last().unwrap().header("Authorization").to_owned()
}

fn with_token_file(token: &str) -> (Exporter, Proxy) {
    let exporter = Exporter::serving(SERIES);
    let dir = folder();
    dir.write("token", token);
    let config = config(exporter.url()).set("upstreams.app.authorization.credentials_file", "token");
    (exporter, Proxy::serve_in(dir, config))
}

#[test]
fn a_token_is_read_again_as_it_rotates() {
    let (exporter, proxy) = with_token_file("first\n");
    assert_eq!(authorization_sent(&proxy, &exporter), "Bearer first");
    proxy.dir.write("token", "second");
    eventually_eq("Bearer second", || authorization_sent(&proxy, &exporter));
}

#[test]
fn a_password_is_read_again_as_it_rotates() {
    let exporter = Exporter::serving(SERIES);
    let dir = folder();
    dir.write("password", "first\r\n");
    let basic_auth = json!({"username": "user-01", "password_file": "password"});
    let proxy = Proxy::serve_in(dir, config(exporter.url()).set("upstreams.app.basic_auth", basic_auth));
    assert_eq!(authorization_sent(&proxy, &exporter), "Basic dXNlci0wMTpmaXJzdA==");
    proxy.dir.write("password", "second");
    eventually_eq("Basic dXNlci0wMTpzZWNvbmQ=", || authorization_sent(&proxy, &exporter));
}

#[test]
fn credentials_go_to_their_own_upstream_only() {
    let exporter = Exporter::serving(SERIES);
    let other = Exporter::serving("a 1\n");
    let dir = folder();
    dir.write("token", "first");
    let config = config(exporter.url()).set("upstreams.app.authorization.credentials_file", "token");
    let proxy = Proxy::serve_in(dir, config.upstream("other", "generic", other.url()));
    assert_eq!(authorization_sent(&proxy, &other), "");
}

#[test]
fn an_exporter_must_prove_its_name_to_a_trusted_authority() {
    let trusted = Authority::new("trusted");
    let stranger = Authority::new("stranger");
    let exporter = Exporter::serving(SERIES);
    let scrape = |authority: &Authority, host, tls_config: Value| {
        exporter.use_tls(&authority.issue(host), None);
        let dir = folder();
        dir.write("ca.crt", trusted.certificate());
        Proxy::serve_in(dir, config(exporter.url()).set("upstreams.app.tls_config", tls_config))
            .get("/metrics")
    };
    let by_name = json!({"ca_file": "ca.crt", "server_name": "exporter.test"});

    assert_refused(&scrape(&stranger, "127.0.0.1", json!({"ca_file": "ca.crt"})), 502, "certificate");
    assert_refused(&scrape(&trusted, "exporter.test", json!({"ca_file": "ca.crt"})), 502, "certificate");
    assert_refused(&scrape(&trusted, "127.0.0.1", by_name.clone()), 502, "certificate");
    assert!(exporter.requests().is_empty());

    assert_eq!(scrape(&trusted, "127.0.0.1", json!({"ca_file": "ca.crt"})).status, 200);
    assert_eq!(scrape(&trusted, "exporter.test", by_name).status, 200);
    assert_eq!(scrape(&stranger, "exporter.test", json!({"insecure_skip_verify": true})).status, 200);
}

#[test]
fn a_self_signed_certificate_counts_only_if_it_is_named_current_and_for_that_host() {
    let exporter = Exporter::serving(SERIES);
    let status = |shown: &Identity, named: &Identity| {
        exporter.use_tls(shown, None);
        let dir = folder();
        dir.write("ca.crt", &named.certificate);
        let config = config(exporter.url()).set("upstreams.app.tls_config.ca_file", "ca.crt");
        Proxy::serve_in(dir, config).get("/metrics").status
    };
    let [good, twin, expired, misnamed] =
        [("127.0.0.1", 4000), ("127.0.0.1", 4000), ("127.0.0.1", 2020), ("exporter.test", 4000)]
            .map(|(host, until)| Identity::self_signed(host, until));
    assert_eq!(status(&good, &good), 200);
    assert_eq!([status(&twin, &good), status(&expired, &expired), status(&misnamed, &misnamed)], [502; 3]);
}

#[test]
fn a_token_that_has_gone_shows_in_own_metrics_and_the_last_one_stays() {
    let (exporter, proxy) = with_token_file("first");
    let refused = || proxy.own("labelgraft_config_files_refused", &[]);
    assert_eq!(refused(), 0.0);
    proxy.dir.write("token", "");
    assert_eq!((refused(), &*authorization_sent(&proxy, &exporter)), (1.0, "Bearer first"));
    assert!(proxy.get("/").text().contains("token: it is empty"));
    proxy.dir.write("token", "second");
    assert_eq!(refused(), 0.0);
}

#[test]
fn the_client_certificate_and_the_authority_rotate_without_a_restart() {
    let exporter = Exporter::serving(SERIES);
    let dir = folder();
    let enrol = |dir: &Dir, authority: &Authority| {
        let identity = authority.issue("proxy");
        dir.write("ca.crt", authority.certificate());
        dir.write("client.crt", identity.certificate);
        dir.write("client.key", identity.key);
    };
    let old = Authority::new("old");
    let new = Authority::new("new");
    exporter.use_tls(&old.issue("127.0.0.1"), Some(&old));
    enrol(&dir, &old);
    let tls_config = json!({"ca_file": "ca.crt", "cert_file": "client.crt", "key_file": "client.key"});
    let proxy = Proxy::serve_in(dir, config(exporter.url()).set("upstreams.app.tls_config", tls_config));
    proxy.scrape().one("load", &[("team", "vision")]);

    exporter.use_tls(&new.issue("127.0.0.1"), Some(&new));
    assert_eq!(proxy.get("/metrics").status, 502);
    enrol(&proxy.dir, &new);
    eventually("the new files are used", || proxy.get("/metrics").status == 200);
}

#[test]
fn discover_refuses_to_send_credentials_to_an_unverified_pod() {
    let dir = folder();
    dir.write("token", "first");
    for (scheme, tls_config) in [("http", json!({})), ("https", json!({"insecure_skip_verify": true}))] {
        let upstream = json!({
            "kind": "dcgm",
            "discover": {"namespace": "lab", "selector": "app=exporter", "port": 9400, "scheme": scheme},
            "authorization": {"credentials_file": "token"},
            "tls_config": tls_config,
        });
        let config = config("").set("upstreams.app", upstream).set("listen", "127.0.0.1:0");
        let file = dir.write("config.yaml", config.to_string());
        let mut process = Process::spawn(labelgraft().args(["serve", "--config"]).arg(file));
        assert_eq!(process.exit_code(), Some(2), "{scheme}");
        assert!(process.logs().to_lowercase().contains("https"), "{}", process.logs());
    }
}
