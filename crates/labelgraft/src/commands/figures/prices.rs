//! The file of `--prices`: a rate card, or just each model's name with its price.

use std::path::Path;

use indexmap::IndexMap;
use labelgraft_figures::{Budget, Currency, Filter, InputError, Prices, Rate, RateCard, STATE, Zone};
use serde::Deserialize;

use crate::files::{self, FileError};
use crate::yaml::{Document, FromText, Many, Node, Place, Problem, Scalar};

/// Each row is held against each rate, and each group against each budget.
const MAX_RATES: usize = 1000;
const MAX_BUDGETS: usize = 1000;

/// A month's sum of larger prices would lose its cents.
const MAX_AMOUNT: f64 = 1e12;

struct Amount(f64);

impl FromText for Amount {
    fn from_text(text: &str) -> Result<Self, String> {
        match text.parse::<f64>() {
            Ok(amount) if (0.0..=MAX_AMOUNT).contains(&amount) => Ok(Self(amount + 0.0)),
            Ok(_) => Err(format!("`{text}` must be a number that is 0 or more, and at most {MAX_AMOUNT}")),
            Err(_) => Err(format!("`{text}` is not a price; write a bare number, such as 2.5")),
        }
    }
}

/// A budget's amount. Unlike a price, it has no use for three decimals.
struct MonthlyAmount(f64);

impl FromText for MonthlyAmount {
    fn from_text(text: &str) -> Result<Self, String> {
        let Amount(amount) = Amount::from_text(text)?;
        match text.split_once('.') {
            Some((whole, rest)) if rest.len() == 3 && amount < 1000.0 => {
                Err(format!("`{text}` could be {amount} or {whole}{rest}; write one of those"))
            }
            _ => Ok(Self(amount)),
        }
    }
}

impl FromText for Currency {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map_err(|error: InputError| error.to_string())
    }
}

