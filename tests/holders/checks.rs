//! Holds the ledger's answer against the truth. Each check gives the first fault that it finds.

use crate::answer::{Answer, ServedShare};
use crate::case::Case;
use crate::exceptions;
use crate::objects::limits;
use crate::truth::{Grant, Kind, Role, User};

pub(crate) type Check = fn(&Case, &Answer) -> Result<(), String>;

/// What must hold whichever sources are missing.
pub(crate) const ALWAYS: [Check; 7] = [
    only_holders_are_named,
    billed_shares_are_true,
    only_instances_have_profiles,
    nothing_held_is_free,
    no_holder_is_lost,
    only_what_was_granted_is_unplaced,
    shares_sum_to_one,
];

pub(crate) const TOLERANCE: f64 = 1e-6;

/// Even an `unknown` row names nobody but a holder of its card.
fn only_holders_are_named(case: &Case, answer: &Answer) -> Result<(), String> {
    for row in &answer.rows {
        let Some(path) = &row.holder else { continue };
        if holder(case, path).is_none_or(|holder| case.node.share(holder.container, row.card) == 0.0) {
            return Err(format!("a stranger is named: {row:?}"));
        }
    }
    Ok(())
}

/// A row that is not `unknown` has all of the container's grants of that card and profile. It may lack some only
/// if the ledger says that it does, with an `unknown` row or as unplaced.
fn billed_shares_are_true(case: &Case, answer: &Answer) -> Result<(), String> {
    for holder in case.node.holders() {
        let path = holder.path();
        for row in answer.rows_of(&path).filter(|row| !row.is_unknown()) {
            let grants = holder.container.grants.iter().filter(|grant| belongs_on(row, grant));
            let shares =
                Vec::from_iter(grants.map(|grant| case.node.share_of_grant(holder.container, grant)));
            let truth: f64 = shares.iter().sum();
            let admits_rest = answer.is_unplaced(&path)
                || answer.rows_of(&path).any(|other| other.card == row.card && other.is_unknown());
            let is_one_grant = shares.iter().any(|&share| is_near(row.share, share));
            let is_true = is_near(row.share, truth) || (admits_rest && is_one_grant);
            if !is_true && !exceptions::excuses_share(case, holder, row) {
                return Err(format!("a wrong share is billed: {row:?} should be {truth}"));
            }
        }
    }
    Ok(())
}

/// A row with no profile is of the card as a whole.
fn belongs_on(row: &ServedShare, grant: &Grant) -> bool {
    let has_profile =
        grant.device.instance.is_some_and(|it| row.mig_profile.starts_with(&format!("{}g.", it.slices)));
    grant.device.card == row.card && (row.mig_profile.is_empty() || has_profile)
}

/// Each held row under MIG has a profile, and no row of another known sharing has.
fn only_instances_have_profiles(_: &Case, answer: &Answer) -> Result<(), String> {
    let is_wrong = |row: &&ServedShare| match &*row.sharing {
        "unknown" => false,
        "mig" => row.holder.is_some() && row.mig_profile.is_empty(),
        _ => !row.mig_profile.is_empty(),
    };
    answer.rows.iter().find(is_wrong).map_or(Ok(()), |row| Err(format!("a profile is wrong: {row:?}")))
}

/// That goes for the parts of a card, too.
fn nothing_held_is_free(case: &Case, answer: &Answer) -> Result<(), String> {
    for card in 0..case.node.cards {
        let held: f64 = case.node.holders().map(|holder| case.node.share(holder.container, card)).sum();
        let free = sum(answer, card, |row| row.holder.is_none() && !row.is_unknown());
        if held + free > 1.0 + TOLERANCE {
            return Err(format!("what is held is free: {free} of card {card}, though {held} is held"));
        }
    }
    Ok(())
}

