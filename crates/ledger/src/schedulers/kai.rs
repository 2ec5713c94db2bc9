//! The labels and annotations through which a pod asks KAI or Run:ai for a fraction of a card.

use labelgraft_enrich::{Entries, Metadata, Text};

/// The label that names a pod's group. A pod in several has `runai-gpu-group/ID` for each.
const GROUP_KEY: &str = "runai-gpu-group";
/// The annotation in which a reservation pod has its card's UUID.
pub(crate) const CARD_KEY: &str = "run.ai/reserve_for_gpu_index";
pub(crate) const FRACTION_KEY: &str = "gpu-fraction";
/// In MiB.
pub(crate) const MEMORY_KEY: &str = "gpu-memory";
/// On how many cards a pod wants its fraction.
pub(crate) const DEVICES_KEY: &str = "gpu-fraction-num-devices";
pub(crate) const CONTAINER_KEY: &str = "gpu-fraction-container-name";

/// Whether this stands for the resource of a fraction, which is an annotation and no limit.
pub(crate) fn is_fraction(resource: &str) -> bool {
    [FRACTION_KEY, MEMORY_KEY].contains(&resource)
}

pub(crate) fn is_their_scheduler(name: &str) -> bool {
    matches!(name, "kai-scheduler" | "runai-scheduler")
}

/// What a pod's annotations ask for. An amount of memory is no known part of a card until the pod has a
/// node, so it counts as one device.
pub(crate) fn requested_devices(metadata: &Metadata, scheduler: &str) -> Option<(Text, f64)> {
    if !is_their_scheduler(scheduler) && groups(&metadata.labels).next().is_none() {
        return None;
    }
    let number = |key| positive(metadata.annotations.get(key)?);
    let devices = number(DEVICES_KEY).map_or(1.0, |devices| devices.floor().clamp(1.0, 64.0));
    match number(FRACTION_KEY).filter(|&fraction| fraction <= 1.0) {
        Some(fraction) => Some((FRACTION_KEY.into(), fraction * devices)),
        None => number(MEMORY_KEY).map(|_| (MEMORY_KEY.into(), devices)),
    }
}

/// The groups that a pod's labels name.
pub(crate) fn groups(labels: &Entries) -> impl Iterator<Item = &str> {
    let names_group =
        |key: &str| key.strip_prefix(GROUP_KEY).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    labels.iter().filter(move |(key, group)| names_group(key) && !group.is_empty()).map(|(_, group)| group)
}

pub(crate) fn positive(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0)
}
