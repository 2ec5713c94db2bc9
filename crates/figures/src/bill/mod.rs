//! A bill: the hours of a period in lines whose money adds up.
//!
//! Money is rounded once, for each group and state over the whole period. Days, rates and jobs then divide that
//! amount, so however a bill is cut, its parts come to the same.

mod budgets;
mod charge;
mod spread;
mod statement;

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;

pub use self::budgets::BudgetUse;
use self::charge::Exact;
pub use self::charge::{Charge, Usage};
use self::statement::Details;
pub use self::statement::{JobLine, RateLine, Statement};
use crate::rates::RateUse;
use crate::{Budget, Caveat, Coverage, Digest, Every, Hours, Labels, Period, RateCard, Selection, State};

/// What a bill is of, and how it is cut.
#[derive(Clone, Debug)]
pub struct Terms {
    /// Its rows, and the labels that it is grouped by.
    pub selection: Selection,
    /// Its time.
    pub period: Period,
    /// With this, it has a line for each. Each month is then billed by itself.
    pub every: Option<Every>,
    /// With this, overhead is spread among the rows that agree in these labels.
    pub spread_within: Option<Vec<String>>,
    /// Its prices, currency and zone.
    pub card: Arc<RateCard>,
    /// The budgets whose use is wanted.
    pub budgets: Vec<Budget>,
    /// Whether [`Bill::statements`] are wanted.
    pub wants_statements: bool,
}

impl Terms {
    /// The terms of the bill that statements are compared with.
    pub fn for_comparison(&self, period: Period) -> Self {
        Self { period, every: None, budgets: Vec::new(), wants_statements: false, ..self.clone() }
    }
}

/// The hours of one group in one state, over the period or one part of it.
#[derive(Clone, Debug)]
pub struct Line {
    /// The labels that the bill is grouped by.
    pub labels: Labels,
    /// The state of its GPUs.
    pub state: State,
    /// Its time.
    pub period: Period,
    /// What it comes to.
    pub charge: Charge,
    /// The coverage of its time.
    pub coverage: f64,
}

/// What a period came to.
#[derive(Debug)]
pub struct Bill {
    /// What it is of.
    pub terms: Terms,
    /// By time and state, and then with the most hours first.
    pub lines: Vec<Line>,
    /// The use of each budget, whatever the filters.
    pub budgets: Vec<BudgetUse>,
    /// How much of the GPU-hours it has.
    pub coverage: Coverage,
    /// The same for the hours that overhead is worked out from, if it is spread.
    pub coverage_of_overhead: Option<Coverage>,
    /// What it leaves out.
    pub caveats: Vec<Caveat>,
    /// Whether any price was given or recorded.
    pub has_prices: bool,
    details: Details,
}

impl Bill {
    /// The sum of its lines, but for the unseen ones.
    pub fn total(&self) -> Charge {
        let fleet = self.lines.iter().filter(|line| line.state != State::Unseen);
        Charge::sum(fleet.map(|line| &line.charge), self.terms.card.currency)
    }
}

/// Hours that no part of the work needs to tell apart, but by their days.
#[derive(PartialEq, Eq, Hash)]
struct Cell {
    labels: Labels,
    state: State,
    /// Whether they pass the filters. The others count for overhead and budgets.
    is_chosen: bool,
}

/// A cell's hours on the day that has some minute.
struct Entry<'a> {
    cell: &'a Cell,
    day: i64,
    usage: Usage,
}

/// The entries whose money is rounded together.
struct Account<'a> {
    labels: Labels,
    state: State,
    is_chosen: bool,
    entries: Vec<Entry<'a>>,
    charge: Charge,
}

/// A [`Bill`] in the making.
pub struct Billing<'a> {
    terms: &'a Terms,
    hours: Hours<'a>,
    cell_labels: Vec<&'a str>,
    cells: IndexMap<Cell, Vec<(i64, Usage)>>,
    rate_uses: Vec<RateUse>,
    details: Details,
}