fn no_holder_is_lost(case: &Case, answer: &Answer) -> Result<(), String> {
    for path in case.node.holders().map(User::path) {
        if answer.rows_of(&path).next().is_none() && !answer.is_unplaced(&path) {
            return Err(format!("a holder is lost: {path} is on no row and not unplaced"));
        }
    }
    Ok(())
}

/// A container that is on no row is unplaced with all of its limit.
fn only_what_was_granted_is_unplaced(case: &Case, answer: &Answer) -> Result<(), String> {
    for unplaced in &answer.unplaced {
        let Some(holder) = holder(case, &unplaced.holder) else {
            return Err(format!("a stranger is unplaced: {unplaced:?}"));
        };
        // A claim or one of KAI's fractions is no limit.
        let limits = limits(&case.node, holder.pod, holder.container);
        let Some((resource, limit)) = limits.first() else { continue };
        let has_row = answer.rows_of(&unplaced.holder).next().is_some();
        let is_right =
            if has_row { unplaced.amount < *limit as f64 } else { unplaced.amount == *limit as f64 };
        if unplaced.resource != *resource || !is_right {
            return Err(format!("a wrong amount is unplaced: {unplaced:?} has {limit} of {resource}"));
        }
    }
    Ok(())
}

fn shares_sum_to_one(case: &Case, answer: &Answer) -> Result<(), String> {
    for card in 0..case.node.cards {
        let total = sum(answer, card, |_| true);
        if !is_near(total, 1.0) {
            return Err(format!("a card is not whole: the shares of card {card} sum to {total}"));
        }
    }
    Ok(())
}

/// Nothing is in doubt, and each holder has its true share of each card. Where the ledger does not know the way
/// of sharing, each holder is unplaced instead.
pub(crate) fn is_exact(case: &Case, answer: &Answer) -> Result<(), String> {
    if case.node.kind == Kind::Aliyun {
        let placed = case.node.holders().map(User::path).find(|path| !answer.is_unplaced(path));
        return placed.map_or(Ok(()), |path| Err(format!("a guess is made: {path} is not unplaced")));
    }
    // AMD's exporter is the only source of cards, and it may name an admin claim's pod in the holder's place.
    if case.node.kind.is_amd() && case.node.pods.iter().any(|pod| pod.role == Role::Monitor) {
        let holders = case.node.holders().map(User::path);
        let mut placed = holders.filter(|path| !answer.is_unplaced(path));
        let doubted = placed.find(|path| answer.rows_of(path).any(ServedShare::is_unknown));
        return doubted.map_or(Ok(()), |path| Err(format!("there is needless doubt of {path}")));
    }
    // Nothing names the devices that the kubelet keeps for an init container.
    if case.node.kind.is_of_kubelet() && case.node.holders().any(User::is_init) {
        let wrong = case.node.holders().find(|holder| holder.is_init() != answer.is_unplaced(&holder.path()));
        return wrong
            .map_or(Ok(()), |it| Err(format!("not just the init containers are unplaced: {}", it.path())));
    }
    if answer.rows.iter().any(ServedShare::is_unknown) || !answer.unplaced.is_empty() {
        return Err("there is needless doubt: every source is there".into());
    }
    for holder in case.node.holders() {
        let path = holder.path();
        for card in 0..case.node.cards {
            let truth = case.node.share(holder.container, card);
            let shown = sum(answer, card, |row| row.holder.as_ref() == Some(&path));
            if !is_near(shown, truth) {
                return Err(format!("a share is not exact: {path} has {truth} of card {card}, not {shown}"));
            }
        }
    }
    Ok(())
}

fn holder<'a>(case: &'a Case, path: &str) -> Option<User<'a>> {
    case.node.holders().find(|holder| holder.path() == path)
}

fn sum(answer: &Answer, card: usize, counts: impl Fn(&ServedShare) -> bool) -> f64 {
    answer.rows.iter().filter(|row| row.card == card && counts(row)).map(|row| row.share).sum()
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() < TOLERANCE
}
