//! Reservation pods of KAI or Run:ai in a namespace that the config does not list.
//!
//! A tenant could pose as one, so such a pod never stands for others. But its card is not billed to it either.

use crate::Doubt;
use crate::grant::{Evidence, HolderSource};
use crate::node_view::NodeView;
use crate::records::GpuPod;
use crate::schedulers::kai::{FRACTION_KEY, MEMORY_KEY};

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence) {
    let is_user = |pod: &GpuPod| [FRACTION_KEY, MEMORY_KEY].iter().any(|key| pod.records.get(key).is_some());
    let in_groups = view.pods.iter().filter(|pod| !pod.groups.is_empty());
    let (users, others): (Vec<_>, Vec<_>) = in_groups.partition(|pod| is_user(pod));
    for pod in others {
        // A tenant of one namespace cannot escape its bill in this way.
        let mut elsewhere = users.iter().filter(|user| user.pod.namespace != pod.pod.namespace);
        if !elsewhere.any(|user| user.groups.iter().any(|group| pod.groups.contains(group))) {
            continue;
        }
        let own = evidence
            .grants
            .iter()
            .filter(|grant| grant.holder.namespace == pod.pod.namespace && grant.holder.pod == pod.pod.name);
        let from_kubelet = own.filter(|grant| grant.source != HolderSource::Scheduler);
        evidence.doubts.extend(from_kubelet.map(|grant| (grant.device.clone(), Doubt::StrayReservation)));
    }
}
