//! The sources of holders, one to a module. Each adds what it knows of a node to the [`Evidence`], and none
//! weighs its word against another's.

mod claims;
mod device_ids;
mod exporter;
pub(crate) mod kai;
mod koordinator;
mod limits;
mod other_resources;
mod stray_reservations;
mod unnamed_claims;
mod vgpu;
mod vgpu_mig;
mod vgpu_records;

use labelgraft_enrich::{Joiner, Reads};

use crate::grant::Evidence;
use crate::ignored::IgnoredCounts;
use crate::node_view::NodeView;

/// Adds the labels and annotations that the sources read of a node.
pub(crate) fn add_reads(reads: &mut Reads) {
    kai::add_reads(reads);
    vgpu::add_reads(reads);
}

/// What every source says. `joiner` finds the pods that the exporter names.
pub(crate) fn evidence(
    view: &NodeView<'_>,
    reservation_namespaces: &[String],
    joiner: &mut Joiner<'_>,
    ignored: &mut IgnoredCounts,
) -> Evidence {
    let mut evidence = Evidence::default();
    claims::add(view, &mut evidence);
    limits::add(view, &mut evidence);
    device_ids::add(view, &mut evidence);
    exporter::add(view, joiner, &mut evidence);
    unnamed_claims::correct(view, &mut evidence);
    limits::narrow_to_fractions(&mut evidence);
    if view.vendor.is_shared_by_schedulers {
        vgpu::add(view, &mut evidence, ignored);
        koordinator::add(view, &mut evidence, ignored);
        // After those, because it replaces what the others say of reservation pods.
        kai::add(view, reservation_namespaces, &mut evidence, ignored);
        stray_reservations::add(view, &mut evidence);
    }
    other_resources::add(view, &mut evidence);
    evidence
}
