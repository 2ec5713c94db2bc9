//! The annotation in which Koordinator records the devices of a whole pod. The pod's owner can write it too,
//! so the limits say how much the pod has, and the record only where.

use crate::Ignored;
use crate::devices::{DeviceKey, Devices};
use crate::grant::{Evidence, Extent, HolderSource};
use crate::ignored::IgnoredCounts;
use crate::node_view::NodeView;
use crate::records::{GpuContainer, GpuPod, Role};
use crate::replicas::{Replicas, TimeSlicing};
use crate::schedulers::KOORDINATOR_KEY;
use crate::schedulers::koordinator::{Given, read};
use crate::vendors::nvidia::WHOLE_CARDS;

const CARDS: &str = "koordinator.sh/gpu.shared";
/// These three are in percent, summed over the cards. The first stands for both of the others.
const CORES_AND_MEMORY: &str = "koordinator.sh/gpu";
const CORES: &str = "koordinator.sh/gpu-core";
const MEMORY: &str = "koordinator.sh/gpu-memory-ratio";

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence, ignored: &mut IgnoredCounts) {
    for pod in view.pods {
        let Some(text) = pod.records.get(KOORDINATOR_KEY) else { continue };
        let record = read(text).ok_or(Ignored::MalformedRecord);
        if let Err(reason) = record.and_then(|given| add_pod(view, pod, &given, evidence)) {
            ignored.count(reason);
        }
    }
}

fn add_pod(
    view: &NodeView<'_>,
    pod: &GpuPod,
    given: &[Given],
    evidence: &mut Evidence,
) -> Result<(), Ignored> {
    if given.is_empty() {
        return Ok(());
    }
    let devices: Vec<DeviceKey> = given
        .iter()
        .map(|given| find(given, &view.devices))
        .collect::<Option<_>>()
        .ok_or(Ignored::UnknownCard)?;
    let asks =
        |container: &&GpuContainer| container.limits.iter().any(|(it, _)| it.starts_with("koordinator.sh/"));
    // An init container has a row only if it is the only one that asks.
    let mut containers: Vec<_> =
        pod.containers.iter().filter(|it| it.role != Role::RunsOnce).filter(asks).collect();
    if containers.is_empty() {
        containers.extend(pod.containers.iter().find(asks));
    }
    if containers.is_empty() {
        // Koordinator gives out no replicas, so on a time-sliced node the record is a tenant's.
        let slicing = TimeSlicing::of(view);
        if devices.iter().any(|device| slicing.replicas(device) != Replicas::One) {
            return Err(Ignored::OverLimit);
        }
        return add_whole_cards(pod, devices, evidence);
    }

    let total = |resource| of_pod(pod, resource);
    let cores = total(CORES).or(total(CORES_AND_MEMORY));
    let memory = total(MEMORY).or(total(CORES_AND_MEMORY));
    let cards = total(CARDS).unwrap_or_else(|| cores.max(memory).unwrap_or(1).div_ceil(100));
    if given.len() as u64 > cards {
        return Err(Ignored::OverLimit);
    }
    let each = |limit: Option<u64>| limit.map(|limit| limit as f64 / cards as f64);
    let percents = given.iter().map(|given| {
        let cores = each(cores).or_else(|| given.percent(CORES));
        let memory = each(memory).or_else(|| given.percent(MEMORY));
        cores.unwrap_or(0.0).max(memory.unwrap_or(0.0)).min(100.0)
    });
    let percents: Vec<f64> = percents.collect();
    if percents.contains(&0.0) {
        return Err(Ignored::EmptyRecord);
    }

    let weights: Vec<f64> = containers.iter().map(|container| weight(container)).collect();
    let all_weights: f64 = weights.iter().sum();
    for (device, percent) in devices.into_iter().zip(percents) {
        for (container, weight) in containers.iter().zip(&weights) {
            let extent = Extent::Percent(percent * weight / all_weights);
            evidence.grant(HolderSource::Scheduler, pod.holder(container), device.clone(), extent);
        }
    }
    Ok(())
}

/// What the scheduler keeps for a pod until it ends: the most that its containers need at any time.
fn of_pod(pod: &GpuPod, resource: &str) -> Option<u64> {
    let mut lasting = 0_u64;
    let mut peak = None;
    for container in &pod.containers {
        let Some(limit) = container.limit(resource) else { continue };
        let held = lasting.saturating_add(limit);
        if container.role != Role::RunsOnce {
            lasting = held;
        }
        peak = peak.max(Some(held));
    }
    peak
}

/// Any pod can ask for whole cards on any cluster. So its record counts only where no other source speaks.
fn add_whole_cards(pod: &GpuPod, devices: Vec<DeviceKey>, evidence: &mut Evidence) -> Result<(), Ignored> {
    let mut holders = Vec::new();
    for container in pod.containers.iter().filter(|container| container.role != Role::RunsOnce) {
        let cards = container.limit(WHOLE_CARDS).unwrap_or(0).min(devices.len() as u64);
        holders.extend((0..cards).map(|_| pod.holder(container)));
    }
    let cards = of_pod(pod, WHOLE_CARDS).unwrap_or(0).min(devices.len() as u64);
    let inits = pod.containers.iter().filter(|container| container.role == Role::RunsOnce);
    if let Some(largest) = inits.max_by_key(|container| container.limit(WHOLE_CARDS)) {
        holders.resize(holders.len().max(cards as usize), pod.holder(largest));
    }
    let Some(first) = holders.first() else { return Err(Ignored::NoGpuLimit) };
    if devices.len() > holders.len() {
        return Err(Ignored::OverLimit);
    }
    if !evidence.grants.iter().any(|grant| grant.holder.shares_pod_with(first)) {
        for (holder, device) in holders.into_iter().zip(devices) {
            evidence.grant(HolderSource::Scheduler, holder, device, Extent::Percent(100.0));
        }
    }
    Ok(())
}

/// How a pod's part is split among its containers.
fn weight(container: &GpuContainer) -> f64 {
    let limits =
        [CORES_AND_MEMORY, CORES, MEMORY].into_iter().filter_map(|resource| container.limit(resource));
    limits.max().unwrap_or(1) as f64
}

fn find(given: &Given, devices: &Devices<'_>) -> Option<DeviceKey> {
    let card = match &*given.id {
        "" => devices.card_of_file(&given.device_file()),
        uuid => devices.card(uuid),
    };
    devices.whole(card?)
}
