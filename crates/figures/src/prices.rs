//! The price of a GPU-hour, by a row's labels and the time.

use std::collections::BTreeSet;

use crate::spans::Span;
use crate::{InputError, Labels, Levels, MINUTE_MILLIS, Period};

/// A recorded price also stands for this long around it, where no price was recorded. After Prometheus starts,
/// its first scrape can come before its first evaluation of the rules.
const REACH: i64 = 10 * MINUTE_MILLIS;

/// The labels that a scraper or a ruler puts on a price. So is any whose name ends in `replica`.
const SCRAPERS_OWN: [&str; 7] = ["instance", "job", "endpoint", "service", "pod", "container", "prometheus"];

/// Prices, each of which is for the rows that have some labels.
#[derive(Clone, Debug, Default)]
pub struct Prices(Vec<Price>);

#[derive(Clone, Debug)]
struct Price {
    labels: Labels,
    span: Span,
    value: f64,
}

/// One row's price from each of some times on, in order of time.
pub(crate) struct RowPrices(Vec<(i64, Option<f64>)>);

impl Prices {
    /// One price for each `modelName`, at all times.
    pub fn fixed(prices: impl IntoIterator<Item = (String, f64)>) -> Result<Self, InputError> {
        let price = |(model, value): (String, f64)| {
            if !value.is_finite() || value < 0.0 {
                return Err(InputError::Price(model));
            }
            let labels = Labels::from_iter([("modelName", model)]);
            Ok(Price { labels, span: 0..i64::MAX - REACH, value })
        };
        prices.into_iter().map(price).collect::<Result<_, _>>().map(Self)
    }

    /// The prices that a store recorded. Each counts from the start of the minute in which it was recorded.
    ///
    /// `other_rule` is a recorded series that has no label of its own but `cluster`. What else it has is the
    /// ruler's, such as the `namespace` that OpenShift adds, and says nothing of the rows that a price is for.
    pub fn recorded(prices: &Levels, other_rule: &Levels) -> Self {
        let rulers: BTreeSet<_> = other_rule.iter().flat_map(|(labels, _)| labels.iter()).collect();
        let is_about_rows = |price: &Labels, name: &str, value: &str| {
            // A price that was scraped from a pod has that pod's namespace.
            let is_targets = name == "namespace" && !price.get("pod").is_empty();
            let is_rulers = name != "cluster" && rulers.contains(&(name, value));
            !(is_rulers || is_targets || SCRAPERS_OWN.contains(&name) || name.ends_with("replica"))
        };
        let floor = |millis: i64| millis - millis.rem_euclid(MINUTE_MILLIS);
        let prices = prices.iter().filter(|(_, level)| level.value >= 0.0).map(|(labels, level)| Price {
            labels: labels.iter().filter(|(name, value)| is_about_rows(labels, name, value)).collect(),
            span: floor(level.span.start)..floor(level.span.end),
            value: level.value,
        });
        Self(prices.collect())
    }

    /// The time whose recorded prices bear on a period that has a margin before it already.
    pub fn time_needed(period: Period) -> Period {
        Period { end: period.end + REACH / MINUTE_MILLIS, ..period }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A row's prices. Some stores change the case of values, so a value in another case fits too.
    pub(crate) fn of(&self, row: &Labels) -> RowPrices {
        let fits =
            |price: &&Price| price.labels.iter().all(|(name, it)| row.get(name).eq_ignore_ascii_case(it));
        let fitting = Vec::from_iter(self.0.iter().filter(fits));
        let edges =
            |Price { span, .. }: &&Price| [span.start - REACH, span.start, span.end, span.end + REACH];
        let changes = BTreeSet::from_iter(fitting.iter().flat_map(edges));
        let mut prices = Vec::from_iter(changes.into_iter().map(|time| (time, best(&fitting, row, time))));
        prices.dedup_by_key(|(_, price)| *price);
        RowPrices(prices)
    }
}

/// Of the prices that fit a row, the one with the most labels wins, and of several such the highest.
fn best(fitting: &[&Price], row: &Labels, time: i64) -> Option<f64> {
    let rank = |Price { labels, span, .. }: &Price| {
        let is_spelt_alike = labels.iter().all(|(name, value)| row.get(name) == value);
        (span.contains(&time), labels.iter().count(), is_spelt_alike, span.start <= time)
    };
    let within_reach =
        fitting.iter().filter(|it| (it.span.start - REACH..it.span.end + REACH).contains(&time));
    within_reach.max_by(|a, b| rank(a).cmp(&rank(b)).then(a.value.total_cmp(&b.value))).map(|it| it.value)
}

impl RowPrices {
    /// Cuts some time where the price changes.
    pub(crate) fn over(&self, mut rest: Span) -> impl Iterator<Item = (Span, Option<f64>)> {
        std::iter::from_fn(move || {
            let (begun, to_come) = self.0.split_at(self.0.partition_point(|&(since, _)| since <= rest.start));
            let span = rest.start..to_come.first().map_or(rest.end, |&(next, _)| next.min(rest.end));
            rest.start = span.end;
            (!span.is_empty()).then(|| (span, begun.last().and_then(|&(_, price)| price)))
        })
    }
}
