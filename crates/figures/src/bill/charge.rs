//! What some hours come to, exactly and in money that can be paid.

use crate::{Currency, Figures, State};

/// An amount of money before it is rounded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Exact {
    /// There is nothing that could have one.
    #[default]
    Nothing,
    Known(f64),
    /// So is any sum with it.
    Unknown,
}

impl Exact {
    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            (Self::Known(a), Self::Known(b)) => Self::Known(a + b),
            _ => Self::Unknown,
        }
    }

    pub(super) fn known(self) -> Option<f64> {
        if let Self::Known(amount) = self { Some(amount) } else { None }
    }
}

/// The sums of some hours. One with no input is `None`.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "they are the columns of a report")]
pub struct Usage {
    pub gpu_hours: Option<f64>,
    pub busy_gpu_hours: Option<f64>,
    pub idle_gpu_hours: Option<f64>,
    pub kwh: Option<f64>,
    pub(super) cost: Exact,
    pub(super) idle_cost: Exact,
    pub(super) overhead: Exact,
}

impl Usage {
    pub(super) fn of(figures: &Figures, state: State) -> Self {
        let cost_of = |hours: Option<f64>, cost: Option<f64>| match (hours, cost) {
            (_, Some(cost)) => Exact::Known(cost),
            (Some(_), None) if state != State::Unseen => Exact::Unknown,
            _ => Exact::Nothing,
        };
        Self {
            gpu_hours: figures.gpus(),
            busy_gpu_hours: figures.busy(),
            idle_gpu_hours: figures.idle_gpus(),
            kwh: figures.kwh(),
            cost: cost_of(figures.gpus(), figures.cost()),
            idle_cost: cost_of(figures.idle_gpus(), figures.idle_cost()),
            overhead: Exact::Nothing,
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        let plus = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(|a, b| a + b);
        *self = Self {
            gpu_hours: plus(self.gpu_hours, other.gpu_hours),
            busy_gpu_hours: plus(self.busy_gpu_hours, other.busy_gpu_hours),
            idle_gpu_hours: plus(self.idle_gpu_hours, other.idle_gpu_hours),
            kwh: plus(self.kwh, other.kwh),
            cost: self.cost.plus(other.cost),
            idle_cost: self.idle_cost.plus(other.idle_cost),
            overhead: self.overhead.plus(other.overhead),
        };
    }

    pub(super) fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        parts.into_iter().for_each(|part| sum.add(part));
        sum
    }

    fn amounts(&self) -> [Exact; 3] {
        [self.cost, self.idle_cost, self.overhead]
    }
}

/// Some hours, with their amounts rounded to the currency's smallest unit. One that is not known is `None`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Charge {
    /// The hours.
    pub usage: Usage,
    /// The hours times their rates.
    pub cost: Option<f64>,
    /// The part of the cost that is of idle hours.
    pub idle_cost: Option<f64>,
    /// What spreading has put on it, or has taken off.
    pub overhead: Option<f64>,
}

impl Charge {
    fn new(usage: Usage, [cost, idle_cost, overhead]: [Option<f64>; 3]) -> Self {
        Self { usage, cost, idle_cost, overhead }
    }

    fn amounts(&self) -> [Option<f64>; 3] {
        [self.cost, self.idle_cost, self.overhead]
    }

    pub(super) fn rounded(usage: Usage, currency: Currency) -> Self {
        Self::new(usage, usage.amounts().map(|amount| Some(currency.round(amount.known()?))))
    }

    /// The sum of the rounded amounts, and not the rounded sum.
    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>, currency: Currency) -> Self {
        let parts = Vec::from_iter(parts);
        let usage = Usage::sum(parts.iter().map(|part| &part.usage));
        let sum = |which: usize| {
            usage.amounts()[which].known()?;
            Some(currency.round(parts.iter().filter_map(|part| part.amounts()[which]).sum()))
        };
        Self::new(usage, std::array::from_fn(sum))
    }

    /// The charges of its parts, which add up to it.
    pub(super) fn divide(&self, parts: &[Usage], currency: Currency) -> Vec<Self> {
        let divided = [0, 1, 2].map(|which| {
            let weights =
                Vec::from_iter(parts.iter().map(|part| part.amounts()[which].known().unwrap_or(0.0)));
            match self.amounts()[which] {
                Some(amount) => currency.divide(amount, &weights),
                None => weights.into_iter().map(|exact| currency.round(exact)).collect(),
            }
        });
        let charge = |(index, part): (usize, &Usage)| {
            Self::new(
                *part,
                std::array::from_fn(|which| part.amounts()[which].known().map(|_| divided[which][index])),
            )
        };
        parts.iter().enumerate().map(charge).collect()
    }

    /// What is to be paid: the cost and the overhead.
    pub fn due(&self, currency: Currency) -> Option<f64> {
        let overhead = if self.usage.overhead == Exact::Nothing { 0.0 } else { self.overhead? };
        Some(currency.round(self.cost? + overhead))
    }
}
