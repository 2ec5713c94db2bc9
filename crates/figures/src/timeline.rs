//! Figures at each step of a period, for charts.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::definitions::NODE_KEY;
use crate::definitions::recorded::{HELD_AND_MEASURED, NODE_FAULTY, VACANT};
use crate::digest::Record;
use crate::slices::Slice;
use crate::spans::{Spans, hours};
use crate::{Digest, Figures, Group, Labels, Period, Question, Row, Selection, State, Steps, ratio};

/// The digests that a chart is drawn from. Each of their steps is in one of the chart's, or outside them all.
#[derive(Clone, Debug)]
pub struct Plot {
    /// The chart's steps.
    pub steps: Steps,
    /// The time whose rows count. It starts in the first step, and ends with the last.
    pub period: Period,
    /// They do not overlap within `period`.
    pub digests: Vec<Arc<Digest>>,
}

/// The rows that pass the filters, as their means over each step.
#[derive(Debug)]
pub struct Timeline {
    /// The steps.
    pub steps: Steps,
    /// A row for each state that there was.
    means: Vec<Vec<Row>>,
}

/// A figure that the recording rules keep by node.
#[derive(Clone, Copy, Debug)]
pub enum Trend {
    /// Vacant GPUs over the held ones that are measured.
    Vacancy,
    /// The number of faulty nodes.
    FaultyNodes,
}

impl Trend {
    /// The metrics that it is made of.
    pub fn metrics(self) -> &'static [&'static str] {
        match self {
            Self::Vacancy => &[VACANT, HELD_AND_MEASURED],
            Self::FaultyNodes => &[NODE_FAULTY],
        }
    }
}

impl Timeline {
    /// One figure at each step.
    pub fn values(&self, figure: impl Fn(&Group<'_>) -> Option<f64>) -> Vec<Option<f64>> {
        self.means.iter().map(|rows| figure(&rows.iter().collect())).collect()
    }
}

/// Calls `visit` for each slice in a period of a row that passes the filters, with the minutes of its step.
fn visit_slices(
    digests: &[Arc<Digest>],
    period: Period,
    selection: &Selection,
    more_labels: &[&str],
    mut visit: impl FnMut(&Labels, State, Period, &Slice),
) {
    let labels = [&selection.filtered_labels(), more_labels].concat();
    for digest in digests {
        let steps = digest.steps.within(period);
        if steps.is_empty() {
            continue;
        }
        for Record { labels, state, slices, .. } in digest.records(&labels) {
            if state == State::Unseen || !selection.keeps(&labels, state) {
                continue;
            }
            for slice in Slice::all(slices, digest.steps) {
                if steps.contains(&slice.step) {
                    visit(&labels, state, digest.steps.nth(slice.step), &slice);
                }
            }
        }
    }
}

impl Plot {
    /// The plot of some time, from digests by the hour or finer. Its steps are whole numbers of theirs.
    pub fn of_hours(period: Period, digests: Vec<Arc<Digest>>) -> Self {
        Self { steps: Steps::of_hours(period), period, digests }
    }

    /// From the first card that was seen to the period's end, so that a young store fills a chart.
    pub fn time_with_cards(&self) -> Option<Period> {
        let seen = self.seen();
        (!seen.is_empty()).then(|| Period { start: Period::around(&seen.extent()).start, ..self.period })
    }

    /// The time in which there were rows that a question is about, and the UUIDs of their cards.
    pub fn lifetime(&self, question: &Question) -> Option<(Period, BTreeSet<String>)> {
        let mut lifetime = None;
        let mut cards = BTreeSet::new();
        let digests = question.viewer.digests(&self.digests);
        visit_slices(&digests, self.period, &question.selection, &["UUID"], |labels, _, step, _| {
            let Period { start, end } = lifetime.unwrap_or(step);
            lifetime = Some(Period { start: start.min(step.start), end: end.max(step.end) });
            if !cards.contains(labels.get("UUID")) {
                cards.insert(labels.get("UUID").to_owned());
            }
        });
        Some((lifetime?, cards))
    }

    fn seen(&self) -> Spans {
        let seen = self.digests.iter().flat_map(|digest| Vec::from_iter(digest.presence.seen().iter()));
        Spans::from_iter(seen).within(&self.period.millis())
    }

    /// A mean is over the part of its step in which the store has any card.
    pub(crate) fn timeline(&self, selection: &Selection) -> Timeline {
        let mut means = Vec::from_iter(self.steps.iter().map(|_| Vec::<Row>::new()));
        visit_slices(&self.digests, self.period, selection, &[], |_, state, step, slice| {
            let rows = &mut means[((step.start - self.steps.period.start) / self.steps.minutes) as usize];
            let index = rows.iter().position(|row| row.state == state).unwrap_or_else(|| {
                rows.push(Row { labels: Labels::default(), state, figures: Figures::default() });
                rows.len() - 1
            });
            rows[index].figures.add_row(state, &slice.means, hours(slice.millis));
        });
        let seen = self.seen();
        for (rows, step) in means.iter_mut().zip(self.steps.iter()) {
            let hours = hours(seen.within(&step.millis()).millis());
            rows.iter_mut().for_each(|row| row.figures.divide(hours));
        }
        Timeline { steps: self.steps, means }
    }

    /// A trend of the nodes that have the labels `scope`, at the end of each step.
    pub(crate) fn trend(&self, trend: Trend, scope: &Labels) -> Vec<Option<f64>> {
        match trend {
            Trend::FaultyNodes => self.sums(NODE_FAULTY, NODE_KEY, scope),
            Trend::Vacancy => {
                let key = [NODE_KEY, &["modelName"]].concat();
                let [vacant, held] = [VACANT, HELD_AND_MEASURED].map(|metric| self.sums(metric, &key, scope));
                vacant.into_iter().zip(held).map(|(vacant, held)| ratio(vacant, held)).collect()
            }
        }
    }

    /// The sum of a metric at the end of each step. Series that agree in the labels `key` count once.
    fn sums(&self, metric: &str, key: &[&str], scope: &Labels) -> Vec<Option<f64>> {
        let ends = Vec::from_iter(self.steps.iter().map(|step| step.millis().end - 1));
        let mut series = HashMap::<Labels, Vec<Option<f64>>>::new();
        for (labels, levels) in self.digests.iter().flat_map(|digest| digest.levels(metric)) {
            if !scope.iter().all(|(name, value)| labels.get(name) == value) {
                continue;
            }
            let values = series.entry(labels.only(key)).or_insert_with(|| vec![None; ends.len()]);
            for level in levels {
                let [first, end] =
                    [level.span.start, level.span.end].map(|it| ends.partition_point(|&end| end < it));
                for value in values[first..end].iter_mut().filter(|value| **value < Some(level.value)) {
                    *value = Some(level.value);
                }
            }
        }
        let sum = |step: usize| series.values().filter_map(|values| values[step]).reduce(|a, b| a + b);
        (0..ends.len()).map(sum).collect()
    }
}
