//! A browser logs in through oauth2-proxy, as the manual's example has it.

use labelgraft_tests::browser::{Scheme, render};
use labelgraft_tests::{Client, Dir, Exporter, Port, Process, program};

use crate::access::{shared_fleet, views_with_login};

#[test]
fn a_browser_logs_in_and_gets_its_own_jobs() {
    let prometheus = shared_fleet();
    let views = views_with_login("--prometheus", &prometheus.url());
    let dir = Dir::new();
    let passwords = dir.write("passwords", format!("ada:{}\n", bcrypt::hash("open sesame", 4).unwrap()));
    let port = Port::reserve();
    let url = format!("http://{}", port.address());
    let mut login = Process::spawn(
        program("oauth2-proxy")
            .args([format!("--http-address={}", port.address()), format!("--upstream={}", views.url("/"))])
            .arg(format!("--htpasswd-file={}", passwords.display()))
            .args(["--htpasswd-user-group=vision", "--cookie-secure=false"])
            .arg(format!("--cookie-secret={}", "k".repeat(32)))
            // It wants a provider too, which is never asked.
            .args(["--provider=github", "--client-id=none", "--client-secret=none", "--email-domain=*"]),
    );
    login.wait_until("it listens", || Client::new().try_get(&format!("{url}/ping")).is_ok());

    let forged = Client::new().header("X-Forwarded-User", "cy").header("X-Forwarded-Groups", "platform");
    assert_eq!(forged.get(&format!("{url}/people")).status, 403);
    let people = forged.basic_auth("ada", "open sesame").get(&format!("{url}/api/v1/people"));
    assert!(people.text().contains("vision") && !people.text().contains("secret"), "{}", people.text());

    // The proxy's own form, filled in.
    let form = format!(
        "<form method=post action='{url}/oauth2/sign_in'><input name=username value=ada>\
         <input name=password value='open sesame'><input name=rd value=/me></form>\
         <script>document.forms[0].submit()</script>"
    );
    let form = Exporter::scripted(move |connection| {
        connection.respond(200, &[("Content-Type", "text/html")], &form)
    });
    let page = render(&form.url(), Scheme::Light);
    assert!(page.contains("<h1>Jobs of ada</h1>") && page.contains(">own</a>"), "{page}\n{}", login.logs());
    assert!(!page.contains("secret"));
}
