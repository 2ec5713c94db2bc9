//! Decides which of the sources' grants count. For each container the best source that speaks does.

use std::collections::BTreeMap;

use labelgraft_enrich::Text;

use crate::grant::{Demand, Evidence, Extent, Grant, HolderSource};
use crate::ignored::IgnoredCounts;
use crate::{Holder, Ignored};

/// Things by the namespace and name of their pod. One exporter may name thousands.
pub(crate) struct ByPod<'a, T>(BTreeMap<(&'a Text, &'a Text), Vec<&'a T>>);

impl<'a, T> ByPod<'a, T> {
    pub(crate) fn new(all: impl IntoIterator<Item = &'a T>, holder: fn(&T) -> &Holder) -> Self {
        let mut by_pod = BTreeMap::<_, Vec<_>>::new();
        for item in all {
            by_pod.entry((&holder(item).namespace, &holder(item).pod)).or_default().push(item);
        }
        Self(by_pod)
    }

    pub(crate) fn of(&self, holder: &'a Holder) -> &[&'a T] {
        self.0.get(&(&holder.namespace, &holder.pod)).map_or(&[], Vec::as_slice)
    }
}

/// The grants that count, in order of their devices and then their holders.
pub(crate) fn weigh<'a>(evidence: &'a Evidence, ignored: &mut IgnoredCounts) -> Vec<&'a Grant> {
    let (records, others): (Vec<&Grant>, Vec<&Grant>) =
        evidence.grants.iter().partition(|grant| grant.source == HolderSource::Scheduler);
    let demands = ByPod::new(&evidence.demands, |demand| &demand.holder);
    let mut others = best_for_each_container(others, &demands);
    drop_displaced_names(&mut others);

    // A record that a tenant can write never displaces a pod that has its card by better evidence.
    let recorded = ByPod::new(records.iter().copied(), |grant| &grant.holder);
    let mut counted = Vec::new();
    for &record in &records {
        let is_displacing = |other: &&Grant| {
            let has_own_record =
                recorded.of(&other.holder).iter().any(|own| own.device.card == other.device.card);
            if other.is_for(&record.holder) {
                // Nor does it move its own container, or make a device that the kubelet lists smaller.
                return other.source == HolderSource::DeviceIds || !has_own_record;
            }
            overlap(record, other) && !has_own_record
        };
        if others.iter().any(is_displacing) {
            ignored.count(Ignored::HeldByOther);
        } else {
            counted.push(record);
        }
    }
    let recorded = ByPod::new(counted.iter().copied(), |grant| &grant.holder);
    others.retain(|other| !recorded.of(&other.holder).iter().any(|record| other.is_for(&record.holder)));

    counted.extend(others);
    counted.sort_by(|a, b| (&a.device, &a.holder).cmp(&(&b.device, &b.holder)));
    counted
}

fn overlap(a: &Grant, b: &Grant) -> bool {
    a.device.card == b.device.card
        && (a.device == b.device || !a.device.is_instance() || !b.device.is_instance())
}

/// A lesser source is heard only for the devices that the better ones leave unexplained.
fn best_for_each_container<'a>(mut grants: Vec<&'a Grant>, demands: &ByPod<'a, Demand>) -> Vec<&'a Grant> {
    grants.sort_by_key(|grant| grant.source);
    let mut counted = Vec::new();
    for of_pod in ByPod::new(grants, |grant| &grant.holder).0.into_values() {
        let mut of_pod_counted: Vec<&Grant> = Vec::new();
        for grant in of_pod {
            let better: Vec<_> = of_pod_counted
                .iter()
                .filter(|it| it.source < grant.source && grant.is_for(&it.holder))
                .collect();
            let own = demands.of(&grant.holder).iter().filter(|demand| grant.is_for(&demand.holder));
            let is_explained =
                better.len() >= own.map(|demand| demand.devices).fold(0, usize::saturating_add);
            if better.is_empty() || !(is_explained || better.iter().any(|it| it.device == grant.device)) {
                of_pod_counted.push(grant);
            }
        }
        counted.extend(of_pod_counted);
    }
    counted
}

/// The exporter lags behind the kubelet. Where that lists a whole device for one pod, no other has it.
fn drop_displaced_names(grants: &mut Vec<&Grant>) {
    let whole = grants
        .iter()
        .filter(|grant| grant.source == HolderSource::DeviceIds && grant.extent == Extent::Whole);
    let holders: BTreeMap<_, _> = whole.map(|&grant| (&grant.device, &grant.holder)).collect();
    grants.retain(|grant| {
        let is_anothers =
            holders.get(&grant.device).is_some_and(|holder| !holder.may_be_pod_of(&grant.holder));
        !(grant.source == HolderSource::Exporter && is_anothers)
    });
}
