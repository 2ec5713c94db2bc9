//! The cases in which a share cannot be told from the evidence, and nothing hints at that. The ledger still
//! names the right holders.

use crate::answer::ServedShare;
use crate::case::Case;
use crate::checks::TOLERANCE;
use crate::truth::{Grant, Kind, Part, User};

/// Whether the ledger could not have known that this row's share is wrong.
pub(crate) fn excuses_share(case: &Case, holder: User<'_>, row: &ServedShare) -> bool {
    let grants = holder.container.grants.iter().filter(|grant| grant.device.card == row.card);
    let grants: Vec<&Grant> = grants.collect();
    let most: f64 = grants.iter().map(|grant| grant.device.size()).sum();
    let is_unseen = |grant: &&Grant| is_unseen_capacity(case, grant) || is_unseen_partition(case, grant);
    row.share <= most + TOLERANCE && grants.iter().any(is_unseen)
}

/// The exporter leaves out one of a claim's partitions, and claims are not read. That partition is unknown, but
/// nothing says that its holder lacks one.
fn is_unseen_partition(case: &Case, grant: &Grant) -> bool {
    case.node.kind == Kind::AmdDra
        && !case.sources.watches_claims
        && !case.sources.lists_all_partitions
        && grant.device.instance.is_some_and(|instance| instance.id > 0)
}

/// One claim consumes a part of a device, and claims are not read. The exporter's labels are just those of a
/// claim on all of it, and it is given all.
fn is_unseen_capacity(case: &Case, grant: &Grant) -> bool {
    let is_on_device = |user: &User<'_>| user.container.grants.iter().any(|it| it.device == grant.device);
    let claims: Vec<_> = case.node.holders().filter(is_on_device).map(|user| &user.container.claim).collect();
    case.node.kind.is_dra()
        && matches!(grant.part, Part::Percent(_))
        && !case.sources.watches_claims
        && claims.iter().all(|claim| *claim == claims[0])
}
