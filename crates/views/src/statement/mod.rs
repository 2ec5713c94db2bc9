//! A statement as people read it: as a page that prints well, as CSV, and as a short text.

mod advice;
mod file_name;
mod index;
mod markdown;

use askama::Template;
use labelgraft_figures::{
    Bill, BudgetUse, Caveat, Charge, JobLine, Labels, Line, RateLine, Statement, ratio,
};

pub use self::index::Index;
use crate::notices;
use crate::table::{Cell, Table, figure, label, text};
use crate::unit::{Locale, Unit, number};

/// The page lists so many jobs, and sums the rest. The CSV has all.
const JOBS_LISTED: usize = 40;
const IDLE_JOBS_LISTED: usize = 5;

/// A job's idle time is worth a word from this many GPU-hours on.
const NOTABLE_IDLE_HOURS: f64 = 1.0;

/// A [`Statement`], ready to be written.
#[derive(Template)]
#[template(path = "statement.html")]
pub struct Paper<'a> {
    statement: &'a Statement<'a>,
    locale: Locale,
    /// Whether a served page may lack rows that its reader is not to see.
    pub(crate) is_partial: bool,
    /// Where a served page has its CSV.
    pub(crate) csv_link: Option<String>,
    /// Why a served page lacks the period before, if not for its coverage.
    pub(crate) why_no_comparison: Option<String>,
}

/// A budget's state in words, and the class that colours it.
pub(crate) fn outlook(used: &BudgetUse) -> (&'static str, &'static str) {
    let is_too_fast = used.projected > Some(used.budget.per_month);
    match used.spent {
        None => ("not known", "unknown"),
        // What has been spent in the month itself is not known.
        _ if !used.is_of_month && is_too_fast => ("pace is over", "idle"),
        _ if !used.is_of_month => ("pace is within", "busy"),
        Some(spent) if spent > used.budget.per_month => ("over", "fault"),
        _ if is_too_fast => ("heading over", "idle"),
        _ => ("within", "busy"),
    }
}

/// A group's values, in the order of the bill's labels.
fn name_of(bill: &Bill, group: &Labels) -> String {
    let value = |label: &String| match group.get(label) {
        "" => format!("(no {label})"),
        value => value.to_owned(),
    };
    Vec::from_iter(bill.terms.selection.by().iter().map(value)).join(" / ")
}

/// What a reader of any of a bill's papers must know.
fn warnings_of(bill: &Bill) -> Vec<String> {
    let terms = &bill.terms;
    let of_overhead = bill.coverage_of_overhead.as_ref().filter(|it| it.ratio() < bill.coverage.ratio());
    let mut warnings =
        Vec::from_iter(notices::of_coverage(&bill.coverage, terms.period, "this period", &terms.card.zone));
    let fleet = "the fleet that the overhead comes from";
    warnings
        .extend(of_overhead.and_then(|it| notices::of_coverage(it, terms.period, fleet, &terms.card.zone)));
    warnings.extend(terms.card.is_example.then(|| notices::EXAMPLE_PRICES.to_owned()));
    let matters = |caveat: &&Caveat| matches!(caveat, Caveat::NoOverhead | Caveat::RowsLost(_));
    warnings.extend(bill.caveats.iter().filter(matters).map(|caveat| format!("Mind that {caveat}.")));
    warnings
}

impl<'a> Paper<'a> {
    /// In the zone and the currency of its bill.
    pub fn new(statement: &'a Statement<'a>) -> Self {
        Self {
            statement,
            locale: Locale::of(&statement.bill.terms.card),
            is_partial: false,
            csv_link: None,
            why_no_comparison: None,
        }
    }

    /// The name of its files, without an extension. It is safe on any system, and no other statement's.
    pub fn file_name(&self) -> String {
        file_name::of(self.statement.bill, self.statement.labels)
            + if self.is_partial { "-own-part" } else { "" }
    }

    /// One page that needs no other file.
    pub fn to_html(&self) -> String {
        self.render().expect("a statement is only text and numbers")
    }

    /// A line for each job at each rate, and one for any overhead. Its `amount` column sums to what is due.
    pub fn to_csv(&self) -> String {
        self.lines().into_csv().collect()
    }

