//! From a request to its answer.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use http::header::{ACCEPT_ENCODING, ALLOW, CONTENT_SECURITY_POLICY, LOCATION, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use labelgraft_figures::Viewer;
use labelgraft_views::is_page;

use super::connection::Connection;
use super::pages::refusal;
use super::response::{self, Response, plain};
use super::shared::Shared;
use super::status;
use crate::proxy::Proxy;
use crate::scrape::{self, ScrapeRequest};

const PAGE_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

pub(super) async fn answer(request: &Parts, connection: &Arc<Connection>, shared: &Arc<Shared>) -> Response {
    let web = shared.web.as_ref().map(|web| web.get());
    let refuse = |status, cause: &str| refusal(&request.uri, status, cause);
    let mut response = match (request.uri.path(), &web) {
        _ if !matches!(request.method, Method::GET | Method::HEAD) => with_header(
            refuse(StatusCode::METHOD_NOT_ALLOWED, "only GET and HEAD are served"),
            ALLOW,
            "GET, HEAD",
        ),
        // The kubelet has neither a password nor a certificate.
        ("/-/healthy" | "/health", _) => plain(StatusCode::OK, "healthy"),
        ("/-/ready", _) => match shared.proxy.as_ref().map(|proxy| proxy.active().inventory.check_synced()) {
            None | Some(Ok(())) => plain(StatusCode::OK, "ready"),
            Some(Err(waits)) => plain(StatusCode::SERVICE_UNAVAILABLE, waits),
        },
        (_, Some(web)) if web.requires_certificate && !connection.has_certificate() => {
            refuse(StatusCode::FORBIDDEN, "a client certificate is required")
        }
        (_, Some(web)) if !web.admits(&request.headers).await => {
            let refusal = refuse(StatusCode::UNAUTHORIZED, "a user and password are required");
            with_header(refusal, WWW_AUTHENTICATE, "Basic realm=\"labelgraft\"")
        }
        _ => match shared.access.viewer(connection.addresses, &request.headers) {
            Ok(viewer) => answer_admitted(request, viewer, connection, shared).await,
            Err((status, cause)) => refuse(status, &cause),
        },
    };
    if let Some(web) = web {
        response.headers_mut().extend(web.headers.clone());
    }
    response
}

async fn answer_admitted(
    request: &Parts,
    viewer: Viewer,
    connection: &Arc<Connection>,
    shared: &Arc<Shared>,
) -> Response {
    let path = request.uri.path();
    match (&shared.pages, &shared.proxy) {
        (Some(pages), _) if is_page(path) => pages.answer(&request.uri, viewer).await,
        (_, Some(proxy)) => answer_as_proxy(request, connection, shared, proxy).await,
        _ if path == "/" => with_header(plain(StatusCode::FOUND, "see /cluster"), LOCATION, "cluster"),
        _ => plain(
            StatusCode::NOT_FOUND,
            "no such route; try /cluster, /attention, /nodes, /jobs, /people or /bill",
        ),
    }
}

async fn answer_as_proxy(
    request: &Parts,
    connection: &Arc<Connection>,
    shared: &Arc<Shared>,
    proxy: &Arc<Proxy>,
) -> Response {
    match request.uri.path() {
        "/" => in_background(shared, proxy, status_page).await,
        "/-/metrics" => {
            let gzip = accepts_gzip(&request.headers);
            in_background(shared, proxy, move |shared, proxy| own_metrics(shared, proxy, gzip)).await
        }
        _ => match scrape_request(request, proxy) {
            Ok(request) => {
                let gzip = request.gzip;
                response::scraped(scrape::start(proxy, request), gzip, connection.scraping()).await
            }
            Err(hint) => plain(StatusCode::NOT_FOUND, hint),
        },
    }
}

fn with_header(mut response: Response, name: http::HeaderName, value: &'static str) -> Response {
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}

/// For answers that walk the whole cache.
async fn in_background(
    shared: &Arc<Shared>,
    proxy: &Arc<Proxy>,
    make: impl FnOnce(&Shared, &Proxy) -> anyhow::Result<Response> + Send + 'static,
) -> Response {
    let background = &proxy.workers.background;
    let shared = Arc::clone(shared);
    let proxy = Arc::clone(proxy);
    let made = background.spawn(async move { make(&shared, &proxy) }).await;
    let made = made.unwrap_or_else(|error| Err(error.into()));
    made.unwrap_or_else(|error| plain(StatusCode::INTERNAL_SERVER_ERROR, error))
}

