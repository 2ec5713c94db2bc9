//! What someone should act on, each with its cost and its beginning.

mod traces;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::traces::Traces;
use crate::definitions::{NODE_KEY, WORKLOAD, WORKLOAD_KEY};
use crate::facts::{FAULT_HIT, Fact, HUNG, MIG_ADVICE, STRAGGLER, SUSPECT};
use crate::group::is_at_work;
use crate::spans::Spans;
use crate::{Answers, DAY_MINUTES, Digest, Group, Labels, MINUTE_MILLIS, Question, Row, State};

/// A pod may rest for this long while it starts, or between two requests.
const GRACE: i64 = 30 * MINUTE_MILLIS;

/// A fault is news for this long.
const FAULT_AGE: i64 = 7 * DAY_MINUTES * MINUTE_MILLIS;

/// A size is advised from this much of the past.
const JUDGED_FOR_SIZE: i64 = DAY_MINUTES * MINUTE_MILLIS;

/// What was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    /// A workload holds GPUs and does not use them.
    Idle,
    /// A job's GPUs are fully utilised and do no work.
    Hung,
    /// One of a job's cards is slower than the others.
    Straggler,
    /// A fault hit a job's card.
    Fault,
    /// A MIG instance would do in place of a whole card.
    SmallerGpu,
    /// A free GPU is at work.
    NoHolder,
}

/// One thing to act on.
#[derive(Debug)]
pub struct Finding {
    /// What it is.
    pub kind: Kind,
    /// Those of its workload, and whichever of these tell more: `node`, `gpu`, `pod`, `lags_in`, `profile`,
    /// `reason` and `xid`. Use with no holder names the one pod that could reach the card, if there is just one.
    pub labels: Labels,
    /// The GPUs that it is about.
    pub gpus: Option<f64>,
    /// When it began, in seconds since 1970.
    pub since: Option<f64>,
    /// Whether it was so already where the history that was read begins.
    pub may_be_older: bool,
    /// What is lost in a day, or could be saved.
    pub cost_per_day: Option<f64>,
}

impl Finding {
    /// The facts that findings are made of.
    pub const FACTS: &'static [Fact] = &[HUNG, STRAGGLER, MIG_ADVICE, SUSPECT];
}

struct Finder<'a> {
    answers: &'a Answers,
    /// `None` where there is no history.
    digests: Option<&'a [Arc<Digest>]>,
    question: &'a Question,
    traces: Traces,
    /// The viewer's own held rows that pass the filters.
    by_workload: BTreeMap<Labels, Group<'a>>,
    /// The first and the last instant of the history.
    history: [i64; 2],
}

/// The findings among the rows that pass the filters, the dearest first.
pub(crate) fn findings(
    question: &Question,
    answers: &Answers,
    digests: Option<&[Arc<Digest>]>,
) -> Vec<Finding> {
    let now = answers.now(&question.selection);
    let seen = digests
        .into_iter()
        .flatten()
        .map(|digest| digest.presence.seen().extent())
        .filter(|it| !it.is_empty());
    let period = question.period.millis();
    let finder = Finder {
        answers,
        digests,
        question,
        traces: Traces::new(now.rows(), digests.unwrap_or_default(), question.period),
        by_workload: now.own().held().by(WORKLOAD_KEY),
        history: [seen.map(|seen| seen.start).min().unwrap_or(0).max(period.start), period.end],
    };
    let mut findings = Vec::from_iter(finder.by_workload.values().filter_map(|rows| finder.idle(rows)));
    findings.extend(answers.facts.all(HUNG).filter_map(|(job, _)| finder.hung(job)));
    findings.extend(finder.stragglers());
    findings.extend(finder.faults());
    findings.extend(finder.smaller_gpus());
    findings.extend(
        now.in_state(State::Free).rows().filter(|row| is_at_work(row)).map(|row| finder.no_holder(row)),
    );
    let worth = |finding: &Finding| {
        [finding.cost_per_day, finding.gpus].map(|it| (it.unwrap_or(-1.0) * -1e6).round() as i64)
    };
    findings.sort_by_cached_key(|finding| (worth(finding), finding.kind, finding.labels.clone()));
    findings
}

impl<'a> Finder<'a> {
    fn finding(&self, kind: Kind, labels: Labels, rows: &Group<'_>, since: Option<i64>) -> Finding {
        Finding {
            kind,
            labels,
            gpus: rows.total().gpus(),
            since: since.map(|millis| millis as f64 / 1000.0),
            may_be_older: since.is_some_and(|since| since <= self.history[0] + 2 * MINUTE_MILLIS),
            cost_per_day: self.traces.cost_per_day(rows.rows()),
        }
    }

