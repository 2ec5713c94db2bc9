//! What a pod, or a job's template of one, asks for.

use std::sync::Arc;

use labelgraft_enrich::{Metadata, Pod, Reads};
use labelgraft_jobs::{ClaimRef, GpuRequest, RequestingPod};

use super::containers;
use super::wire::{ClaimName, Spec, Status};
use crate::kinds::conditions::StatusCondition;
use crate::wire::{Meta, seconds};

/// A tenant chooses how many claims its pod lists. No real pod comes near this.
const MAX_CLAIMS: usize = 64;

/// The GPUs that a pod with these labels and annotations, this spec and this status asks for.
pub(crate) fn request(all: &Metadata, spec: &Spec, status: &Status, reads: &Reads) -> GpuRequest {
    let devices = containers::describe_pod(&Meta::default(), all, spec, status, reads)
        .requested_devices(&spec.scheduler_name);
    if !reads.claims {
        return GpuRequest { devices, claims: Vec::new() };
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
    }
}

/// The record of a pod with this request, unless that is for no GPU.
pub(super) fn requesting_pod(
    pod: &Arc<Pod>,
    request: GpuRequest,
    meta: &Meta,
    status: &Status,
) -> Option<RequestingPod> {
    if request.is_empty() {
        return None;
    }
    let unscheduled = StatusCondition::failing(&status.conditions, "PodScheduled");
    Some(RequestingPod {
        pod: Arc::clone(pod),
        request,
        controller: meta.controller().map(|owner| owner.object_name()),
        created: seconds(&meta.creation_timestamp),
        started: seconds(&status.start_time),
        unscheduled: unscheduled.map(|condition| condition.reason("scheduler")),
    })
}
