//! Moves the cost of free and unknown hours to the held ones.

use std::collections::HashMap;

use super::charge::{Exact, Usage};
use super::{Account, Entry};
use crate::{Currency, Labels, State};

/// The hours that share their overhead.
#[derive(Default)]
struct Pool {
    held: Usage,
    unheld: Usage,
}

impl Pool {
    fn overhead(&self, state: State, cost: Exact) -> Exact {
        match (state, self.held.cost, self.unheld.cost, cost) {
            (State::Unseen, ..) => Exact::Nothing,
            // There is no one to take it, or nothing to take.
            (_, Exact::Nothing | Exact::Known(0.0), ..) | (_, _, Exact::Nothing, _) => Exact::Known(0.0),
            (State::Held, Exact::Known(held), Exact::Known(unheld), Exact::Known(cost)) => {
                Exact::Known(unheld * cost / held)
            }
            (_, Exact::Known(_), Exact::Known(_), Exact::Known(cost)) => Exact::Known(-cost),
            _ => Exact::Unknown,
        }
    }
}

/// Gives each entry its exact overhead, from the entries that agree with it in some labels.
pub(super) fn spread(entries: &mut [Entry<'_>], within: &[String]) {
    let mut pools = HashMap::<Labels, Pool>::new();
    for Entry { cell, usage, .. } in entries.iter() {
        let pool = pools.entry(cell.labels.only(within)).or_default();
        if cell.state == State::Held { &mut pool.held } else { &mut pool.unheld }.add(usage);
    }
    for Entry { cell, usage, .. } in entries {
        usage.overhead = pools[&cell.labels.only(within)].overhead(cell.state, usage.cost);
    }
}

/// Rounds the overhead of the held accounts anew, so that it is just what was taken off the others.
pub(super) fn balance(accounts: &mut [Account<'_>], currency: Currency) {
    if accounts.iter().any(|account| account.charge.usage.overhead == Exact::Unknown) {
        return;
    }
    let (held, unheld): (Vec<_>, Vec<_>) =
        accounts.iter_mut().partition(|account| account.state == State::Held);
    let taken: f64 = unheld.iter().filter_map(|account| account.charge.overhead).sum();
    let weights =
        Vec::from_iter(held.iter().map(|account| account.charge.usage.overhead.known().unwrap_or(0.0)));
    for (account, overhead) in held.into_iter().zip(currency.divide(-taken, &weights)) {
        account.charge.overhead = Some(overhead);
    }
}