    fn rows_of(&self, job: &Labels) -> Option<&Group<'a>> {
        self.by_workload.get(&job.only(WORKLOAD_KEY))
    }

    /// Without history, whatever is idle now counts.
    fn idle(&self, rows: &Group<'_>) -> Option<Finding> {
        let since = |row: &Row| self.traces.of(row).map(|trace| trace.rests_since);
        let has_lasted =
            |row: &Row| self.digests.is_none() || since(row).is_some_and(|it| it <= self.history[1] - GRACE);
        let idle = Group::from_iter(
            rows.rows().filter(|row| row.figures.idle_gpus() > Some(0.0) && has_lasted(row)),
        );
        let labels = idle.rows().next()?.labels.only(WORKLOAD);
        Some(self.finding(Kind::Idle, labels, &idle, idle.rows().filter_map(since).max()))
    }

    fn hung(&self, job: &Labels) -> Option<Finding> {
        Some(self.finding(Kind::Hung, job.clone(), self.rows_of(job)?, self.recorded_since(HUNG, job)))
    }

    /// The other cards wait for the slowest, so the job loses as much as that card lags.
    fn stragglers(&self) -> impl Iterator<Item = Finding> {
        let mut slowest = BTreeMap::<Labels, (&Labels, f64)>::new();
        for (card, pace) in self.answers.facts.all(STRAGGLER) {
            let known = slowest.entry(card.only(WORKLOAD_KEY)).or_insert((card, pace));
            *known = if pace < known.1 { (card, pace) } else { *known };
        }
        slowest.into_values().filter_map(|(card, pace)| {
            let whole = self.finding(
                Kind::Straggler,
                card.clone(),
                self.rows_of(card)?,
                self.recorded_since(STRAGGLER, card),
            );
            Some(Finding { cost_per_day: whole.cost_per_day.map(|cost| cost * (1.0 - pace)), ..whole })
        })
    }

    /// Each job's latest. While it runs on, all that it costs is at stake.
    fn faults(&self) -> Vec<Finding> {
        let Ok(faults) = &self.answers.past.faults else { return Vec::new() };
        let of_hits = |hit: &Labels| self.question.selection.for_labels_of(hit);
        let mut latest = BTreeMap::<Labels, (&Labels, i64)>::new();
        for (hit, seconds) in faults.hits.all(FAULT_HIT) {
            let time = (seconds * 1000.0) as i64;
            let knows_all_filters = of_hits(hit).filters().len() == self.question.selection.filters().len();
            let passes =
                of_hits(hit).keeps(hit, State::Held) && (knows_all_filters || self.rows_of(hit).is_some());
            if passes && time > self.history[1] - FAULT_AGE {
                let known = latest.entry(hit.only(WORKLOAD_KEY)).or_insert((hit, time));
                *known = if time > known.1 { (hit, time) } else { *known };
            }
        }
        let finding = |(hit, time): (&Labels, i64)| {
            let rows = self.rows_of(hit).cloned().unwrap_or_default();
            Finding { may_be_older: false, ..self.finding(Kind::Fault, hit.clone(), &rows, Some(time)) }
        };
        latest.into_values().map(finding).collect()
    }

    /// One for the pods of a workload that would fit the same instance. What is idle is better freed.
    fn smaller_gpus(&self) -> impl Iterator<Item = Finding> {
        let mut by_profile = BTreeMap::<Labels, Vec<&Row>>::new();
        for (advice, _) in
            self.answers.facts.all(MIG_ADVICE).filter(|(it, _)| slices(it.get("profile")).is_some())
        {
            let rows = self.rows_of(advice).into_iter().flat_map(Group::rows);
            let working = rows.filter(|row| {
                row.labels.get("pod") == advice.get("pod") && row.figures.idle_gpus() == Some(0.0)
            });
            by_profile.entry(advice.without("pod")).or_default().extend(working);
        }
        by_profile.into_iter().filter_map(|(labels, rows)| {
            let of_card = if rows.first()?.labels.get("modelName").contains("A30") { 4.0 } else { 7.0 };
            let saved = 1.0 - slices(labels.get("profile"))? / of_card;
            let first_seen =
                rows.iter().filter_map(|row| self.traces.of(row)).map(|trace| trace.first_seen).min();
            let since = first_seen.map(|first| first.max(self.history[1] - JUDGED_FOR_SIZE));
            let whole = self.finding(Kind::SmallerGpu, labels, &Group::from_iter(rows), since);
            let may_be_older = first_seen < since;
            Some(Finding { cost_per_day: whole.cost_per_day.map(|cost| cost * saved), may_be_older, ..whole })
        })
    }

    fn no_holder(&self, free: &Row) -> Finding {
        let can_reach = |suspect: &&Labels| {
            suspect.only(NODE_KEY) == free.labels.only(NODE_KEY)
                && ["", free.labels.get("UUID")].contains(&suspect.get("UUID"))
        };
        let mut suspects = self.answers.facts.all(SUSPECT).map(|(labels, _)| labels).filter(can_reach);
        let only = suspects.next().filter(|_| suspects.next().is_none());
        let suspect = only.map(|it| format!("{}/{}", it.get("namespace"), it.get("pod"))).unwrap_or_default();
        let labels =
            free.labels.only(&["cluster", "node", "gpu"]).iter().chain([("pod", &*suspect)]).collect();
        self.finding(
            Kind::NoHolder,
            labels,
            &Group::from_iter([free]),
            self.traces.of(free).map(|it| it.works_since),
        )
    }

    /// Since when the rules have recorded a series without a break, if they did so at the history's end.
    fn recorded_since(&self, fact: Fact, series: &Labels) -> Option<i64> {
        let kept = fact.labels(&[]);
        let levels = self.digests?.iter().flat_map(|digest| digest.levels(fact.metric));
        let own = levels.filter(|(labels, _)| labels.only(&kept) == series.only(&kept));
        let last =
            Spans::from_iter(own.flat_map(|(_, levels)| levels).map(|level| level.span)).iter().last()?;
        (last.end >= self.history[1] - 2 * MINUTE_MILLIS).then_some(last.start.max(self.history[0]))
    }
}

/// The compute slices of a MIG profile such as `2g.20gb`.
fn slices(profile: &str) -> Option<f64> {
    profile.split_once("g.")?.0.parse().ok()
}
