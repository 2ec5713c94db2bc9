//! `labelgraft report`: a bill for a period.

use std::io::Write;

use anyhow::{Context, ensure};
use jiff::Timestamp;
use labelgraft_figures::{Every, Terms};
use labelgraft_views::{Sheet, focus};

use super::{UsageError, billing, render};
use crate::cli::{Report, ReportFormat, SheetFormat};
use crate::visible;

pub(in crate::commands) async fn run(Report { bill: flags, output }: &Report) -> anyhow::Result<()> {
    let mut terms = billing::terms(flags, Timestamp::now())?;
    if *output == ReportFormat::Focus {
        terms = for_focus(terms)?;
    }
    let [bill] = billing::read(flags, [&terms]).await?;

    let sheet = |format| Some(render(&Sheet::of_bill(&bill), format));
    let text = match output {
        ReportFormat::Table => {
            sheet(SheetFormat::Table).map(|table| format!("{}\n\n{table}", heading(&terms)))
        }
        ReportFormat::Csv => sheet(SheetFormat::Csv),
        ReportFormat::Json => sheet(SheetFormat::Json),
        ReportFormat::Focus => focus(&bill).map(visible::text),
    };
    let written = text.map(|text| std::io::stdout().write_all(text.as_bytes()));

    // The verdict goes before an error in writing, so that a closed pipe cannot hide it.
    billing::judge(&bill, flags)?;
    Ok(written.context("FOCUS needs hours that all have a price, so nothing was written")??)
}

fn for_focus(terms: Terms) -> anyhow::Result<Terms> {
    ensure!(
        terms.every.is_none_or(|every| every == Every::Day),
        UsageError("-o focus has a row a day, so it takes no other --every")
    );
    ensure!(
        !terms.card.currency.code().is_empty(),
        UsageError("-o focus needs a currency: pass --prices a file with a line such as `currency: EUR`")
    );
    Ok(Terms { every: Some(Every::Day), ..terms })
}

fn heading(Terms { period, card, .. }: &Terms) -> String {
    match card.currency.code() {
        "" => period.describe(&card.zone),
        code => format!("{}, in {code}", period.describe(&card.zone)),
    }
}