impl<'a> Billing<'a> {
    /// Begins with no hours.
    pub fn new(terms: &'a Terms) -> Self {
        let own = terms.selection.by().iter().chain(terms.spread_within.iter().flatten()).map(String::as_str);
        let mut cell_labels =
            Vec::from_iter(own.chain(terms.budgets.iter().flat_map(|it| it.rows.filtered_labels())));
        cell_labels.sort_unstable();
        cell_labels.dedup();
        Self {
            terms,
            hours: Hours::new(&terms.selection, terms.period)
                .without_groups(terms.spread_within.iter().flatten()),
            cell_labels,
            cells: IndexMap::new(),
            rate_uses: Vec::new(),
            details: Details::default(),
        }
    }

    /// The time that it is of.
    pub fn period(&self) -> Period {
        self.terms.period
    }

    /// Whether the cards around the period must be added too, or its proxies and nodes have told enough.
    pub fn needs_cards_around(&self) -> bool {
        self.hours.needs_cards_around()
    }

    /// Adds a digest's steps that lie wholly in the period. No other digest may have added them.
    pub fn add(&mut self, digest: &Digest) {
        self.hours.add(digest);
        let Terms { selection, period, spread_within, budgets, wants_statements, .. } = self.terms;
        let steps = digest.steps.within(*period);
        if steps.is_empty() {
            return;
        }
        self.rate_uses.resize(self.rate_uses.len().max(digest.rate_uses.len()), RateUse::default());
        self.rate_uses.iter_mut().zip(&digest.rate_uses).for_each(|(own, new)| own.add(*new));

        let detail_labels = if *wants_statements { statement::LABELS } else { &[] };
        for record in
            digest.records(&[&self.cell_labels, &selection.filtered_labels(), detail_labels].concat())
        {
            let is_chosen = record.is_own && selection.keeps(&record.labels, record.state);
            let counts = is_chosen || spread_within.is_some() || !budgets.is_empty();
            if !counts || record.slices_in(digest.steps, &steps).next().is_none() {
                continue;
            }
            let is_counted = record.state != State::Unseen
                || labelgraft_ledger::is_in_devices(record.labels.get("resource"));
            let usage = if is_counted {
                Usage::of(&record.figures_in(digest.steps, &steps), record.state)
            } else {
                Usage::default()
            };
            let cell = Cell { labels: record.labels.only(&self.cell_labels), state: record.state, is_chosen };
            let days = self.cells.entry(cell).or_insert_with(|| Vec::with_capacity(1));
            // A digest's first day may have begun before the period.
            let day =
                if self.terms.every.is_some() { record.tariff.day.max(period.start) } else { period.start };
            match days.iter_mut().rfind(|(known, _)| *known == day) {
                Some((_, sum)) => sum.add(&usage),
                None => days.push((day, usage)),
            }
            if *wants_statements && is_chosen && record.state == State::Held {
                self.details.add(&record, &usage, digest, self.terms);
            }
        }
    }

    /// The result, once every digest has been added.
    pub fn finish(self) -> Bill {
        let Terms { selection, period, every, spread_within, card, .. } = self.terms;
        let cut =
            |every: Option<Every>| every.map_or_else(|| vec![*period], |it| it.within(*period, &card.zone));
        let mut lines = Vec::new();
        let mut against_budgets = vec![Vec::new(); self.terms.budgets.len()];
        let covered = |part: Period| (part, self.hours.coverage(part, selection).ratio());
        let parts = Vec::from_iter(cut(*every).into_iter().map(covered));
        for billed in cut(every.filter(|&every| every == Every::Month)) {
            let accounts = self.accounts(billed);
            for (budget, charges) in self.terms.budgets.iter().zip(&mut against_budgets) {
                charges.extend(budgets::charges(budget, &accounts, self.terms));
            }
            for account in accounts.into_iter().filter(|account| account.is_chosen) {
                lines.extend(account.into_lines(&parts, self.terms));
            }
        }
        sort(&mut lines, selection.by());

        let coverage_of_overhead =
            spread_within.as_ref().map(|within| self.hours.coverage(*period, &selection.only(within)));
        let history = self.hours.finish();
        let with_history = history.coverage.part_with_history();
        let budgets = self.terms.budgets.iter().zip(against_budgets);
        let budgets =
            budgets.map(|(budget, charges)| BudgetUse::new(budget, &charges, self.terms, with_history));
        let mut bill = Bill {
            terms: self.terms.clone(),
            lines,
            budgets: budgets.collect(),
            coverage: history.coverage,
            coverage_of_overhead,
            caveats: history.breakdown.caveats,
            has_prices: history.has_prices,
            details: self.details,
        };
        bill.caveats.extend(warnings(&bill, &self.rate_uses));
        bill
    }