    pub(crate) fn lines(&self) -> Table {
        let Statement { bill, labels, charge, rates, .. } = self.statement;
        let by = Vec::from_iter(bill.terms.selection.by().iter().map(String::as_str));
        let of_job =
            ["cluster", "namespace", "workload_kind", "workload", "user", "modelName", "mig_profile"];
        let names =
            Vec::from_iter(by.iter().copied().chain(of_job.into_iter().filter(|name| !by.contains(name))));
        let mut columns = vec![text("charge", "")];
        columns.extend(names.iter().map(|name| label(name)));
        columns.extend(
            ["gpu_hours", "rate", "amount", "idle_gpu_hours", "idle_cost"]
                .map(|key| figure(key, "", Unit::Number)),
        );
        let mut table = Table::new(&columns, "");
        let mut add = |kind: &str, all: Labels, figures: [Option<f64>; 5]| {
            let texts = [kind].into_iter().chain(names.iter().map(|name| all.get(name)));
            table.push(texts.map(Cell::from).chain(figures.map(Cell::from)).collect());
        };
        for RateLine { gpu, price, jobs, .. } in rates {
            for JobLine { labels: job, charge: Charge { usage, cost, idle_cost, .. }, .. } in jobs {
                let all = labels.iter().chain(job.iter()).chain(gpu.iter()).collect();
                add("hours", all, [usage.gpu_hours, *price, *cost, usage.idle_gpu_hours, *idle_cost]);
            }
        }
        if bill.terms.spread_within.is_some() {
            add("overhead", (*labels).clone(), [None, None, charge.overhead, None, None]);
        }
        table.add_constant("coverage", crate::export::rounded(bill.coverage.ratio()));
        table.add_constant("currency", self.locale.currency.code());
        table.add_period(bill.terms.period, &self.locale);
        table
    }

    fn name(&self) -> String {
        name_of(self.statement.bill, self.statement.labels) + if self.is_partial { ", your part" } else { "" }
    }

    fn period(&self) -> String {
        self.locale.period(self.statement.bill.terms.period)
    }

    fn due(&self) -> Option<f64> {
        self.statement.charge.due(self.locale.currency)
    }

    pub(crate) fn due_before(&self) -> Option<f64> {
        let before = self.statement.before?;
        if before.usage.gpu_hours.is_none() { Some(0.0) } else { before.due(self.locale.currency) }
    }

    /// How it differs from the period before, as a sentence.
    fn change(&self) -> String {
        let Some(before) = self.statement.before else {
            let why = self.why_no_comparison.as_deref().unwrap_or("Too much of its history is missing.");
            return format!("It cannot be compared with the period before. {why}");
        };
        let (now, before, write): (_, _, &dyn Fn(f64) -> String) = match (self.due(), self.due_before()) {
            (Some(now), Some(before)) => (now, before, &|amount| self.locale.sum(Some(amount))),
            _ => {
                let [now, before] =
                    [self.statement.charge, before].map(|it| it.usage.gpu_hours.unwrap_or(0.0));
                (now, before, &|hours| format!("{} GPU-hours", number(hours)))
            }
        };
        let direction = if now > before { "Up" } else { "Down" };
        match ratio(Some((now - before).abs()), Some(before)) {
            _ if write(now) == write(before) => "The same as in the period before.".to_owned(),
            None => "There was none in the period before.".to_owned(),
            part => format!(
                "{direction} {} ({}) from {} in the period before.",
                write((now - before).abs()),
                Unit::Ratio.write(part),
                write(before)
            ),
        }
    }

