//! How much of each budget a period has used.

use super::charge::{Charge, Usage};
use super::{Account, Terms};
use crate::{Budget, Every, State};

/// A budget, and the held hours that count against it. Amounts are in the budget's unit.
#[derive(Clone, Debug)]
pub struct BudgetUse {
    /// The budget.
    pub budget: Budget,
    /// The period's cost with its overhead, or its GPU-hours.
    pub spent: Option<f64>,
    /// Where the period is a month so far, what it will come to at the same pace. Otherwise, a month at that pace.
    pub projected: Option<f64>,
    /// Whether the period is a month, or one so far.
    pub is_of_month: bool,
    /// Whether any row counts against it.
    pub has_rows: bool,
}

/// The charges that count against a budget. An account that does so wholly brings its very cents.
pub(super) fn charges(budget: &Budget, accounts: &[Account<'_>], terms: &Terms) -> Vec<Charge> {
    let mut charges = Vec::new();
    for Account { entries, charge, .. } in accounts.iter().filter(|account| account.state == State::Held) {
        let counted = entries.iter().filter(|entry| budget.rows.keeps(&entry.cell.labels, State::Held));
        match Vec::from_iter(counted.map(|entry| &entry.usage)) {
            none if none.is_empty() => {}
            all if all.len() == entries.len() => charges.push(*charge),
            some => charges.push(Charge::rounded(Usage::sum(some), terms.card.currency)),
        }
    }
    charges
}

impl BudgetUse {
    /// The pace is that of the part of the period that has history.
    pub(super) fn new(budget: &Budget, charges: &[Charge], terms: &Terms, part_with_history: f64) -> Self {
        let Terms { period, card, .. } = terms;
        let total = Charge::sum(charges, card.currency);
        let spent = match budget.is_in_hours {
            _ if charges.is_empty() => (part_with_history > 0.0).then_some(0.0),
            true => total.usage.gpu_hours,
            false => total.due(card.currency),
        };
        let per_minute = crate::ratio(spent, Some(period.minutes() as f64 * part_with_history));
        let projected = spent.zip(per_minute).map(|(spent, per_minute)| match period.as_month(&card.zone) {
            Some(month) => spent + per_minute * (month.end - period.end) as f64,
            None => per_minute * Every::Month.around(period.end - 1, &card.zone).minutes() as f64,
        });
        let projected =
            projected.map(|amount| if budget.is_in_hours { amount } else { card.currency.round(amount) });
        let is_of_month = period.as_month(&card.zone).is_some();
        Self { budget: budget.clone(), spent, projected, is_of_month, has_rows: !charges.is_empty() }
    }

    /// The part of the month's budget that is spent. No other period tells it.
    pub fn part_spent(&self) -> Option<f64> {
        crate::ratio(self.spent, Some(self.budget.per_month)).filter(|_| self.is_of_month)
    }
}
