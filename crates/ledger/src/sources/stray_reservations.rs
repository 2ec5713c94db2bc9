//! Reservation pods of KAI or Run:ai in a namespace that the config does not list.
//!
//! A tenant could pose as one, so such a pod never stands for others. But its card is not billed to it either.

use crate::grant::Evidence;
use crate::node_view::NodeView;
use crate::records::GpuPod;
use crate::schedulers::kai::{FRACTION_KEY, MEMORY_KEY};
use crate::{Doubt, Holder};

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence) {
    let is_user = |pod: &GpuPod| [FRACTION_KEY, MEMORY_KEY].iter().any(|key| pod.records.get(key).is_some());
    let in_groups = view.pods.iter().filter(|pod| !pod.groups.is_empty());
    let (users, others): (Vec<_>, Vec<_>) = in_groups.partition(|pod| is_user(pod));
    let grants_of = |pod: &'_ GpuPod| {
        let holder = Holder::of(&pod.pod, "");
        evidence.grants.iter().filter(move |grant| grant.holder.shares_pod_with(&holder))
    };
    for pod in others {
        let of_group: Vec<_> =
            users.iter().filter(|user| user.groups.iter().any(|group| pod.groups.contains(group))).collect();
        // So a tenant escapes its bill neither with users of its own, nor by naming a group that has its card.
        let are_lost_strangers = of_group
            .iter()
            .all(|user| user.pod.namespace != pod.pod.namespace && grants_of(user).next().is_none());
        if !of_group.is_empty() && are_lost_strangers {
            evidence
                .doubts
                .extend(grants_of(pod).map(|grant| (grant.device.clone(), Doubt::StrayReservation)));
        }
    }
}
