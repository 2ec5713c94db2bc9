//! No secret in any log, error, page or metric. Every secret here has `hush` in it.

use base64::prelude::{BASE64_STANDARD, Engine};
use labelgraft_tests::{Client, Exporter, Port, Proxy, Signal, eventually, labelgraft, objects, run};
use serde_json::json;

use crate::fixture::{SERIES, cluster, config, folder};

#[track_caller]
fn assert_discreet(place: &str, text: &str, encoded: &[String]) {
    for secret in encoded.iter().map(String::as_str).chain(["hush"]) {
        let leak = text.lines().find(|line| line.contains(secret));
        assert!(leak.is_none(), "{place} shows a secret: {:.600}", leak.unwrap());
    }
}

#[test]
fn a_running_proxy_shows_no_secret_even_in_its_most_detailed_log() {
    let exporter = Exporter::serving("");
    let closed = Port::reserve();
    let dir = folder();
    let mut objects = cluster();
    objects[2]["metadata"]["annotations"] = json!({
        "example.com/unlisted": "hush-annotation",
        "kubectl.kubernetes.io/last-applied-configuration": "hush-manifest",
    });
    objects[2]["spec"]["containers"][0]["env"] = json!([{"name": "KEY", "value": "hush-environment"}]);
    dir.write("objects.json", objects::list(&objects));
    dir.write("token", "hush-token");
    dir.write("password", "hush-password");
    let hash = bcrypt::hash("hush-login", 4).unwrap();
    dir.write("web.yml", json!({"basic_auth_users": {"user-01": hash}}).to_string());

    let with_password = |address| format!("http://user-01:hush-url@{address}/metrics");
    let config = config([with_password(exporter.address()), with_password(closed.address())])
        .set("web_config_file", "web.yml")
        .set("allow.pod_annotations", "kubectl.kubernetes.io/*")
        .upstream("away", "generic", with_password(closed.address()))
        .upstream("token", "dcgm", exporter.url())
        .set("upstreams.token.authorization.credentials_file", "token")
        .upstream("basic", "generic", exporter.url())
        .set("upstreams.basic.basic_auth", json!({"username": "user-01", "password_file": "password"}));
    let file = dir.write("config.yaml", config.to_string());
    let proxy =
        Proxy::spawn(dir, labelgraft().args(["serve", "--config"]).arg(file).env("RUST_LOG", "trace"))
            .ready();

    let mut encoded = vec![hash];
    encoded.extend(
        ["url", "password", "login", "guess"]
            .map(|word| BASE64_STANDARD.encode(format!("user-01:hush-{word}"))),
    );
    let visit_all = || {
        for path in [
            "/metrics",
            "/metrics/app",
            "/metrics/away",
            "/metrics/token",
            "/metrics/basic",
            "/-/metrics",
            "/",
        ] {
            for (password, let_in) in [("hush-login", true), ("hush-guess", false)] {
                let response = Client::new().basic_auth("user-01", password).get(&proxy.url(path));
                assert_eq!(response.status != 401, let_in);
                assert_discreet(path, response.text(), &encoded);
            }
        }
    };

    exporter
        .serve(format!("{SERIES}DCGM_FI_DEV_GPU_UTIL{{UUID=\"GPU-0\",namespace=\"lab\",pod=\"train\"}} 5\n"));
    visit_all();
    let sent: Vec<_> =
        exporter.requests().iter().map(|request| request.header("Authorization").to_owned()).collect();
    for credentials in
        ["Bearer hush-token".to_owned(), format!("Basic {}", encoded[1]), format!("Basic {}", encoded[2])]
    {
        assert!(sent.contains(&credentials), "{credentials} was never sent");
    }

    // Some servers quote the credentials that they refuse.
    exporter.script(|connection| {
        let complaint = format!("not accepted: {}", connection.request.header("Authorization"));
        connection.respond(401, &[], complaint)
    });
    visit_all();

    proxy.dir.write("token", "hush-token\nthat is no header value");
    proxy.dir.write(
        "config.yaml",
        config.set("upstreams.away.url", "http://user-01:hush-url@[broken").to_string(),
    );
    proxy.process.signal(Signal::HUP);
    eventually("the reload has failed", || {
        let own = Client::new().basic_auth("user-01", "hush-login").get(&proxy.url("/-/metrics")).metrics();
        own.sum("labelgraft_config_reloads_total", &[("result", "failed")]) > 0.0
    });
    visit_all();
    assert_discreet("the log", &proxy.process.logs(), &encoded);
}

#[test]
fn an_error_in_a_config_does_not_quote_its_secrets() {
    let dir = folder();
    let upstream = |settings: &str| format!("upstreams:\n  app: {{kind: generic, {settings}}}\n");
    let url = "url: 'http://user-01:hush@127.0.0.1/metrics'";
    let with_web = format!("web_config_file: web.yml\n{}", upstream(url));
    for (config, web) in [
        (upstream("url: 'http://user-01:hush@[broken'"), ""),
        (upstream("url: 'ftp://user-01:hush@127.0.0.1/metrics'"), ""),
        (upstream("url: 'user-01:hush@127.0.0.1/metrics'"), ""),
        (upstream("url: 'http://user-01:${PASSWORD}@[broken'"), ""),
        (upstream(&format!("{url}, timeuot: 1s")), ""),
        (upstream(&format!("{url}, keep: [")), ""),
        (upstream(&format!("{url}, authorization: 'Bearer hush'")), ""),
        (upstream(&format!("{url}, basic_auth: {{username: user-01, pasword: hush}}")), ""),
        (with_web.clone(), "basic_auth_users: {user-01: hush}"),
        (with_web, "basic_auth_users: 'user-01:hush'"),
    ] {
        dir.write("web.yml", web);
        let file = dir.write("config.yaml", &config);
        let checked = run(labelgraft().args(["check", "--config"]).arg(file).env("PASSWORD", "hush"));
        assert_eq!(checked.code, Some(2), "{config}{web}");
        assert_discreet(&format!("the error for {config}{web}"), &(checked.stdout + &checked.stderr), &[]);
    }
}

#[test]
fn a_bad_flag_does_not_quote_its_password() {
    for upstream in [
        "generic=http://user-01:hush@[broken",
        "genric=http://user-01:hush@127.0.0.1/",
        "http://user-01:hush@127.0.0.1/",
    ] {
        let finished = run(labelgraft().args(["serve", "--upstream", upstream]));
        assert_eq!(finished.code, Some(2));
        assert_discreet("the usage error", &finished.stderr, &[]);
    }
}
