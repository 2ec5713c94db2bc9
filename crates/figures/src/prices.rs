//! The price of a GPU-hour, by a row's labels and the time.

use std::collections::BTreeSet;

use crate::misses::nearest;
use crate::rates::{self, RateUse};
use crate::spans::Span;
use crate::{Caveat, Labels, Levels, MINUTE_MILLIS, Period, Rate};

/// A recorded price also stands for this long around it, where no price was recorded. After Prometheus starts,
/// its first scrape can come before its first evaluation of the rules.
const REACH: i64 = 10 * MINUTE_MILLIS;

/// The labels that a scraper or a ruler puts on a price. So is any whose name ends in `replica`.
const SCRAPERS_OWN: [&str; 7] = ["instance", "job", "endpoint", "service", "pod", "container", "prometheus"];

/// Prices, each of which is for the rows that have some labels. They are listed or they are rates, never both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prices {
    /// The one with the most labels wins.
    listed: Vec<Price>,
    /// The first wins.
    rates: Vec<Rate>,
}

#[derive(Clone, Debug, PartialEq)]
struct Price {
    labels: Labels,
    span: Span,
    value: f64,
}

/// One row's price from each of some times on, in order of time.
pub(crate) struct RowPrices(Vec<(i64, Option<f64>)>);

impl Prices {
    /// One price for each `modelName`, at all times.
    pub fn by_model(prices: impl IntoIterator<Item = (String, f64)>) -> Self {
        let price = |(model, value): (String, f64)| Price {
            labels: Labels::from_iter([("modelName", model)]),
            span: 0..i64::MAX - REACH,
            value,
        };
        Self { listed: prices.into_iter().map(price).collect(), rates: Vec::new() }
    }

    /// Rates, of which the first that fits wins.
    pub fn of_rates(rates: Vec<Rate>) -> Self {
        Self { listed: Vec::new(), rates }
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
        Self { listed: prices.collect(), rates: Vec::new() }
    }

    /// The time whose recorded prices bear on a period that has a margin before it already.
    pub fn time_needed(period: Period) -> Period {
        Period { end: period.end + REACH / MINUTE_MILLIS, ..period }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.rates.is_empty()
    }

    /// Warns of what a price file has in vain, given what its rates did and the `caveats` of a period's hours.
    pub(crate) fn warnings(&self, uses: &[RateUse], period: Period, caveats: &[Caveat]) -> Vec<Caveat> {
        let mut warnings = rates::unused(&self.rates, uses, period);
        for caveat in caveats {
            let models = self.listed.iter().map(|price| price.labels.get("modelName").to_owned());
            if let Caveat::Unpriced(model) = caveat
                && let Some(other) = nearest(model, models.collect()).first()
            {
                warnings.push(Caveat::OfPriceFile(format!(
                    "the price file has no `{model}`; its nearest is `{other}`"
                )));
            }
        }
        warnings
    }

    /// A row's prices. Some stores change the case of values, so a value in another case fits too.
    pub(crate) fn of(&self, row: &Labels, period: Period, uses: &mut Vec<RateUse>) -> RowPrices {
        if !self.rates.is_empty() {
            let fitting = rates::fitting(&self.rates, row, period, uses);
            let price_at =
                |time| fitting.iter().find(|rate| rate.span.contains(&time)).map(|rate| rate.price);
            return RowPrices::new(
                fitting.iter().flat_map(|rate| [rate.span.start, rate.span.end]),
                price_at,
            );
        }
        let fits =
            |price: &&Price| price.labels.iter().all(|(name, it)| row.get(name).eq_ignore_ascii_case(it));
        let fitting = Vec::from_iter(self.listed.iter().filter(fits));
        let edges =
            |Price { span, .. }: &&Price| [span.start - REACH, span.start, span.end, span.end + REACH];
        RowPrices::new(fitting.iter().flat_map(edges), |time| best(&fitting, row, time))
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
    fn new(changes: impl Iterator<Item = i64>, price_at: impl Fn(i64) -> Option<f64>) -> Self {
        let mut prices =
            Vec::from_iter(BTreeSet::from_iter(changes).into_iter().map(|time| (time, price_at(time))));
        prices.dedup_by_key(|(_, price)| *price);
        Self(prices)
    }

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
