//! Describes a pod and its containers to the GPU ledger.

use labelgraft_enrich::{Metadata, Reads};
use labelgraft_ledger::{ClaimUse, ContainerSpec, PodSpec, Role};

use super::wire::{Container, ContainerStatus, Spec, Status};
use crate::kinds::conditions::StatusCondition;
use crate::quantity::amounts;
use crate::wire::{MAX_NAME_BYTES, Many, Meta, seconds};

/// `all` has all the labels and annotations, which `meta` no longer has.
pub(super) fn describe_pod<'a>(
    meta: &'a Meta,
    all: &'a Metadata,
    spec: &'a Spec,
    status: &'a Status,
    reads: &'a Reads,
) -> PodSpec<'a> {
    let describe = |container: &'a Container, role, statuses: &'a Many<ContainerStatus>| {
        let listed = statuses.iter().flatten().find(|listed| listed.name.0 == container.name.0);
        let running = listed.and_then(|listed| listed.state.as_ref()?.running.as_ref());
        let is_presumed_running = listed.is_none() && role == Role::Regular && status.phase.0 == "Running";
        let limits = container.resources.iter().flat_map(|resources| amounts(&resources.limits));
        ContainerSpec {
            name: &container.name,
            role,
            is_running: running.is_some() || is_presumed_running,
            is_privileged: container.security_context.as_ref().is_some_and(|it| it.privileged == Some(true)),
            limits: limits.collect(),
            visible_devices: container.visible_devices.as_deref(),
            device_ids: listed.into_iter().flat_map(device_ids).collect(),
            claims: claim_uses(container, spec, status).take(ContainerSpec::MAX_CLAIMS).collect(),
        }
    };
    let mut containers = Vec::new();
    for container in spec.init_containers.iter().flatten() {
        let role = if container.restart_policy.0 == "Always" { Role::Sidecar } else { Role::RunsOnce };
        containers.push(describe(container, role, &status.init_container_statuses));
    }
    for container in spec.containers.iter().flatten() {
        containers.push(describe(container, Role::Regular, &status.container_statuses));
    }
    for container in spec.ephemeral_containers.iter().flatten() {
        containers.push(describe(container, Role::RunsOnce, &status.ephemeral_container_statuses));
    }
    PodSpec {
        metadata: all,
        controller_kind: meta.controller().map_or("", |owner| &owner.kind),
        containers,
        claims: claim_names(spec, status).collect(),
        admitted: admitted(meta, status),
        is_initialising: is_initialising(spec, status),
        gpu_resources: reads.gpu_resources(),
    }
}

/// When the kubelet took a pod on. Until it has, the nearest time before that stands in.
fn admitted(meta: &Meta, status: &Status) -> Option<i64> {
    let scheduled = || StatusCondition::holding(&status.conditions, "PodScheduled")?.changed();
    seconds(&status.start_time).or_else(scheduled).or_else(|| seconds(&meta.creation_timestamp))
}

fn is_initialising(spec: &Spec, status: &Status) -> bool {
    let has_succeeded = |container: &Container| {
        let listed = status.init_container_statuses.iter().flatten().find(|it| it.name.0 == container.name.0);
        let ended = listed.and_then(|listed| listed.state.as_ref()?.terminated.as_ref());
        ended.is_some_and(|ended| ended.exit_code == Some(0))
    };
    let mut inits = spec.init_containers.iter().flatten().filter(|it| it.restart_policy.0 != "Always");
    status.phase.0 != "Running" && !inits.all(has_succeeded)
}

/// The names of a pod's ResourceClaims: its own, those made from templates, and that made for its limits.
pub(super) fn claim_names<'a>(spec: &'a Spec, status: &'a Status) -> impl Iterator<Item = &'a str> {
    let named = spec.resource_claims.iter().flatten().chain(status.resource_claim_statuses.iter().flatten());
    let for_limits = status.extended_resource_claim_status.iter().map(|claim| &*claim.resource_claim_name);
    let names = named.map(|claim| &*claim.resource_claim_name).chain(for_limits);
    names.filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()))
}

/// Each id that the kubelet lists, after the name of its resource.
fn device_ids(status: &ContainerStatus) -> impl Iterator<Item = (&str, &str)> {
    // The devices of a claim are listed here too, under `claim:NAME`, in a form that is the driver's own.
    let resources =
        status.allocated_resources_status.iter().flatten().filter(|it| !it.name.starts_with("claim:"));
    resources.flat_map(|it| it.resources.iter().flatten().map(|device| (&*it.name, &*device.id)))
}

/// A container names an entry of the pod's list of claims, and that entry or the status names the claim.
fn claim_uses<'a>(
    container: &'a Container,
    spec: &'a Spec,
    status: &'a Status,
) -> impl Iterator<Item = ClaimUse> {
    let entries =
        || spec.resource_claims.iter().flatten().chain(status.resource_claim_statuses.iter().flatten());
    let used = container.resources.iter().flat_map(|resources| &resources.claims).flatten();
    let own = used.filter_map(move |used| {
        let entry =
            entries().find(|entry| entry.name.0 == used.name.0 && !entry.resource_claim_name.is_empty())?;
        Some(ClaimUse {
            claim: entry.resource_claim_name.0.clone(),
            request: used.request.0.clone(),
            is_for_limit: false,
        })
    });
    let for_limits = status.extended_resource_claim_status.iter().flat_map(|claim| {
        let mappings =
            claim.request_mappings.iter().flatten().filter(|it| it.container_name.0 == container.name.0);
        mappings.map(|mapping| ClaimUse {
            claim: claim.resource_claim_name.0.clone(),
            request: mapping.request_name.0.clone(),
            is_for_limit: true,
        })
    });
    own.chain(for_limits)
}
