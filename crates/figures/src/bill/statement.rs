//! What one group of a bill owes, by day, by rate and by job.

use std::collections::{BTreeMap, BTreeSet};

use super::{Bill, BudgetUse, Charge, Line, Terms, Usage};
use crate::digest::Record;
use crate::{Digest, Labels, MINUTE_MILLIS, State};

/// The labels that name a job, and those that name what a rate is for.
const JOB: &[&str] = &["cluster", "namespace", "workload_kind", "workload", "user"];
const GPU: &[&str] = &["modelName", "mig_profile"];
pub(super) const LABELS: &[&str] =
    &["cluster", "namespace", "workload_kind", "workload", "user", "modelName", "mig_profile", "node_pool"];

/// A row is idle at the end if it stood for this part of the last step, and was at rest for this part of that.
const NEARLY_ALL: f64 = 0.9;

/// The period before is compared with only if its coverage is this or more.
const COMPARABLE: f64 = 0.95;

/// One job's hours.
#[derive(Clone, Debug)]
pub struct JobLine {
    /// Its cluster, namespace, kind, name and person.
    pub labels: Labels,
    /// What they come to, without overhead.
    pub charge: Charge,
    /// The GPUs that it still held idle when the period ended.
    pub idle_gpus_at_end: f64,
    /// What a day of those costs.
    pub idle_cost_per_day: Option<f64>,
}

/// The hours of one kind of GPU at one price.
#[derive(Debug)]
pub struct RateLine {
    /// Its model, and its MIG profile if it has one.
    pub gpu: Labels,
    /// The price of one whole GPU for an hour.
    pub price: Option<f64>,
    /// The clusters and pools that they were in.
    pub places: BTreeSet<String>,
    /// A minute of their first day, and one of their last.
    pub days: [i64; 2],
    /// What they come to, without overhead.
    pub charge: Charge,
    /// Each job's part of that.
    pub jobs: Vec<JobLine>,
}

/// One value of the labels that a bill is grouped by, with its held hours.
#[derive(Debug)]
pub struct Statement<'a> {
    /// The bill that it is a part of.
    pub bill: &'a Bill,
    /// Whose it is.
    pub labels: &'a Labels,
    /// What it owes.
    pub charge: Charge,
    /// The bill's lines that make that up.
    pub days: Vec<&'a Line>,
    /// The cost by rate.
    pub rates: Vec<RateLine>,
    /// The cost by job, the dearest first.
    pub jobs: Vec<JobLine>,
    /// The GPU-hours that name it and are not billed, since they are unknown or unseen.
    pub unbilled_gpu_hours: f64,
    /// What it owed for the period before, unless too much of that is missing.
    pub before: Option<Charge>,
    /// The budgets that are about it.
    pub budgets: Vec<&'a BudgetUse>,
}

#[derive(Debug, Default)]
struct Detail {
    usage: Usage,
    idle_gpus_at_end: f64,
}

/// A kind of GPU, and the bits of its price.
type RateKey = (Labels, Option<u64>);

#[derive(Debug, Default)]
struct AtRate {
    jobs: BTreeMap<Labels, Detail>,
    places: BTreeSet<String>,
    days: BTreeSet<i64>,
}

/// The held hours by group, by rate and by job.
#[derive(Debug, Default)]
pub(super) struct Details(BTreeMap<Labels, BTreeMap<RateKey, AtRate>>);

impl Details {
    pub(super) fn add(&mut self, record: &Record<'_>, usage: &Usage, digest: &Digest, terms: &Terms) {
        let Record { labels, tariff, .. } = record;
        // A config may give no workload, and a pod is then the nearest thing to a job.
        let job = labels.only(JOB).iter().chain([("workload", labels.get("pod"))]).collect();
        let rates = self.0.entry(labels.only(terms.selection.by())).or_default();
        let AtRate { jobs, places, days } =
            rates.entry((labels.only(GPU), tariff.price.map(f64::to_bits))).or_default();
        let place = labels.only(&["cluster", "node_pool"]);
        places.extend(place.iter().map(|(_, value)| value.to_owned()));
        days.insert(tariff.day.max(terms.period.start));
        let detail = jobs.entry(job).or_default();
        detail.usage.add(usage);

        let last = digest.steps.within(terms.period).end - 1;
        let step = digest.steps.nth(last);
        if step.end == terms.period.end {
            for slice in record.slices_in(digest.steps, &(last..last + 1)) {
                let part = slice.millis as f64 / (step.minutes() * MINUTE_MILLIS) as f64;
                if part >= NEARLY_ALL && slice.means.at_rest >= NEARLY_ALL {
                    detail.idle_gpus_at_end += slice.means.share;
                }
            }
        }
    }
}

