//! What a pod, or a job's template of one, asks for.

use std::sync::Arc;

use labelgraft_enrich::{Metadata, Pod, Reads, Text};
use labelgraft_jobs::{ClaimRef, GpuRequest, RequestingPod};

use super::containers;
use super::wire::{ClaimName, Spec, Status};
use crate::kinds::conditions::StatusCondition;
use crate::wire::{Meta, seconds};

/// A tenant chooses how many claims its pod lists. No real pod comes near this.
const MAX_CLAIMS: usize = 64;

/// The GPUs that a pod with these labels and annotations, this spec and this status asks for.
pub(crate) fn request(all: &Metadata, spec: &Spec, status: &Status, reads: &Reads) -> GpuRequest {
    let no_meta = Meta::default();
    let described = containers::describe_pod(&no_meta, all, spec, status, reads);
    let devices = described.requested_devices(&spec.scheduler_name);
    let is_for_parts = !devices.is_empty() && described.asks_for_parts();
    if !reads.claims {
        return GpuRequest { devices, claims: Vec::new(), is_for_parts };
    }
    let claim = |entry: &ClaimName| {
        let made = status.resource_claim_statuses.iter().flatten().find(|made| made.name.0 == entry.name.0);
        let claim = &made.unwrap_or(entry).resource_claim_name;
        ClaimRef {
            claim: reads.cut(claim).into(),
            template: reads.cut(&entry.resource_claim_template_name).into(),
        }
    };
    GpuRequest {
        devices,
        claims: spec.resource_claims.iter().flatten().take(MAX_CLAIMS).map(claim).collect(),
        is_for_parts,
    }
}

/// The record of a pod with this request, which has parts of these cards.
pub(super) fn requesting_pod(
    pod: &Arc<Pod>,
    request: GpuRequest,
    cards: Vec<Text>,
    meta: &Meta,
    status: &Status,
) -> RequestingPod {
    let unscheduled = StatusCondition::failing(&status.conditions, "PodScheduled");
    RequestingPod {
        pod: Arc::clone(pod),
        request,
        cards,
        controller: meta.controller().map(|owner| owner.object_name()),
        created: seconds(&meta.creation_timestamp),
        started: seconds(&status.start_time),
        unscheduled: unscheduled.map(|condition| condition.reason("scheduler")),
    }
}
