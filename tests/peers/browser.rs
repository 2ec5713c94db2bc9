//! Headless Chromium, for questions about a page as it is laid out.

use labelgraft_tests::{Dir, Exporter, Proxy, program, run};
use serde_json::Value;

/// The colours that the reader's system asks for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scheme {
    Dark = 0,
    Light = 1,
}

/// The document that Chromium makes of a URL.
pub(crate) fn render(url: &str, scheme: Scheme) -> String {
    let profile = Dir::new();
    let mut chromium = program("chromium");
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update", "--no-proxy-server"])
        .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("--blink-settings=preferredColorScheme={}", scheme as u8))
        .args(["--window-size=1280,900", "--timeout=60000", "--dump-dom"]);
    if rustix::process::geteuid().is_root() {
        // Chromium does not start as root otherwise.
        chromium.arg("--no-sandbox");
    }
    run(chromium.arg(url)).success()
}

/// The value of a JavaScript expression on the status page.
///
/// The page's own headers forbid scripts, so this is a copy served without them. That also means
/// that any markup which got into the page would be free to act.
pub(crate) fn evaluate(proxy: &Proxy, scheme: Scheme, expression: &str) -> Value {
    let page = format!(
        "{}<script id=probe>onload = () => {{
            const all = selector => [...document.querySelectorAll(selector)];
            const answer = ({expression});
            document.documentElement.textContent = 'ANSWER' + encodeURIComponent(JSON.stringify(answer)) + '<';
        }}</script>",
        proxy.get("/").text(),
    );
    let copy = Exporter::scripted(move |connection| {
        connection.respond(200, &[("Content-Type", "text/html")], &page)
    });
    let document = render(&copy.url(), scheme);
    let encoded = document.split_once(">ANSWER").and_then(|(_, rest)| rest.split_once("&lt;"));
    let (json, _) = form_urlencoded::parse(encoded.expect("the script failed").0.as_bytes()).next().unwrap();
    serde_json::from_str(&json).unwrap()
}
