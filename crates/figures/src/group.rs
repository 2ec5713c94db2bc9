//! Rows taken together: a fleet, a team, a workload or a card.

use std::collections::{BTreeMap, BTreeSet};

use crate::definitions::{IDLE_BELOW, SMALLEST_INSTANCE};
use crate::{Figures, Labels, Row, State, ratio};

/// Some rows.
#[derive(Clone, Debug, Default)]
pub struct Group<'a> {
    rows: Vec<&'a Row>,
}

/// What a map of the cards says of one card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CardCondition {
    /// A held part of it is at work.
    Busy,
    /// All that is held of it is idle.
    Idle,
    /// No held part of it is known to be at work, and one has no reading of its activity.
    Unmeasured,
    /// A free part of it is at work, so someone uses what they were not given.
    BusyWithNoHolder,
    /// The holders of some of it cannot be told.
    Unknown,
    /// No part of it is held.
    Free,
}

impl<'a> FromIterator<&'a Row> for Group<'a> {
    fn from_iter<I: IntoIterator<Item = &'a Row>>(rows: I) -> Self {
        Self { rows: Vec::from_iter(rows) }
    }
}

impl<'a> Group<'a> {
    pub(crate) fn push(&mut self, row: &'a Row) {
        self.rows.push(row);
    }

    /// Its rows.
    pub fn rows(&self) -> impl Iterator<Item = &'a Row> {
        self.rows.iter().copied()
    }

    /// The sum of its rows.
    pub fn total(&self) -> Figures {
        let mut total = Figures::default();
        self.rows().for_each(|row| total.add(&row.figures));
        total
    }

    /// Whether it has no row.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Its rows in one state.
    pub fn in_state(&self, state: State) -> Self {
        self.rows().filter(|row| row.state == state).collect()
    }

    /// Its rows that have a known holder.
    pub fn held(&self) -> Self {
        self.in_state(State::Held)
    }

    /// Its rows that the viewer sees whole. They must be grouped by `team`, or they are mixed with others'.
    pub fn own(&self) -> Self {
        self.rows().filter(|row| !row.figures.has_others()).collect()
    }

    /// Whether the holders of any of its rows cannot be told.
    pub fn has_unknown(&self) -> bool {
        self.rows().any(|row| row.state == State::Unknown)
    }

    /// Its rows, divided by their values of some labels.
    pub fn by(&self, labels: &[&str]) -> BTreeMap<Labels, Self> {
        let mut groups = BTreeMap::<_, Self>::new();
        for row in self.rows() {
            groups.entry(row.labels.only(labels)).or_default().push(row);
        }
        groups
    }

    /// The values that a label has, in order and without the empty one.
    pub fn values(&self, label: &str) -> BTreeSet<&'a str> {
        self.rows().map(|row| row.labels.get(label)).filter(|value| !value.is_empty()).collect()
    }

    /// The GPUs in one state. With no rows at all, that cannot be told.
    pub fn gpus_in(&self, state: State) -> Option<f64> {
        (!self.is_empty()).then(|| self.in_state(state).total().gpus().unwrap_or(0.0))
    }

    /// The free GPUs that a pod could have now. With no rows at all, that cannot be told.
    pub fn usable_gpus(&self) -> Option<f64> {
        Some((self.gpus_in(State::Free)? - self.total().unusable_gpus().unwrap_or(0.0)).max(0.0))
    }

    /// The other free GPUs.
    pub fn unusable_gpus(&self) -> Option<f64> {
        (!self.is_empty()).then(|| self.total().unusable_gpus().unwrap_or(0.0))
    }

    /// The GPUs that its owners hold. Where they hold none but are on unknown rows, that cannot be told.
    pub fn owners_gpus(&self) -> Option<f64> {
        let none = if self.has_unknown() { None } else { Some(0.0) };
        self.held().total().gpus().or(none)
    }

    /// The held GPUs, over all.
    pub fn allocation(&self) -> Option<f64> {
        ratio(self.gpus_in(State::Held), self.total().gpus())
    }

    /// The activity of the card that these are the rows of, if all of it is measured.
    pub fn card_activity(&self) -> Option<f64> {
        self.total().busy().filter(|_| self.total().part_without_activity().is_none())
    }

    /// The condition of the card that these are the rows of.
    pub fn card_condition(&self) -> CardCondition {
        let held = self.held();
        if self.has_unknown() {
            CardCondition::Unknown
        } else if self.in_state(State::Free).rows().any(is_at_work) {
            CardCondition::BusyWithNoHolder
        } else if held.is_empty() {
            CardCondition::Free
        } else if held.rows().any(|row| row.figures.idle_gpus() == Some(0.0)) {
            CardCondition::Busy
        } else if held.total().part_without_activity().is_some() {
            CardCondition::Unmeasured
        } else {
            CardCondition::Idle
        }
    }
}

/// Whether any part of a free row is at work.
pub(crate) fn is_at_work(free: &Row) -> bool {
    let smallest_part =
        if matches!(free.labels.get("sharing"), "mig" | "partitions") { SMALLEST_INSTANCE } else { 1.0 };
    let part = free.figures.gpus().map(|share| share.min(smallest_part));
    ratio(free.figures.busy(), part) >= Some(IDLE_BELOW)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Readings;
    use crate::State::{Free, Held, Unknown};

    fn condition(rows: &[(State, f64, Option<f64>)]) -> CardCondition {
        let row = |&(state, share, busy)| {
            let figures = Figures::of_row(state, &Readings { share, busy, ..Readings::default() });
            Row { labels: Labels::from_iter([("sharing", "mig")]), state, figures }
        };
        Group::from_iter(&Vec::from_iter(rows.iter().map(row))).card_condition()
    }

    #[test]
    fn a_part_of_a_card_is_judged_by_its_own_size() {
        let seventh = 1.0 / 7.0;
        let [low, high] = [0.04, 0.3].map(|activity| Some(activity * seventh));
        let rest = 6.0 * seventh;
        assert_eq!(condition(&[(Held, seventh, high), (Free, rest, Some(0.0))]), CardCondition::Busy);
        assert_eq!(condition(&[(Held, seventh, low), (Free, rest, Some(0.0))]), CardCondition::Idle);
        assert_eq!(
            condition(&[(Held, rest, Some(0.5)), (Free, seventh, high)]),
            CardCondition::BusyWithNoHolder
        );
        assert_eq!(condition(&[(Held, rest, Some(0.5)), (Free, seventh, low)]), CardCondition::Busy);
        assert_eq!(condition(&[(Free, 1.0, high)]), CardCondition::BusyWithNoHolder);
    }

    #[test]
    fn what_cannot_be_told_is_neither_idle_nor_free() {
        assert_eq!(condition(&[(Held, 0.5, None), (Held, 0.5, Some(0.0))]), CardCondition::Unmeasured);
        assert_eq!(condition(&[(Held, 0.5, Some(0.0)), (Unknown, 0.5, Some(0.0))]), CardCondition::Unknown);
        assert_eq!(condition(&[(Free, 1.0, None)]), CardCondition::Free);
    }
}
