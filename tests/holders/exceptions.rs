//! The two cases in which a share cannot be told from the evidence, and nothing hints at that. In both the
//! ledger names the right holders, and gives them more of their device than they have.

use crate::answer::{Answer, ServedShare};
use crate::case::Case;
use crate::checks::TOLERANCE;
use crate::sources::Naming;
use crate::truth::{Grant, Part, User};

/// Whether the ledger could not have known that this row's share is wrong.
pub(crate) fn excuses_share(case: &Case, answer: &Answer, holder: User<'_>, row: &ServedShare) -> bool {
    let grants = holder.container.grants.iter().filter(|grant| grant.device.card == row.card);
    let grants: Vec<&Grant> = grants.collect();
    let is_unseen =
        |grant: &&Grant| is_unseen_slicing(case, answer, holder, grant) || is_unseen_capacity(case, grant);
    let most: f64 = grants.iter().map(|grant| grant.device.size()).sum();
    row.share <= most + TOLERANCE && grants.iter().any(is_unseen)
}

/// A container is alone on a time-sliced device, and no label, id or `vgpu` says that the device is sliced.
/// Only the node's capacity is left, which looks the same when cards have left the bus. So the ledger goes by
/// it only while some container of that resource is unplaced.
fn is_unseen_slicing(case: &Case, answer: &Answer, holder: User<'_>, grant: &Grant) -> bool {
    let Case { node, sources, .. } = case;
    let has_usable_ids = sources.has_device_ids
        && (grant.device.instance.is_none() || sources.has_mig_uuids || node.kind.is_gke());
    let is_on_device = |user: &User<'_>| user.container.grants.iter().any(|it| it.device == grant.device);
    let resource = node.resource(grant.device);
    node.replicas > 1
        && !sources.has_node_labels
        && !has_usable_ids
        && sources.naming == Naming::OneSharer
        && node.holders().filter(is_on_device).all(|user| user.path() == holder.path())
        && answer.unplaced.iter().all(|unplaced| unplaced.resource != resource)
}

/// One claim consumes a part of a device, and claims are not read. The exporter's labels are just those of a
/// claim on all of it.
fn is_unseen_capacity(case: &Case, grant: &Grant) -> bool {
    let is_on_device = |user: &User<'_>| user.container.grants.iter().any(|it| it.device == grant.device);
    let claims: Vec<_> = case.node.holders().filter(is_on_device).map(|user| &user.container.claim).collect();
    case.node.kind.is_dra()
        && matches!(grant.part, Part::Percent(_))
        && !case.sources.watches_claims
        && claims.iter().all(|claim| *claim == claims[0])
}