type Where = IndexMap<String, Option<Many<String>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CardSection {
    currency: Option<Scalar<Currency>>,
    rates: Option<Vec<RateSection>>,
    budgets: Option<Vec<BudgetSection>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RateSection {
    r#where: Option<Where>,
    from: Option<String>,
    to: Option<String>,
    price: Scalar<Amount>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BudgetSection {
    r#where: Option<Where>,
    per_month: Option<Scalar<MonthlyAmount>>,
    gpu_hours_per_month: Option<Scalar<MonthlyAmount>>,
}

/// The rate card of a file, or the one that stands in for none.
pub(super) fn read(path: Option<&Path>, zone: &Zone) -> Result<RateCard, FileError> {
    match path {
        Some(path) => parse(path, &files::read_text(path, files::SETTINGS_BYTES)?, zone),
        None => Ok(RateCard::none(zone.clone())),
    }
}

pub(crate) fn parse(path: &Path, text: &str, zone: &Zone) -> Result<RateCard, FileError> {
    let document = Document { path, text };
    let node = document.read()?;
    let Node::Map(map) = &node else {
        return Err(FileError::new(
            path,
            "it must have `rates`, or a line for each model, such as `NVIDIA L4: 0.5`",
        ));
    };
    for stray in node.stray_characters(&Place::default()) {
        tracing::warn!("{}", document.point_at(&stray));
    }
    // No model has a list for its price, so a mistyped `rates` is told as that.
    let is_of_card = |(key, value): (&String, &Node)| {
        ["currency", "rates", "budgets"].contains(&&**key) || matches!(value, Node::List(_))
    };
    let card =
        if map.iter().any(is_of_card) { rate_card(node, document, zone) } else { by_model(node, zone) };
    card.map_err(|problem| document.point_at(&problem))
}

fn by_model(node: Node, zone: &Zone) -> Result<RateCard, Problem> {
    let prices: IndexMap<String, Scalar<Amount>> = node.into_settings()?;
    let prices = Prices::by_model(prices.into_iter().map(|(model, Scalar(Amount(price)))| (model, price)));
    Ok(RateCard { prices: Some(prices), ..RateCard::none(zone.clone()) })
}

fn rate_card(node: Node, document: Document<'_>, zone: &Zone) -> Result<RateCard, Problem> {
    let CardSection { currency, rates, budgets } = node.into_settings()?;
    let [rates_at, budgets_at] = ["rates", "budgets"].map(|key| Place::of(&[key]));
    let budgets = budgets.unwrap_or_default();
    if rates.as_ref().is_some_and(|rates| !(1..=MAX_RATES).contains(&rates.len())) {
        return Err(rates_at
            .problem(format!("give from 1 to {MAX_RATES} rates, or leave it out for the recorded prices")));
    }
    if budgets.len() > MAX_BUDGETS {
        return Err(budgets_at.problem(format!("there may be {MAX_BUDGETS} budgets at most")));
    }
    let rate = |(index, rate): (usize, RateSection)| rate.resolve(&rates_at.index(index), document, zone);
    let budget = |(index, budget): (usize, BudgetSection)| budget.resolve(&budgets_at.index(index), document);
    let rates =
        rates.map(|rates| rates.into_iter().enumerate().map(rate).collect::<Result<_, _>>()).transpose()?;
    Ok(RateCard {
        zone: zone.clone(),
        currency: currency.map(|Scalar(currency)| currency).unwrap_or_default(),
        is_example: false,
        prices: rates.map(Prices::of_rates),
        budgets: budgets.into_iter().enumerate().map(budget).collect::<Result<_, _>>()?,
    })
}

fn filters(section: Option<Where>, place: &Place) -> Result<Vec<Filter>, Problem> {
    let mut filters = Vec::new();
    for (label, patterns) in section.unwrap_or_default() {
        let place = place.key("where").key(&label);
        let patterns = patterns.unwrap_or_default().0;
        if patterns.is_empty() {
            return Err(place
                .problem("give a value, or \"\" for the rows without one; put quotes around `*` and `!`"));
        }
        for pattern in patterns {
            filters.push(Filter::new(&label, &pattern).map_err(|error| place.problem(error))?);
        }
    }
    Ok(filters)
}

impl RateSection {
    fn resolve(self, place: &Place, document: Document<'_>, zone: &Zone) -> Result<Rate, Problem> {
        let millis = |key, text: Option<String>| {
            let time = text
                .map(|text| zone.read(&text))
                .transpose()
                .map_err(|error| place.key(key).problem(error))?;
            Ok(time.map(jiff::Timestamp::as_millisecond))
        };
        let time = millis("from", self.from)?.unwrap_or(i64::MIN)..millis("to", self.to)?.unwrap_or(i64::MAX);
        if time.is_empty() {
            return Err(place
                .key("to")
                .problem("it must be after `from`; the rate ends when the day of `to` begins"));
        }
        let Scalar(Amount(price)) = self.price;
        Ok(Rate::new(document.name_of(place), &filters(self.r#where, place)?, time, price))
    }
}

impl BudgetSection {
    fn resolve(self, place: &Place, document: Document<'_>) -> Result<Budget, Problem> {
        let (per_month, is_in_hours) = match (self.per_month, self.gpu_hours_per_month) {
            (Some(Scalar(MonthlyAmount(amount))), None) => (amount, false),
            (None, Some(Scalar(MonthlyAmount(hours)))) => (hours, true),
            _ => return Err(place.problem("give either `per_month` or `gpu_hours_per_month`")),
        };
        let filters = filters(self.r#where, place)?;
        if filters.iter().any(|filter| filter.label() == STATE) {
            return Err(place.key("where").key(STATE).problem("only held hours count against a budget"));
        }
        Ok(Budget {
            place: document.name_of(place),
            rows: filters.into_iter().collect(),
            per_month,
            is_in_hours,
        })
    }
}
