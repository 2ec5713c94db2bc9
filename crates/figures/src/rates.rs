//! The rate card: what a price file says of the currency, the rates and the budgets.

use crate::spans::{Span, Spans, overlap};
use crate::{Caveat, Currency, Filter, Labels, Period, Prices, STATE, Selection, State, Zone};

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
    /// Whether its prices are made up, which whatever shows them must say.
    pub is_example: bool,
}

impl RateCard {
    /// What stands in for a price file where there is none.
    pub fn none(zone: Zone) -> Self {
        Self { zone, currency: Currency::default(), prices: None, budgets: Vec::new(), is_example: false }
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

/// What a rate did for the rows so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RateUse {
    effect: Effect,
    /// Whether any row had all the labels that it names. One that only excludes fits the rows without them too.
    has_known_labels: bool,
}

/// A later variant outweighs an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    #[default]
    Unfit,
    /// The rate at this place took the rows that it fits.
    HiddenBy(usize),
    /// An earlier rate took them, as it was meant to.
    Replaced,
    Used,
}

impl RateUse {
    pub(crate) fn add(&mut self, other: Self) {
        self.effect = self.effect.max(other.effect);
        self.has_known_labels |= other.has_known_labels;
    }
}

impl Rate {
    /// `time` is in milliseconds since 1970.
    pub fn new(place: String, filters: &[Filter], time: std::ops::Range<i64>, price: f64) -> Self {
        Self { place, rows: filters.iter().map(Filter::in_lower_case).collect(), span: time, price }
    }

    /// The labels that its rows are expected to have.
    fn labels(&self) -> impl Iterator<Item = &str> {
        let filters = self.rows.filters().iter().filter(|it| it.label() != STATE && !it.text().is_empty());
        filters.map(Filter::label)
    }

    /// Whether it is a newer or a passing price for the same rows, or the other is for whatever is left.
    fn replaces(&self, other: &Self) -> bool {
        let is_newer = (self.span.start, other.span.end) > (other.span.start, self.span.end);
        if self.rows == other.rows { is_newer } else { other.rows.filters().is_empty() }
    }
}

/// The rates that fit a row, in their order. Notes in `uses` what each does for it in a period.
pub(crate) fn fitting<'a>(
    rates: &'a [Rate],
    row: &Labels,
    period: Period,
    uses: &mut Vec<RateUse>,
) -> Vec<&'a Rate> {
    let lowered = Labels::from_iter(row.iter().map(|(name, value)| (name, value.to_lowercase())));
    let state = State::of_row(row);
    uses.resize(rates.len(), RateUse::default());
    let mut fitting = Vec::<(usize, &Rate)>::new();
    let mut taken = Spans::default();
    for (place, rate) in rates.iter().enumerate() {
        let time = overlap(&rate.span, &period.millis());
        let fits = rate.rows.keeps(&lowered, state);
        let mut hiders = fitting.iter().filter(|(_, earlier)| !overlap(&earlier.span, &time).is_empty());
        let effect = if !fits || time.is_empty() {
            Effect::Unfit
        } else if taken.within(&time).millis() < time.end - time.start {
            Effect::Used
        } else {
            let by_mistake = hiders.find(|(_, earlier)| !earlier.replaces(rate));
            by_mistake.map_or(Effect::Replaced, |&(earlier, _)| Effect::HiddenBy(earlier))
        };
        let has_known_labels =
            uses[place].has_known_labels || rate.labels().all(|label| !row.get(label).is_empty());
        uses[place].add(RateUse { effect, has_known_labels });
        if fits {
            fitting.push((place, rate));
            taken.add(time);
        }
    }
    fitting.into_iter().map(|(_, rate)| rate).collect()
}

/// Warns of each rate that is in force in a period, and priced nothing or names a label in vain.
pub(crate) fn unused(rates: &[Rate], uses: &[RateUse], period: Period) -> Vec<Caveat> {
    let in_force =
        rates.iter().zip(uses).filter(|(rate, _)| !overlap(&rate.span, &period.millis()).is_empty());
    let warning = |(rate @ Rate { place, .. }, rate_use): (&Rate, &RateUse)| match rate_use.effect {
        Effect::Unfit => Some(format!("the rate at {place} fits no row of the period")),
        Effect::HiddenBy(earlier) => Some(format!(
            "the rate at {place} is hidden: an earlier one, such as that at {}, fits each of its rows, and the first wins",
            rates[earlier].place
        )),
        Effect::Used if !rate_use.has_known_labels => Some(format!(
            "the rate at {place} names `{}`, and no row of the period has that",
            Vec::from_iter(rate.labels()).join("` and `")
        )),
        Effect::Used | Effect::Replaced => None,
    };
    in_force.filter_map(warning).map(Caveat::OfPriceFile).collect()
}
