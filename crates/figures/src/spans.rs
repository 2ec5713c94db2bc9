//! Sets of time, such as that in which a card was seen.

use std::ops::Range;

use smallvec::SmallVec;

/// A stretch of time, in milliseconds since 1970.
pub(crate) type Span = Range<i64>;

/// Stretches of time that are in order, and neither touch nor overlap. Mostly there is one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Spans(SmallVec<[Span; 1]>);

impl Spans {
    /// Adds a stretch. That is quickest at the end.
    pub(crate) fn add(&mut self, mut span: Span) {
        if span.is_empty() {
            return;
        }
        let first = self.0.partition_point(|own| own.end < span.start);
        let end = self.0.partition_point(|own| own.start <= span.end);
        if first == end {
            self.0.insert(first, span);
        } else {
            span = span.start.min(self.0[first].start)..span.end.max(self.0[end - 1].end);
            self.0[first] = span;
            self.0.drain(first + 1..end);
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Span> {
        self.0.iter().cloned()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn millis(&self) -> i64 {
        self.iter().map(|span| span.end - span.start).sum()
    }

    /// From the first instant to the last.
    pub(crate) fn extent(&self) -> Span {
        self.0.first().zip(self.0.last()).map_or(0..0, |(first, last)| first.start..last.end)
    }

    pub(crate) fn within(&self, span: &Span) -> Self {
        self.iter().map(|own| overlap(&own, span)).collect()
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        let mut left = Self::default();
        for mut span in self.iter() {
            let first = other.0.partition_point(|hole| hole.end <= span.start);
            for hole in other.0[first..].iter().take_while(|hole| hole.start < span.end) {
                left.add(span.start..hole.start);
                span.start = hole.end;
            }
            left.add(span);
        }
        left
    }

    pub(crate) fn shared_with(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }
}

impl From<Span> for Spans {
    fn from(span: Span) -> Self {
        Self::from_iter([span])
    }
}

impl Extend<Span> for Spans {
    fn extend<I: IntoIterator<Item = Span>>(&mut self, spans: I) {
        spans.into_iter().for_each(|span| self.add(span));
    }
}

impl FromIterator<Span> for Spans {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        let mut all = Self::default();
        all.extend(spans);
        all
    }
}

/// The time that is in both. It may be empty.
pub(crate) fn overlap(a: &Span, b: &Span) -> Span {
    a.start.max(b.start)..a.end.min(b.end)
}

pub(crate) fn hours(millis: i64) -> f64 {
    millis as f64 / 3_600_000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_join_where_they_touch_in_any_order() {
        let spans = Spans::from_iter([20..30, 0..5, 40..50, 5..10, 25..45, 12..12]);
        assert_eq!(spans.0[..], [0..10, 20..50]);
        assert_eq!(spans.without(&Spans::from_iter([-5..2, 8..22, 30..31])).0[..], [2..8, 22..30, 31..50]);
        assert_eq!(spans.shared_with(&(5..25).into()).0[..], [5..10, 20..25]);
    }
}
