//! Series that seldom change, such as a price or a node's capacity, as the levels that they stood at.

use std::collections::HashMap;

use crate::packed::{Numbers, Packed, Packer};
use crate::series::LONGEST_INTERVAL;
use crate::spans::{Span, overlap};
use crate::{Labels, MINUTE_MILLIS, Period, Series};

/// A value, and the time for which it stood.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Level {
    pub span: Span,
    pub value: f64,
}

/// Samples in a row that have one value.
#[derive(Clone, Copy, Debug)]
struct Repeats {
    first: i64,
    last: i64,
    count: i64,
    value: f64,
}

/// Some samples of one series, without the repeats. It takes far less memory than they do.
#[derive(Debug)]
pub struct Thinned {
    labels: Labels,
    repeats: Vec<Repeats>,
}

impl Thinned {
    /// A series that stands at 1 throughout a period.
    pub fn throughout(labels: Labels, period: Period) -> Self {
        let Span { start, end } = period.millis();
        let repeats = Repeats { first: start, last: end, count: period.minutes() + 1, value: 1.0 };
        Self { labels, repeats: vec![repeats] }
    }

    /// The labels of its series.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }
}

impl From<Series> for Thinned {
    fn from(Series { labels, points }: Series) -> Self {
        let runs = points.chunk_by(|a, b| a.value == b.value && b.millis - a.millis <= LONGEST_INTERVAL);
        let repeats = runs.map(|run| Repeats {
            first: run[0].millis,
            last: run[run.len() - 1].millis,
            count: run.len() as i64,
            value: run[0].value,
        });
        Self { labels, repeats: repeats.collect() }
    }
}

/// The series of one metric, each with its levels in order of time.
#[derive(Debug, Default)]
pub struct Levels(pub(crate) Vec<(Labels, Vec<Level>)>);

impl FromIterator<Thinned> for Levels {
    /// A series may come in several parts.
    fn from_iter<I: IntoIterator<Item = Thinned>>(parts: I) -> Self {
        let mut series = HashMap::<_, Vec<_>>::new();
        for Thinned { labels, repeats } in parts {
            series.entry(labels).or_default().extend(repeats);
        }
        let mut series =
            Vec::from_iter(series.into_iter().map(|(labels, repeats)| (labels, levels(repeats))));
        series.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        Self(series)
    }
}

/// As with a card's scrapes, a sample stands until the next, or for one usual interval.
fn levels(mut repeats: Vec<Repeats>) -> Vec<Level> {
    repeats.sort_by_key(|run| run.first);
    let mut levels: Vec<Level> = Vec::new();
    for unbroken in repeats.chunk_by(|a, b| b.first - a.last <= LONGEST_INTERVAL) {
        let last = unbroken[unbroken.len() - 1].last;
        let intervals = unbroken.iter().map(|run| run.count).sum::<i64>() - 1;
        let usual = (last - unbroken[0].first).checked_div(intervals).unwrap_or(MINUTE_MILLIS);
        let ends = unbroken[1..].iter().map(|next| next.first).chain([last + usual]);
        for (run, end) in unbroken.iter().zip(ends) {
            match levels.last_mut() {
                Some(level) if level.value == run.value && level.span.end == run.first => {
                    level.span.end = end;
                }
                _ => levels.push(Level { span: run.first..end, value: run.value }),
            }
        }
    }
    levels
}

impl Levels {
    /// Each level, with its series' labels.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Labels, &Level)> {
        self.0.iter().flat_map(|(labels, levels)| levels.iter().map(move |level| (labels, level)))
    }

    /// The number of its series.
    pub fn series(&self) -> usize {
        self.0.len()
    }

    /// The minutes for which some of its series stood in a period, added up.
    pub fn minutes_in(&self, period: Period, is_chosen: impl Fn(&Labels) -> bool) -> f64 {
        let spans = self
            .iter()
            .filter(|(labels, _)| is_chosen(labels))
            .map(|(_, it)| overlap(&it.span, &period.millis()));
        spans.map(|span| ((span.end - span.start).max(0) / MINUTE_MILLIS) as f64).sum()
    }

    /// Packs what stood in a period.
    pub(crate) fn pack(&self, period: Period) -> Packed {
        let mut packer = Packer::default();
        let whole = period.millis();
        for (labels, levels) in &self.0 {
            let mut numbers = Vec::new();
            for Level { span, value } in levels {
                let span = overlap(span, &whole);
                if !span.is_empty() {
                    // A round value has zeros in its lowest bits, which then take no room.
                    let value = value.to_bits().reverse_bits() as i64;
                    numbers.extend([span.start - whole.start, span.end - span.start, value]);
                }
            }
            if !numbers.is_empty() {
                packer.push(labels, &numbers);
            }
        }
        packer.finish()
    }
}

/// The levels in a record that [`Levels::pack`] made of a period.
pub(crate) fn unpack(mut numbers: Numbers<'_>, period: Period) -> impl Iterator<Item = Level> {
    std::iter::from_fn(move || {
        let start = period.millis().start + numbers.next()?;
        let span = start..start + numbers.next()?;
        Some(Level { span, value: f64::from_bits((numbers.next()? as u64).reverse_bits()) })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Point;

    #[test]
    fn a_level_stands_until_the_next_or_for_one_usual_interval_however_the_series_is_cut() {
        let part = |points: &[(i64, f64)]| {
            let points =
                points.iter().map(|&(second, value)| Point { millis: second * 1000, value }).collect();
            Thinned::from(Series { labels: Labels::default(), points })
        };
        let levels =
            Levels::from_iter([part(&[(60, 1.0), (90, 2.0), (1000, 2.0)]), part(&[(0, 1.0), (30, 1.0)])]);
        let seconds = levels.iter().map(|(_, it)| (it.span.start / 1000, it.span.end / 1000, it.value));
        assert_eq!(Vec::from_iter(seconds), [(0, 90, 1.0), (90, 120, 2.0), (1000, 1060, 2.0)]);
    }
}