    /// A budget's use, as a sentence.
    fn budget(&self, BudgetUse { budget, spent, projected, .. }: &BudgetUse) -> String {
        let write = |amount: Option<f64>| {
            if budget.is_in_hours {
                format!("{} GPU-hours", Unit::Number.write(amount))
            } else {
                self.locale.sum(amount)
            }
        };
        let part = Unit::Ratio.write(ratio(*spent, Some(budget.per_month)));
        let used = format!("{} of {} a month ({part}).", write(*spent), write(Some(budget.per_month)));
        let period = self.statement.bill.terms.period;
        match period.as_month(&self.locale.zone) {
            Some(month) if month == period => used,
            Some(_) => format!("{used} At this pace the month ends at {}.", write(*projected)),
            None => format!(
                "{} in this period. A month at this pace comes to {}, of {}.",
                write(*spent),
                write(*projected),
                write(Some(budget.per_month))
            ),
        }
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let Statement { bill, rates, unbilled_gpu_hours, .. } = self.statement;
        let mut warnings = warnings_of(bill);
        if self.is_partial {
            warnings.push(
                "It has only your own hours and your teams', so it may not be all that is due.".to_owned(),
            );
        }
        if rates.iter().any(|rate| rate.price.is_none()) {
            warnings.push("Some of its hours have no price, so it has no total.".to_owned());
        }
        if *unbilled_gpu_hours >= 0.01 {
            warnings.push(format!(
                "Its pods had about {} more GPU-hours that are not billed, because their cards were not seen or \
                 their holders could not be told.",
                number(*unbilled_gpu_hours)
            ));
        }
        warnings
    }

    /// The idle time as a sentence.
    fn idle(&self) -> String {
        let Charge { usage, idle_cost, .. } = self.statement.charge;
        let Some(hours) = usage.idle_gpu_hours else {
            return "There is no reading of the GPUs' activity.".to_owned();
        };
        if hours < 0.005 {
            return "No GPU was held idle.".to_owned();
        }
        let part = Unit::Ratio.write(ratio(Some(hours), usage.gpu_hours));
        let cost =
            idle_cost.map(|_| format!(", and cost {}", self.locale.sum(idle_cost))).unwrap_or_default();
        format!("{} GPU-hours ({part}) were held and not used{cost}.", number(hours))
    }

    /// The jobs with the most to gain. Those that are still idle come first.
    fn idle_jobs(&self) -> Vec<&'a JobLine> {
        let hours = |job: &JobLine| job.charge.usage.idle_gpu_hours.unwrap_or(0.0);
        let mut jobs =
            Vec::from_iter(self.statement.jobs.iter().filter(|job| hours(job) >= NOTABLE_IDLE_HOURS));
        let loss = |job: &JobLine| job.charge.idle_cost.unwrap_or(hours(job));
        jobs.sort_by(|a, b| {
            (b.idle_gpus_at_end > 0.0).cmp(&(a.idle_gpus_at_end > 0.0)).then(loss(b).total_cmp(&loss(a)))
        });
        jobs.truncate(IDLE_JOBS_LISTED);
        jobs
    }

    fn listed_jobs(&self) -> &'a [JobLine] {
        &self.statement.jobs[..self.statement.jobs.len().min(JOBS_LISTED)]
    }

    /// The number and the sum of the jobs that are not listed.
    fn other_jobs(&self) -> Option<(usize, Charge)> {
        let others = &self.statement.jobs[self.listed_jobs().len()..];
        (!others.is_empty())
            .then(|| (others.len(), Charge::sum(others.iter().map(|job| &job.charge), self.locale.currency)))
    }

    /// Where and when a rate was paid, which tells two lines of one model apart.
    fn extent(&self, RateLine { places, days, .. }: &RateLine) -> String {
        let [first, last] = days.map(|minute| self.locale.zone.format(minute * 60, "%b %-d"));
        let days = if first == last { first } else { format!("{first} to {last}") };
        Vec::from_iter(places.iter().map(String::as_str).chain([&*days])).join(" · ")
    }

    fn day(&self, line: &Line) -> String {
        self.locale.zone.format(line.period.start * 60, "%a, %b %-d")
    }

    /// The length of a day's bar, and of its idle part, in percent of the longest.
    fn bar(&self, line: &Line) -> [u8; 2] {
        let most = self.statement.days.iter().filter_map(|day| day.charge.usage.gpu_hours).reduce(f64::max);
        let usage = line.charge.usage;
        [usage.gpu_hours, usage.idle_gpu_hours]
            .map(|hours| (ratio(hours, most).unwrap_or(0.0) * 100.0).round() as u8)
    }

    fn money(&self, amount: &Option<f64>) -> String {
        self.locale.money(*amount)
    }

    fn hours(&self, hours: &Option<f64>) -> String {
        Unit::Hours.write(*hours)
    }
}

/// Where a job ran, in a few words.
fn place(job: &JobLine) -> String {
    let parts = ["workload_kind", "namespace", "cluster", "user"].map(|label| job.labels.get(label));
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" · ")
}
