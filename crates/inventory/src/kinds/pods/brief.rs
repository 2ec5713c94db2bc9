//! What is left of a pod's record when its namespace has too much in the cache.

use std::sync::Arc;

use labelgraft_enrich::{Pod, Text, Workload};
use labelgraft_jobs::RequestingPod;

use super::PodRecord;
use crate::wire::MAX_NAME_BYTES;

/// What the ledger keeps of a pod with a few containers on GPUs.
const MAX_GPU_BYTES: usize = 2 << 10;

/// The record without what no real pod has, if it has any of that.
///
/// A pod that is on a node and has not ended stays whole, because it may be on a row of the ledger. The
/// kubelet limits the number of those.
pub(super) fn brief(record: &PodRecord) -> Option<PodRecord> {
    let PodRecord { pod, gpus, requesting } = record;
    if !pod.node.is_empty() && !matches!(&*pod.phase, "Succeeded" | "Failed") {
        return None;
    }
    let Workload { kind, name, role, queue, pod_group } = &pod.workload;
    let has_long_text = [kind, name, role, queue, pod_group, &pod.scheduler].into_iter().any(is_long);
    let has_long_request = requesting.as_ref().is_some_and(|it| it.request != it.request.brief());
    let has_many_gpus = gpus.as_ref().is_some_and(|gpus| gpus.memory() > MAX_GPU_BYTES);
    let has_many_cards = requesting.as_ref().is_some_and(|it| it.memory_of_cards() > MAX_GPU_BYTES);
    if !(has_long_text || has_long_request || has_many_gpus || has_many_cards) {
        return None;
    }

    let short = |text: &Text| if is_long(text) { Text::default() } else { text.clone() };
    let workload = Workload {
        kind: short(kind),
        name: short(name),
        role: short(role),
        queue: short(queue),
        pod_group: short(pod_group),
    };
    let pod = Arc::new(Pod { workload, scheduler: short(&pod.scheduler), ..Pod::clone(pod) });
    let requesting = requesting.as_deref().map(|whole| RequestingPod {
        pod: Arc::clone(&pod),
        request: whole.request.brief(),
        cards: Vec::new(),
        ..whole.clone()
    });
    // The ledger reads nothing of a pod until that has a node, which brings a new record.
    Some(PodRecord { pod, gpus: None, requesting: requesting.map(Arc::new) })
}

fn is_long(text: &Text) -> bool {
    text.len() > MAX_NAME_BYTES
}
