//! The figures that a page is drawn from, worked out from what was fetched for it.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::definitions::NODE_KEY;
use crate::facts::{FAULT_HIT, Facts, NODE_FAULTY, OVER_LIMIT, is_limit_of_jobs};
use crate::findings::findings;
use crate::levels::Level;
use crate::misses::{Misses, nearest};
use crate::search::search;
use crate::spans::{Spans, overlap};
use crate::stranded::stranded_hours;
use crate::trends::trends;
use crate::{
    Answer, Bill, Billing, Breakdown, Caveat, Coverage, Digest, Fetched, Filter, Finding, Group, History,
    Hours, Labels, Period, Plot, Question, Run, Selection, State, Terms, Timeline, TrendPart, Unanswered,
    Usability,
};

/// The answers to a [`Question`].
#[derive(Debug)]
pub struct Answers {
    /// Every ledger row now, whatever the filters.
    pub present: Breakdown,
    /// The wanted facts as they stand now.
    pub facts: Facts,
    /// The runs that the cluster has now, and those of the period if they were wanted. The oldest is first.
    pub runs: Vec<Run>,
    /// Why free GPUs are unusable, as far as its facts were wanted.
    pub usability: Usability,
    /// What someone should act on, if that was wanted.
    pub findings: Vec<Finding>,
    /// The labels and values that the search found.
    pub found: Vec<(&'static str, String)>,
    /// Where jobs are left out.
    pub over_limit: OverLimit,
    /// Each part of the past can be missing by itself.
    pub past: Past,
}

/// The namespaces with more jobs than are served or read one by one. The empty name stands for any that the
/// viewer may not know.
#[derive(Debug)]
pub struct OverLimit {
    /// Those that are so now.
    pub now: BTreeSet<String>,
    /// Those that were so in the period, if its runs were wanted.
    pub in_period: BTreeSet<String>,
}

/// What a store knows of the period.
#[derive(Debug)]
pub struct Past {
    /// How much of the period's GPU-hours it has.
    pub coverage: Answer<Coverage>,
    /// The sums of the rows that pass the filters.
    pub history: Answer<History>,
    /// Their means over each step.
    pub timeline: Answer<Timeline>,
    /// The trend that was asked for, at the end of each of those steps.
    pub trend: Answer<Vec<Option<f64>>>,
    /// The fleet's stranded GPU-hours, if they were wanted and can be told.
    pub stranded_hours: Option<f64>,
    /// The trends of each part that was asked for.
    pub trends: Answer<Vec<TrendPart>>,
    /// The bill that was asked for.
    pub bill: Answer<Bill>,
    /// The same for the period before.
    pub bill_before: Answer<Bill>,
    /// The faults that hit jobs.
    pub faults: Answer<FaultHistory>,
}

/// The faults that hit jobs in a period.
#[derive(Debug)]
pub struct FaultHistory {
    /// The series of [`FAULT_HIT`].
    pub hits: Facts,
    /// The minutes in which the rules ran. No fault can be recorded in the others.
    pub judged_minutes: i64,
}

impl Answers {
    /// Works them out, from what the viewer may see of what was fetched.
    pub fn new(question: &Question, fetched: Fetched) -> Self {
        let Fetched { mut present, facts, digests, digests_before, plot, .. } =
            question.viewer.fetched(fetched);
        let usability = Usability::new(&facts, &present);
        usability.mark(&mut present);
        let Question { selection, period, .. } = question;
        let digests = digests.as_deref().map_err(Clone::clone);
        let if_wanted = |is_wanted: bool| if is_wanted { digests.clone() } else { Err(Unanswered::NotAsked) };

        let history = digests.clone().map(|digests| {
            let mut hours = Hours::new(selection, *period);
            digests.iter().for_each(|digest| hours.add(digest));
            hours.finish()
        });
        let history = history.and_then(|history| {
            let is_spoilt = history.breakdown.caveats.contains(&Caveat::LabelsNotHonoured);
            if is_spoilt {
                Err(Unanswered::Failed(Caveat::LabelsNotHonoured.to_string()))
            } else {
                Ok(history)
            }
        });
        let plot = history.as_ref().map_err(Clone::clone).and(plot);
        let has_rows = |history: &History| {
            if question.is_of_one_job { !history.breakdown.fleet().is_empty() } else { history.has_ledger }
        };
        let terms =
            question.bill.as_ref().map(|terms| question.viewer.terms(terms)).ok_or(Unanswered::NotAsked);
        let terms_before =
            terms.as_ref().ok().zip(question.before).map(|(terms, before)| terms.for_comparison(before));
        let is_usable = history.as_ref().map(drop).map_err(Clone::clone);
        let with_runs = if_wanted(question.wants_runs).unwrap_or_default();
        let (runs, left_out) = Run::all(&facts, with_runs, *period, &selection.filtered_labels());
        let with_ledger = history
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|it| if it.has_ledger { digests.clone() } else { Err(Unanswered::NoRows) });
        let past = Past {
            trends: if_wanted(!question.trend_parts.is_empty())
                .and(with_ledger.clone())
                .map(|it| trends(question, &question.trend_parts, it, &runs)),
            bill: is_usable.and(terms).and_then(|terms| Ok(bill(&terms, digests.clone()?))),
            bill_before: digests_before
                .and_then(|it| Ok(bill(&terms_before.ok_or(Unanswered::NotAsked)?, &it))),
            coverage: history.as_ref().map(|history| history.coverage.clone()).map_err(Clone::clone),
            history: history.and_then(|it| if has_rows(&it) { Ok(it) } else { Err(Unanswered::NoRows) }),
            timeline: plot.as_ref().map(|plot| plot.timeline(selection)).map_err(Clone::clone),
            trend: plot.and_then(|plot| trend(question, &plot)),
            stranded_hours: if_wanted(question.wants_stranded_hours)
                .ok()
                .and_then(|it| stranded_hours(it, *period)),
            faults: if_wanted(question.wants_faults).map(|digests| faults(digests, *period, selection)),
        };
        let over_limit = over_limit(&facts, with_runs, left_out, question);
        let mut answers = Self {
            present,
            facts,
            runs,
            usability,
            findings: Vec::new(),
            found: Vec::new(),
            over_limit,
            past,
        };
        if question.wants_findings {
            answers.findings = findings(question, &answers, with_ledger.ok());
        }
        if let Some(text) = &question.search {
            answers.found = search(text, &answers, digests.unwrap_or_default(), *period);
        }
        answers
    }

