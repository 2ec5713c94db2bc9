//! Who may ask for the pages, and who they are. What each then sees is for [`Viewer`].

use std::collections::BTreeSet;
use std::net::IpAddr;

use http::{HeaderMap, HeaderName, StatusCode};
use ipnet::IpNet;
use labelgraft_figures::Viewer;

/// The two ends of a connection.
#[derive(Clone, Copy)]
pub(super) struct Addresses {
    pub client: IpAddr,
    pub own: IpAddr,
}

impl Addresses {
    /// Istio's sidecar passes other pods' requests on from 127.0.0.6, but to the pod's own address.
    fn are_loopback(self) -> bool {
        [self.client, self.own].iter().all(|address| address.to_canonical().is_loopback())
    }
}

pub(crate) enum Access {
    /// Whoever can reach the port sees everything.
    Open,
    /// The same, but only over loopback, as from a port-forward.
    LoopbackOnly,
    Login(Login),
}

/// A reverse proxy logs people in, and names them in headers.
pub(crate) struct Login {
    pub user_header: HeaderName,
    pub groups_header: Option<HeaderName>,
    pub admin_groups: Vec<String>,
    pub trusted_proxies: Vec<IpNet>,
}

/// A status, and its cause.
type Refusal = (StatusCode, String);

impl Access {
    pub(super) fn viewer(&self, addresses: Addresses, headers: &HeaderMap) -> Result<Viewer, Refusal> {
        match self {
            Self::LoopbackOnly if !addresses.are_loopback() => Err((
                StatusCode::FORBIDDEN,
                "the pages are served only over loopback; use kubectl port-forward, or set the chart's \
                 views.login or views.open"
                    .to_owned(),
            )),
            Self::Open | Self::LoopbackOnly => Ok(Viewer::anyone()),
            Self::Login(login) => {
                login.viewer(addresses, headers).map_err(|cause| (StatusCode::UNAUTHORIZED, cause))
            }
        }
    }
}

impl Login {
    fn viewer(&self, addresses: Addresses, headers: &HeaderMap) -> Result<Viewer, String> {
        let client = addresses.client.to_canonical();
        if !addresses.are_loopback() && !self.trusted_proxies.iter().any(|range| range.contains(&client)) {
            return Err(format!("log in through the login proxy; {client} is no --trusted-proxy"));
        }
        let header = &self.user_header;
        let name = text(headers, header)?;
        if name.is_empty() {
            return Err(format!("log in through the login proxy; the header {header} is missing"));
        }
        let mut groups = BTreeSet::new();
        if let Some(header) = &self.groups_header {
            let names = text(headers, header)?.split(',');
            groups.extend(names.map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned));
        }
        Ok(Viewer::person(name, groups, &self.admin_groups))
    }
}

/// A header that is not there is empty.
fn text<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Result<&'a str, String> {
    match Vec::from_iter(headers.get_all(name))[..] {
        [] => Ok(""),
        [value] => str::from_utf8(value.as_bytes()).map_err(|_| format!("the header {name} is not UTF-8")),
        // One of them is the client's own, which the proxy has failed to remove.
        _ => Err(format!("the header {name} is given more than once")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn status(access: &Access, client: &str, own: &str) -> u16 {
        let addresses = Addresses { client: client.parse().unwrap(), own: own.parse().unwrap() };
        let headers = HeaderMap::from_iter([(HeaderName::from_static("x-user"), "ada".parse().unwrap())]);
        access.viewer(addresses, &headers).map_or_else(|(status, _)| status.as_u16(), |_| 200)
    }

    #[test]
    fn only_loopback_and_trusted_proxies_are_believed() {
        let login = Access::Login(Login {
            user_header: HeaderName::from_static("x-user"),
            groups_header: None,
            admin_groups: Vec::new(),
            trusted_proxies: vec!["10.1.0.0/16".parse().unwrap()],
        });
        for (client, own, with_login, loopback_only) in [
            ("127.0.0.1", "127.0.0.1", 200, 200),
            ("::1", "::1", 200, 200),
            ("::ffff:127.0.0.1", "::ffff:127.0.0.1", 200, 200),
            ("10.1.2.3", "10.9.0.1", 200, 403),
            ("::ffff:10.1.2.3", "::ffff:10.9.0.1", 200, 403),
            ("10.2.0.1", "10.9.0.1", 401, 403),
            ("127.0.0.6", "10.9.0.1", 401, 403),
        ] {
            assert_eq!(status(&login, client, own), with_login, "{client}");
            assert_eq!(status(&Access::LoopbackOnly, client, own), loopback_only, "{client}");
            assert_eq!(status(&Access::Open, client, own), 200);
        }
    }
}
