//! Headless Chromium, for questions about a page as it is laid out.

use serde_json::Value;

use crate::{Dir, Exporter, Proxy, program, run};

/// The lowest contrast ratio, as WCAG defines it, of any text on the page to what is behind it.
pub const LOWEST_CONTRAST: &str = "(() => {
    const canvas = new OffscreenCanvas(1, 1).getContext('2d');
    const luminance = colour => {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
            .map(c => c / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = element => {
        const colour = getComputedStyle(element).backgroundColor;
        return colour == 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour;
    };
    const ratio = element => {
        const [a, b] = [getComputedStyle(element).color, behind(element)].map(luminance);
        return Math.max(a / b, b / a);
    };
    const hasText = element => [...element.childNodes].some(node => node.data?.trim());
    return Math.min(...all('body :not(script)').filter(hasText).map(ratio));
})()";

/// The width of a desktop's window, in pixels.
pub const DESKTOP: u32 = 1280;
/// The narrowest window that Chromium opens, in which the pages have their layout for phones.
pub const NARROW: u32 = 500;

/// The colours that the reader's system asks for.
#[derive(Clone, Copy, Debug)]
pub enum Scheme {
    /// Light text on a dark ground.
    Dark = 0,
    /// Dark text on a light ground.
    Light = 1,
}

/// The document that Chromium makes of a URL.
pub fn render(url: &str, scheme: Scheme) -> String {
    render_in(url, scheme, DESKTOP)
}

fn render_in(url: &str, scheme: Scheme, width: u32) -> String {
    let profile = Dir::new();
    let mut chromium = program("chromium");
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update", "--no-proxy-server"])
        .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("--blink-settings=preferredColorScheme={}", scheme as u8))
        .arg(format!("--window-size={width},900"))
        .args(["--timeout=60000", "--dump-dom"]);
    if rustix::process::geteuid().is_root() {
        // Chromium does not start as root otherwise.
        chromium.arg("--no-sandbox");
    }
    run(chromium.arg(url)).success()
}

/// The value of a JavaScript expression on the status page.
pub fn evaluate(proxy: &Proxy, scheme: Scheme, expression: &str) -> Value {
    evaluate_page(proxy.get("/").text(), scheme, DESKTOP, expression)
}

/// The value of a JavaScript expression on a page, in which `all(selector)` finds elements.
///
/// The page's own headers forbid scripts, so this is a copy served without them. That also means
/// that any markup which got into the page would be free to act.
pub fn evaluate_page(html: &str, scheme: Scheme, width: u32, expression: &str) -> Value {
    let html = html.replace(r#"http-equiv="Content-Security-Policy""#, "");
    let page = format!(
        "{html}<script id=probe>onload = () => {{
            const all = selector => [...document.querySelectorAll(selector)];
            const answer = ({expression});
            document.documentElement.textContent = 'ANSWER' + encodeURIComponent(JSON.stringify(answer)) + '<';
        }}</script>"
    );
    let copy = Exporter::scripted(move |connection| {
        connection.respond(200, &[("Content-Type", "text/html")], &page)
    });
    let document = render_in(&copy.url(), scheme, width);
    let encoded = document.split_once(">ANSWER").and_then(|(_, rest)| rest.split_once("&lt;"));
    let (json, _) = form_urlencoded::parse(encoded.expect("the script failed").0.as_bytes()).next().unwrap();
    serde_json::from_str(&json).unwrap()
}