    /// The accounts of a time that is billed by itself, in an order that does not depend on the filters.
    fn accounts(&self, billed: Period) -> Vec<Account<'_>> {
        let Terms { selection, spread_within, card, .. } = self.terms;
        let mut entries = Vec::new();
        for (cell, days) in &self.cells {
            let days = days.iter().filter(|(day, _)| (billed.start..billed.end).contains(day));
            entries.extend(days.map(|&(day, usage)| Entry { cell, day, usage }));
        }
        if let Some(within) = spread_within {
            spread::spread(&mut entries, within);
        }
        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            let Cell { labels, state, is_chosen } = entry.cell;
            let key = (labels.only(selection.by()), *state, *is_chosen);
            grouped.entry(key).or_insert_with(|| Vec::with_capacity(1)).push(entry);
        }
        let mut accounts =
            Vec::from_iter(grouped.into_iter().map(|((labels, state, is_chosen), entries)| {
                let charge =
                    Charge::rounded(Usage::sum(entries.iter().map(|entry| &entry.usage)), card.currency);
                Account { labels, state, is_chosen, entries, charge }
            }));
        if spread_within.is_some() {
            spread::balance(&mut accounts, card.currency);
        }
        accounts
    }
}

impl Account<'_> {
    /// A line for each of the period's `parts` in which it has hours. Each part comes with its coverage.
    fn into_lines(self, parts: &[(Period, f64)], terms: &Terms) -> Vec<Line> {
        let mut by_part = BTreeMap::<usize, Usage>::new();
        for Entry { day, usage, .. } in &self.entries {
            by_part.entry(parts.partition_point(|(part, _)| part.end <= *day)).or_default().add(usage);
        }
        let charges = self.charge.divide(&Vec::from_iter(by_part.values().copied()), terms.card.currency);
        let line = |(index, charge): (usize, Charge)| {
            let (period, coverage) = parts[index];
            Line { labels: self.labels.clone(), state: self.state, period, charge, coverage }
        };
        by_part.into_keys().zip(charges).map(line).collect()
    }
}

fn sort(lines: &mut [Line], by: &[String]) {
    // In millionths, so that the noise of a sum decides no order.
    let hours = |line: &Line| (line.charge.usage.gpu_hours.unwrap_or(0.0) * 1e6).round() as i64;
    lines.sort_unstable_by(|a, b| {
        let [names_of_a, names_of_b] = [a, b].map(|line| by.iter().map(|label| line.labels.get(label)));
        (a.period, a.state, hours(b))
            .cmp(&(b.period, b.state, hours(a)))
            .then_with(|| names_of_a.cmp(names_of_b))
    });
}

fn warnings(bill: &Bill, rate_uses: &[RateUse]) -> Vec<Caveat> {
    let Terms { card, period, .. } = &bill.terms;
    let mut warnings =
        card.prices.as_ref().map(|it| it.warnings(rate_uses, *period, &bill.caveats)).unwrap_or_default();
    for BudgetUse { budget, .. } in bill.budgets.iter().filter(|it| !it.has_rows) {
        warnings.push(Caveat::OfPriceFile(format!(
            "the budget at {} fits no held row of the period",
            budget.place
        )));
    }
    if bill.lines.iter().any(|line| line.charge.usage.overhead == Exact::Unknown) {
        warnings.push(Caveat::NoOverhead);
    }
    warnings
}
