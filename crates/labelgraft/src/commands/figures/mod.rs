//! `top`, `report`, `statement`, `views` and `doctor`, which show the figures of `labelgraft-figures`.

mod billing;
pub(super) mod doctor;
mod login;
pub(crate) mod prices;
pub(super) mod report;
pub(super) mod statement;
mod table;
pub(super) mod top;
pub(super) mod views;

use std::path::Path;
use std::sync::Arc;

use labelgraft_figures::Caveat;
use labelgraft_store::{Authorizer, Endpoint};
use labelgraft_views::Sheet;
use reqwest::Url;

use crate::cli::SheetFormat;
use crate::config::HttpConfig;
use crate::upstream::Client;
use crate::visible;
use crate::yaml::FromText;

/// A flag whose value is no URL. The message does not quote the value, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("{flag}: {cause}")]
pub(crate) struct UrlError {
    flag: &'static str,
    cause: String,
}

/// Flags that do not go together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct UsageError(&'static str);

/// A server, with the credentials of `--http-config`.
struct Connection {
    url: Url,
    client: Arc<Client>,
    authorizer: Option<Authorizer>,
}

impl Connection {
    fn new(flag: &'static str, url: &str, http_config: Option<&Path>) -> anyhow::Result<Self> {
        let url = Url::from_text(url).map_err(|cause| UrlError { flag, cause })?;
        let HttpConfig { access, login } = http_config.map(HttpConfig::read).transpose()?.unwrap_or_default();
        if login.is_some() && (!url.username().is_empty() || url.password().is_some()) {
            let cause = "a user or password in the URL cannot stand beside `oauth2` or `sigv4`".to_owned();
            return Err(UrlError { flag, cause }.into());
        }
        let authorizer = login.map(login::authorizer).transpose()?;
        let client = Client::with_access("--http-config".to_owned(), access, url.scheme() == "https")?;
        Ok(Self { url, client: Arc::new(client), authorizer })
    }

    fn endpoint(&self) -> Endpoint {
        let client = Arc::clone(&self.client);
        Endpoint::new(self.url.clone(), move || client.current(), self.authorizer.clone())
    }
}

/// The server that `flag` names, with the credentials of `--http-config`.
pub(super) fn endpoint(
    flag: &'static str,
    url: &str,
    http_config: Option<&Path>,
) -> anyhow::Result<Endpoint> {
    Ok(Connection::new(flag, url, http_config)?.endpoint())
}

fn render(sheet: &Sheet<'_>, format: SheetFormat) -> String {
    match format {
        SheetFormat::Table => table::render(sheet),
        SheetFormat::Csv => visible::text(sheet.to_csv()),
        SheetFormat::Json => visible::json(format!("{:#}\n", sheet.to_json())),
    }
}

fn warn_of(caveats: &[Caveat]) {
    for caveat in caveats {
        tracing::warn!("{}", visible::line(&caveat.to_string()));
    }
}