impl Bill {
    /// A statement for each group that held GPUs, in the order of their labels. `before` is the bill of the
    /// period before.
    pub fn statements<'a>(&'a self, before: Option<&'a Self>) -> impl Iterator<Item = Statement<'a>> {
        let before = before.filter(|before| before.coverage.ratio() >= COMPARABLE).map(Self::lines_by_group);
        let currency = self.terms.card.currency;
        self.lines_by_group().into_iter().filter_map(move |(labels, lines)| {
            let (days, others): (Vec<_>, Vec<_>) =
                lines.into_iter().partition(|line| line.state == State::Held);
            let charge = Charge::sum(days.iter().map(|line| &line.charge), currency);
            let rates = self.rate_lines(self.details.0.get(labels)?, &charge);
            let unbilled = others.iter().filter(|line| line.state != State::Free);
            let before = before.as_ref().map(|before| {
                let lines = before.get(labels).into_iter().flatten().filter(|line| line.state == State::Held);
                Charge::sum(lines.map(|line| &line.charge), currency)
            });
            Some(Statement {
                bill: self,
                labels,
                charge,
                days,
                jobs: self.job_lines(&rates),
                rates,
                unbilled_gpu_hours: unbilled.filter_map(|line| line.charge.usage.gpu_hours).sum(),
                before,
                budgets: self.budgets.iter().filter(|it| self.is_about(it, labels)).collect(),
            })
        })
    }

    fn lines_by_group(&self) -> BTreeMap<&Labels, Vec<&Line>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        self.lines.iter().for_each(|line| groups.entry(&line.labels).or_default().push(line));
        groups
    }

    /// Whether a budget names the group itself, and so tells it nothing of others.
    fn is_about(&self, BudgetUse { budget, .. }: &BudgetUse, group: &Labels) -> bool {
        let named = budget.rows.exact().only(self.terms.selection.by());
        named.iter().next().is_some() && budget.rows.only(self.terms.selection.by()).keeps(group, State::Held)
    }

    fn rate_lines(&self, rates: &BTreeMap<RateKey, AtRate>, all: &Charge) -> Vec<RateLine> {
        let currency = self.terms.card.currency;
        let usages =
            Vec::from_iter(rates.values().map(|rate| Usage::sum(rate.jobs.values().map(|job| &job.usage))));
        let line = |(((gpu, price), rate), charge): ((&RateKey, &AtRate), Charge)| {
            let AtRate { jobs, places, days } = rate;
            let days = [days.first(), days.last()].map(|day| day.copied().unwrap_or_default());
            let price = price.map(f64::from_bits);
            let charges = charge.divide(&Vec::from_iter(jobs.values().map(|job| job.usage)), currency);
            let jobs = jobs.iter().zip(charges).map(|((labels, detail), charge)| JobLine {
                labels: labels.clone(),
                charge,
                idle_gpus_at_end: detail.idle_gpus_at_end,
                idle_cost_per_day: price.map(|price| currency.round(price * 24.0 * detail.idle_gpus_at_end)),
            });
            RateLine { gpu: gpu.clone(), price, places: places.clone(), days, charge, jobs: jobs.collect() }
        };
        rates.iter().zip(all.divide(&usages, currency)).map(line).collect()
    }

    fn job_lines(&self, rates: &[RateLine]) -> Vec<JobLine> {
        let currency = self.terms.card.currency;
        let mut by_job = BTreeMap::<_, Vec<_>>::new();
        rates
            .iter()
            .flat_map(|rate| &rate.jobs)
            .for_each(|job| by_job.entry(&job.labels).or_default().push(job));
        let mut jobs = Vec::from_iter(by_job.into_iter().map(|(labels, parts)| JobLine {
            labels: labels.clone(),
            charge: Charge::sum(parts.iter().map(|part| &part.charge), currency),
            idle_gpus_at_end: parts.iter().map(|part| part.idle_gpus_at_end).sum(),
            idle_cost_per_day: parts.iter().map(|part| part.idle_cost_per_day).sum(),
        }));
        let millionths = |value: Option<f64>| (value.unwrap_or(0.0) * -1e6).round() as i64;
        jobs.sort_by_key(|job| (millionths(job.charge.cost), millionths(job.charge.usage.gpu_hours)));
        jobs
    }
}
