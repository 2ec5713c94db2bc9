//! A bill by the day, in the FinOps Foundation's FOCUS format.
//!
//! It has the columns that version 1.2 requires, and the two by which later versions replace `ProviderName` and
//! `PublisherName`.

use labelgraft_figures::{Bill, Every, Line, State, Zone};
use serde_json::{Map, Value};

use crate::export::{self, rounded};

/// Who provides the GPUs, and who issues the bill. The user's own name for that is not known.
const PLATFORM: &str = "labelgraft";
const UNIT: &str = "GPU-Hours";

/// The CSV, or `None` if there is no charge or a cost is not known, which the format does not allow. Unseen hours are no charge.
pub fn focus(bill: &Bill) -> Option<String> {
    let lines = bill.lines.iter().filter(|line| line.state != State::Unseen);
    let records = lines.map(|line| record(bill, line)).collect::<Option<Vec<_>>>()?;
    let header = Vec::from_iter(records.first()?.iter().map(|&(column, _)| column));
    let fields = records.into_iter().map(|record| record.into_iter().map(|(_, field)| field).collect());
    Some(export::to_csv(header.into_iter(), fields))
}

/// Each column with its field.
fn record(
    bill: &Bill,
    Line { labels, state, period, charge, coverage }: &Line,
) -> Option<Vec<(&'static str, String)>> {
    let card = &bill.terms.card;
    // A reader tells a decimal from a whole number by its point.
    let money = |amount: f64| format!("{amount:.*}", card.currency.decimals().max(2));
    let hours = |hours: f64| format!("{:.6}", rounded(hours));
    let utc = |minute: i64| Zone::UTC.format(minute * 60, "%Y-%m-%dT%H:%M:%SZ");
    let month = Every::Month.around(period.start, &card.zone);
    let [due, cost] = [charge.due(card.currency)?, charge.cost?].map(money);
    let gpu_hours = hours(charge.usage.gpu_hours?);
    let tags = Map::from_iter(labels.iter().map(|(name, value)| (name.to_owned(), Value::from(value))));
    let description = match state {
        State::Held => "GPUs that a known pod held",
        State::Free => "GPUs that no one held",
        _ => "GPUs whose holders cannot be told",
    };
    Some(vec![
        ("BilledCost", due.clone()),
        ("EffectiveCost", due),
        ("ListCost", cost.clone()),
        ("ContractedCost", cost),
        ("BillingCurrency", card.currency.code().to_owned()),
        ("BillingAccountId", PLATFORM.to_owned()),
        ("BillingAccountName", PLATFORM.to_owned()),
        ("BillingPeriodStart", utc(month.start)),
        ("BillingPeriodEnd", utc(month.end)),
        ("ChargePeriodStart", utc(period.start)),
        ("ChargePeriodEnd", utc(period.end)),
        ("ChargeCategory", "Usage".to_owned()),
        ("ChargeClass", String::new()),
        ("ChargeDescription", description.to_owned()),
        ("ChargeFrequency", "Usage-Based".to_owned()),
        ("ConsumedQuantity", gpu_hours.clone()),
        ("ConsumedUnit", UNIT.to_owned()),
        ("PricingQuantity", gpu_hours),
        ("PricingUnit", UNIT.to_owned()),
        ("InvoiceId", String::new()),
        ("InvoiceIssuerName", PLATFORM.to_owned()),
        ("ProviderName", PLATFORM.to_owned()),
        ("PublisherName", PLATFORM.to_owned()),
        ("ServiceProviderName", PLATFORM.to_owned()),
        ("HostProviderName", PLATFORM.to_owned()),
        ("ServiceCategory", "Compute".to_owned()),
        ("ServiceSubcategory", "Containers".to_owned()),
        ("ServiceName", "GPUs".to_owned()),
        // A spreadsheet with another separator would start a cell after a semicolon.
        ("Tags", Value::from(tags).to_string().replace(';', "\\u003b")),
        ("x_State", state.name().to_owned()),
        ("x_Overhead", charge.overhead.map(money).unwrap_or_default()),
        ("x_IdleCost", charge.idle_cost.map(money).unwrap_or_default()),
        ("x_IdleGpuHours", charge.usage.idle_gpu_hours.map(hours).unwrap_or_default()),
        ("x_Coverage", hours(*coverage)),
    ])
}