    /// The filters that nothing passes, now or in the period, each with the values that are most like it.
    pub fn misses(&self, selection: &Selection) -> Vec<(Filter, Vec<String>)> {
        let in_period = match &self.past.history {
            Ok(history) => Some(&history.breakdown.caveats),
            Err(Unanswered::NoStore | Unanswered::NoRows) if !self.present.rows.is_empty() => None,
            Err(_) => return Vec::new(),
        };
        let mut misses = Misses::new(selection);
        let rows = self.present.rows.iter().map(|row| &row.labels);
        rows.chain(self.facts.labels())
            .chain(self.runs.iter().map(|run| &run.labels))
            .for_each(|it| misses.note(it));
        let in_both = |(filter, mut near): (Filter, Vec<String>)| {
            if let Some(caveats) = in_period {
                near.extend(caveats.iter().find_map(|caveat| match caveat {
                    Caveat::NoFit { filter: missed, nearest } if *missed == filter => Some(nearest.clone()),
                    _ => None,
                })?);
            }
            let near = nearest(filter.text(), near.into_iter().collect());
            Some((filter, near))
        };
        misses.finish().filter_map(in_both).collect()
    }

    /// The rows of the present that pass the filters.
    pub fn now(&self, selection: &Selection) -> Group<'_> {
        self.present.rows.iter().filter(|row| selection.keeps_now(row)).collect()
    }

    /// The rows of the period that pass the filters. There are none if it could not be read.
    pub fn hours(&self) -> Group<'_> {
        self.past.history.as_ref().map(|history| history.breakdown.fleet()).unwrap_or_default()
    }
}

fn bill(terms: &Terms, digests: &[Arc<Digest>]) -> Bill {
    let mut billing = Billing::new(terms);
    digests.iter().for_each(|digest| billing.add(digest));
    billing.finish()
}

/// A trend's series know nodes and not holders, so only a filter on one node or cluster can apply.
fn trend(question: &Question, plot: &Plot) -> Answer<Vec<Option<f64>>> {
    let trend = question.trend.ok_or(Unanswered::NotAsked)?;
    let scope = question.selection.exact().only(NODE_KEY);
    if scope.iter().count() < question.selection.filters().len() || question.selection.part.is_some() {
        return Err(Unanswered::KeptByNode);
    }
    Ok(plot.trend(trend, &scope))
}

fn over_limit(
    facts: &Facts,
    digests: &[Arc<Digest>],
    left_out: Vec<Labels>,
    question: &Question,
) -> OverLimit {
    let passes = |labels: &Labels| question.selection.for_labels_of(labels).keeps(labels, State::Held);
    let passing = |limit: &Labels| {
        // A filter on `team` excludes a namespace that is known to be of other teams.
        let namespace = limit.get("namespace");
        let own = facts.labels().filter(|it| it.get("namespace") == namespace && !it.get("team").is_empty());
        let mut teams = own.map(|it| it.only(&["team"])).peekable();
        let is_chosen = passes(limit) && (teams.peek().is_none() || teams.any(|team| passes(&team)));
        (is_chosen && is_limit_of_jobs(limit)).then(|| namespace.to_owned())
    };
    let is_in_period = |level: &Level| !overlap(&level.span, &question.period.millis()).is_empty();
    let past = digests.iter().flat_map(|digest| digest.levels(OVER_LIMIT.metric));
    let past = past.filter(|(_, levels)| levels.iter().any(is_in_period));
    OverLimit {
        now: facts.all(OVER_LIMIT).filter_map(|(labels, _)| passing(labels)).collect(),
        in_period: past.map(|(labels, _)| labels).chain(left_out).filter_map(|it| passing(&it)).collect(),
    }
}

fn faults(digests: &[Arc<Digest>], period: Period, selection: &Selection) -> FaultHistory {
    let kept = FAULT_HIT.labels(&selection.filtered_labels());
    let mut hits = Facts::default();
    let mut judged = Spans::default();
    for digest in digests {
        for (labels, levels) in digest.levels(FAULT_HIT.metric) {
            for level in levels.iter().filter(|level| !overlap(&level.span, &period.millis()).is_empty()) {
                hits.add(FAULT_HIT, labels.only(&kept), level.value);
            }
        }
        judged
            .extend(digest.levels(NODE_FAULTY.metric).flat_map(|(_, levels)| levels).map(|level| level.span));
    }
    let judged_minutes =
        judged.within(&period.millis()).iter().map(|span| Period::near(&span).minutes()).sum();
    FaultHistory { hits, judged_minutes }
}