fn status_page(shared: &Shared, proxy: &Proxy) -> anyhow::Result<Response> {
    let page = status::render(proxy, shared.refusals(proxy), shared.pages.is_some())?;
    let page = response::whole("text/html; charset=utf-8", page);
    Ok(with_header(page, CONTENT_SECURITY_POLICY, PAGE_POLICY))
}

fn own_metrics(shared: &Shared, proxy: &Proxy, gzip: bool) -> anyhow::Result<Response> {
    proxy.telemetry.set_files_refused(shared.refusals(proxy).len());
    proxy.telemetry.set_scrape_memory(proxy.memory.used());
    let active = proxy.active();
    let text = proxy.telemetry.render(&active.inventory)?;
    let text = crate::telemetry::with_labels(&text, active.config.constant_labels());
    if !gzip {
        return Ok(response::metrics(text, false));
    }
    let mut compressed = Vec::new();
    flate2::bufread::GzEncoder::new(text.as_bytes(), flate2::Compression::fast())
        .read_to_end(&mut compressed)?;
    Ok(response::metrics(compressed, true))
}

/// What a request asks to have scraped. The error says which routes there are.
fn scrape_request(request: &Parts, proxy: &Proxy) -> Result<ScrapeRequest, String> {
    let active = proxy.active();
    let route = request.uri.path();
    let all = &active.config.upstreams;
    let named = |name| all.iter().position(|upstream| upstream.name() == name);
    let upstreams = match route.strip_prefix("/metrics/").and_then(named) {
        Some(index) => index..index + 1,
        None if route == "/metrics" => 0..all.len(),
        None => {
            let routes: Vec<_> = all.iter().map(|upstream| format!("/metrics/{}", upstream.name())).collect();
            return Err(format!("no such route; try /metrics, {}, /-/metrics or /", routes.join(", ")));
        }
    };
    let passed_on = match &all[upstreams.clone()] {
        [only] => only.recipe.join.kind.filter_parameters,
        _ => &[],
    };
    let query = form_urlencoded::parse(request.uri.query().unwrap_or("").as_bytes());
    Ok(ScrapeRequest {
        route: route.to_owned(),
        upstreams,
        parameters: query.into_owned().filter(|(key, _)| passed_on.contains(&key.as_str())).collect(),
        gzip: accepts_gzip(&request.headers),
        scrape_timeout: scrape_timeout(&request.headers),
        active,
    })
}

fn accepts_gzip(headers: &HeaderMap) -> bool {
    let codings = headers.get_all(ACCEPT_ENCODING).iter().filter_map(|value| value.to_str().ok());
    codings.flat_map(|list| list.split(',')).any(|coding| {
        let (name, weight) = coding.split_once(';').unwrap_or((coding, ""));
        let is_refused = weight.split_once('=').is_some_and(|(_, weight)| weight.trim().parse() == Ok(0.0));
        name.trim().eq_ignore_ascii_case("gzip") && !is_refused
    })
}

/// The scraper's timeout, less the time that an answer needs to reach it.
fn scrape_timeout(headers: &HeaderMap) -> Option<Duration> {
    let seconds: f64 =
        headers.get("x-prometheus-scrape-timeout-seconds")?.to_str().ok()?.trim().parse().ok()?;
    let is_sensible = seconds > 0.0 && seconds < 1e6;
    is_sensible.then(|| Duration::from_secs_f64(seconds - (seconds / 10.0).min(0.5)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header(name: &'static str, value: &'static str) -> HeaderMap {
        HeaderMap::from_iter([(http::HeaderName::from_static(name), HeaderValue::from_static(value))])
    }

    #[test]
    fn the_scrapers_timeout_is_shortened_and_nonsense_is_ignored() {
        let millis = |value| {
            scrape_timeout(&header("x-prometheus-scrape-timeout-seconds", value)).map(|it| it.as_millis())
        };
        assert_eq!([millis("10"), millis("2.5")], [Some(9500), Some(2250)]);
        assert!(
            ["0", "-1", "NaN", "inf", "1e300", "soon", ""].into_iter().all(|value| millis(value).is_none())
        );
    }

    #[test]
    fn gzip_is_sent_only_when_it_is_asked_for() {
        let accepts = |value| accepts_gzip(&header("accept-encoding", value));
        assert!(["gzip", "zstd, GZIP;q=0.5"].into_iter().all(accepts));
        assert!(!["", "identity", "gzip; q=0", "gzipped"].into_iter().any(accepts));
    }
}
