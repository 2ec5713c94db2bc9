//! `top`, `report` and `views`, which show the figures of `labelgraft-figures`.

mod prices;
pub(super) mod report;
mod table;
pub(super) mod top;
pub(super) mod views;

use std::path::Path;

use labelgraft_figures::{Breakdown, InputError, Selection};
use labelgraft_store::Endpoint;
use labelgraft_views::Sheet;
use reqwest::Url;

use crate::cli::{FigureFlags, SheetFormat};
use crate::config::Access;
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

/// The server that `flag` names, with the credentials of `--http-config`.
pub(super) fn endpoint(
    flag: &'static str,
    url: &str,
    http_config: Option<&Path>,
) -> anyhow::Result<Endpoint> {
    let url = Url::from_text(url).map_err(|cause| UrlError { flag, cause })?;
    let access = http_config.map(Access::read).transpose()?.unwrap_or_default();
    let client = Client::with_access("--http-config".to_owned(), access, url.scheme() == "https")?;
    Ok(Endpoint::new(url, move || client.current()))
}

fn selection(flags: &FigureFlags) -> Result<Selection, InputError> {
    let selection = Selection::new(&flags.by, &flags.filters)?;
    Sheet::check_labels(selection.by())?;
    Ok(selection)
}

fn render(sheet: &Sheet<'_>, format: SheetFormat) -> String {
    match format {
        SheetFormat::Table => table::render(sheet),
        SheetFormat::Csv => visible::text(&sheet.to_csv()),
        SheetFormat::Json => visible::json(&format!("{:#}\n", sheet.to_json())),
    }
}

fn warn_of_caveats(breakdown: &Breakdown) {
    for caveat in &breakdown.caveats {
        tracing::warn!("{}", visible::line(&caveat.to_string()));
    }
}
