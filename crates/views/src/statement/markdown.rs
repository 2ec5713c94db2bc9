//! A statement as a short text for mail or chat. It has no tables, which chats do not show.

use std::fmt::Write;

use labelgraft_figures::JobLine;

use super::{Paper, advice};
use crate::unit::{Unit, number};

const JOBS_LISTED: usize = 3;
const MAX_CHARACTERS: usize = 120;

/// Text that someone else wrote, as a code span. Chats act on `<` and `&` even there.
pub(super) fn code(text: &str) -> String {
    let mut span = String::from("`");
    for character in text.chars().take(MAX_CHARACTERS) {
        if character.is_control() || "`<>&|".contains(character) {
            span.extend(character.escape_unicode());
        } else {
            span.push(character);
        }
    }
    span + if text.chars().count() > MAX_CHARACTERS { "…`" } else { "`" }
}

fn job_name(job: &JobLine) -> String {
    code(&format!("{}/{}", job.labels.get("namespace"), job.labels.get("workload")))
}

impl Paper<'_> {
    /// A few lines: what is due, what was idle and what to do, and the dearest jobs.
    pub fn to_markdown(&self) -> String {
        let mut text = String::new();
        self.write_markdown(&mut text).expect("a string can be written to");
        text
    }

    fn write_markdown(&self, text: &mut String) -> std::fmt::Result {
        let statement = self.statement;
        let locale = &self.locale;
        writeln!(text, "## GPUs of {}, {}\n", code(&self.name()), self.period())?;
        let hours = Unit::Number.write(statement.charge.usage.gpu_hours);
        match self.due() {
            Some(due) => write!(text, "**{}** for {hours} GPU-hours", locale.sum(Some(due)))?,
            None => write!(text, "**{hours} GPU-hours**")?,
        }
        if statement.charge.overhead > Some(0.0) {
            write!(text, ", with {} of overhead", locale.sum(statement.charge.overhead))?;
        }
        writeln!(text, ". {}\n", self.change())?;
        for budget in &statement.budgets {
            writeln!(text, "Budget for {}: {}\n", code(&budget.budget.name()), self.budget(budget))?;
        }
        writeln!(text, "{}\n", self.idle())?;
        for job in self.idle_jobs() {
            let hours = number(job.charge.usage.idle_gpu_hours.unwrap_or(0.0));
            writeln!(
                text,
                "- {} was idle for {hours} GPU-hours. {}",
                job_name(job),
                advice::on(job, locale)
            )?;
        }
        if !self.idle_jobs().is_empty() {
            writeln!(text)?;
        }
        let share = |job: &JobLine| match job.charge.cost {
            None => {
                format!("{} ({} GPU-hours)", job_name(job), Unit::Number.write(job.charge.usage.gpu_hours))
            }
            cost => format!("{} ({})", job_name(job), locale.sum(cost)),
        };
        writeln!(
            text,
            "The largest jobs: {}.\n",
            Vec::from_iter(statement.jobs.iter().take(JOBS_LISTED).map(share)).join(", ")
        )?;
        if statement.unbilled_gpu_hours >= 0.01 {
            writeln!(
                text,
                "About {} more GPU-hours could not be billed.\n",
                number(statement.unbilled_gpu_hours)
            )?;
        }
        let coverage = Unit::Part.write(Some(statement.bill.coverage.ratio()));
        writeln!(text, "Coverage: {coverage} of the GPU-hours. Times are in {}.", code(locale.zone.name()))
    }
}
