//! `labelgraft statement`: a bill as a paper for each team or person.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, ensure};
use jiff::Timestamp;
use labelgraft_figures::{Bill, Every, Terms};
use labelgraft_views::{Index, Paper};

use super::{UsageError, billing};
use crate::cli::{Statement, StatementFormat};
use crate::files::FileError;
use crate::visible;

pub(in crate::commands) async fn run(
    Statement { bill: flags, out, output }: &Statement,
) -> anyhow::Result<()> {
    ensure!(
        out.is_some() || *output == StatementFormat::Markdown,
        UsageError("name a folder with --out, or ask for -o markdown")
    );
    let now = Timestamp::now();
    let terms = billing::terms(flags, now)?;
    let budgets = terms.card.budgets.clone();
    let terms = Terms { every: terms.every.or(Some(Every::Day)), budgets, wants_statements: true, ..terms };
    if let Some(folder) = out {
        // A month can take minutes to read, so a bad folder is found first.
        std::fs::create_dir_all(folder)
            .map_err(|error| FileError::new(folder, format!("cannot make it: {error}")))?;
    }
    let before = terms.for_comparison(terms.period.before(&flags.timezone, now));
    let [before, bill] = billing::read(flags, [&before, &terms]).await?;

    let written = match out {
        _ if bill.coverage.part_with_history() == 0.0 => {
            Err(anyhow::anyhow!("the store has no history of the period"))
        }
        Some(folder) => write_files(folder, &bill, &before, *output),
        None => print(&bill, &before),
    };
    billing::judge(&bill, flags)?;
    written
}

fn write_files(folder: &Path, bill: &Bill, before: &Bill, format: StatementFormat) -> anyhow::Result<()> {
    let write = |name: &str, extension: &str, text: String| {
        let path = folder.join(format!("{name}.{extension}"));
        std::fs::write(&path, visible::text(text))
            .with_context(|| format!("cannot write {}", path.display()))?;
        anyhow::Ok(path)
    };
    let mut index = Index::new(bill);
    for statement in bill.statements(Some(before)) {
        let paper = Paper::new(&statement);
        if format == StatementFormat::Markdown {
            write(&paper.file_name(), "md", paper.to_markdown())?;
        } else {
            write(&paper.file_name(), "html", paper.to_html())?;
            write(&paper.file_name(), "csv", paper.to_csv())?;
        }
        index.add(&statement);
    }
    let path = match format {
        StatementFormat::Markdown => write("index", "md", index.to_markdown())?,
        StatementFormat::Html => write("index", "html", index.to_html())?,
    };
    Ok(writeln!(std::io::stdout(), "{}", path.display())?)
}

fn print(bill: &Bill, before: &Bill) -> anyhow::Result<()> {
    let texts = Vec::from_iter(bill.statements(Some(before)).map(|it| Paper::new(&it).to_markdown()));
    Ok(std::io::stdout().write_all(visible::text(texts.join("\n")).as_bytes())?)
}
