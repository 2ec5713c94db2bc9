//! The rate card: what a price file says of the currency, the rates and the budgets.

use crate::spans::{Span, overlap};
use crate::{Caveat, Currency, Filter, Labels, Period, Prices, Selection, State, Zone};

/// All that a bill needs beside the hours.
#[derive(Clone, Debug)]
pub struct RateCard {
    /// The zone of its dates, and of a bill's days.
    pub zone: Zone,
    /// The currency of its prices and budgets.
    pub currency: Currency,
    /// Without these, hours have the prices that the store recorded.
    pub prices: Option<Prices>,
    /// What may be spent in a month.
    pub budgets: Vec<Budget>,
}

impl RateCard {
    /// What stands in for a price file where there is none.
    pub fn none(zone: Zone) -> Self {
        Self { zone, currency: Currency::default(), prices: None, budgets: Vec::new() }
    }
}

/// The price of one whole GPU for an hour, for some rows and some time.
#[derive(Clone, Debug, PartialEq)]
pub struct Rate {
    /// Where it is written, for warnings.
    place: String,
    /// In lower case, since some stores change the case of values.
    rows: Selection,
    pub(crate) span: Span,
    pub(crate) price: f64,
}

/// What may be spent on some held rows in a month.
#[derive(Clone, Debug)]
pub struct Budget {
    /// Where it is written, for warnings.
    pub place: String,
    /// The rows.
    pub rows: Selection,
    /// An amount of money, or of GPU-hours.
    pub per_month: f64,
    /// Whether that is GPU-hours.
    pub is_in_hours: bool,
}

impl Budget {
    /// Its filters, as `--where` takes them.
    pub fn name(&self) -> String {
        let filters =
            Vec::from_iter(self.rows.filters().iter().map(|it| format!("{}={}", it.label(), it.text())));
        if filters.is_empty() { "all held GPUs".to_owned() } else { filters.join(", ") }
    }
}

/// What a rate did for the rows so far. A later variant outweighs an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RateUse {
    Unfit,
    /// The rate at this place took the rows that it fits.
    HiddenBy(usize),
    Used,
}

impl Rate {
    /// `time` is in milliseconds since 1970.
    pub fn new(place: String, filters: &[Filter], time: std::ops::Range<i64>, price: f64) -> Self {
        Self { place, rows: filters.iter().map(Filter::in_lower_case).collect(), span: time, price }
    }
}

/// The rates that fit a row, in their order. Notes in `uses` what each does for it.
pub(crate) fn fitting<'a>(rates: &'a [Rate], row: &Labels, uses: &mut Vec<RateUse>) -> Vec<&'a Rate> {
    let lowered = Labels::from_iter(row.iter().map(|(name, value)| (name, value.to_lowercase())));
    let state = State::of_row(row);
    let fitting =
        Vec::from_iter(rates.iter().enumerate().filter(|(_, rate)| rate.rows.keeps(&lowered, state)));
    uses.resize(rates.len(), RateUse::Unfit);
    for (rank, &(place, rate)) in fitting.iter().enumerate() {
        let hider =
            fitting[..rank].iter().find(|(_, earlier)| overlap(&earlier.span, &rate.span) == rate.span);
        uses[place] =
            uses[place].max(hider.map_or(RateUse::Used, |&(earlier, _)| RateUse::HiddenBy(earlier)));
    }
    fitting.into_iter().map(|(_, rate)| rate).collect()
}

/// Warns of each rate that is in force in a period, and priced nothing.
pub(crate) fn unused(rates: &[Rate], uses: &[RateUse], period: Period) -> Vec<Caveat> {
    let in_force =
        rates.iter().zip(uses).filter(|(rate, _)| !overlap(&rate.span, &period.millis()).is_empty());
    let warning = |(Rate { place, rows, .. }, rate_use): (&Rate, &RateUse)| match *rate_use {
        RateUse::Unfit => Some(format!("the rate at {place} fits no row of the period")),
        // A rate for whatever is left need not find anything.
        RateUse::HiddenBy(earlier)
            if rows.filters().is_empty() && !rates[earlier].rows.filters().is_empty() =>
        {
            None
        }
        RateUse::HiddenBy(earlier) => Some(format!(
            "the rate at {place} is hidden: an earlier one, such as that at {}, fits each of its rows, and the first wins",
            rates[earlier].place
        )),
        RateUse::Used => None,
    };
    in_force.filter_map(warning).map(Caveat::OfPriceFile).collect()
}
