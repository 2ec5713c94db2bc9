//! The annotations in which Volcano vGPU and HAMi record what they hand out. The exporter never matches
//! their device ids.
//!
//! A pod's owner can write its annotation too, so a record counts only within what the pod's limits and
//! its node's registration bear out.

use std::collections::BTreeMap;

use labelgraft_enrich::{List, Reads, Source};

use super::vgpu_mig;
use super::vgpu_records::{CardRecords, read_pod};
use crate::devices::DeviceKey;
use crate::grant::{Evidence, Extent, HolderSource};
use crate::ignored::IgnoredCounts;
use crate::node_view::NodeView;
use crate::schedulers::vgpu::{SCHEDULERS, read_registration};

pub(super) fn add_reads(reads: &mut Reads) {
    for scheduler in &SCHEDULERS {
        reads.add_source(&Source::Key(List::NodeAnnotations, scheduler.registration_key.into()));
    }
}

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence, ignored: &mut IgnoredCounts) {
    let Some(node) = view.node else { return };
    for (index, scheduler) in SCHEDULERS.iter().enumerate() {
        let annotation = node.metadata.annotations.get(scheduler.registration_key).unwrap_or("");
        let registration = read_registration(annotation, ignored);
        evidence.registered.extend(registration.keys().filter_map(|uuid| view.devices.card(uuid)));

        let mut by_card = BTreeMap::<usize, CardRecords<'_>>::new();
        for pod in view.pods {
            for (holder, record) in read_pod(pod, index, &registration, ignored) {
                if let Some(card) = view.devices.card(record.uuid) {
                    by_card.entry(card).or_default().push((holder, record));
                }
            }
        }
        for (card, records) in by_card {
            let is_cut = view.devices.whole(card).is_none();
            if is_cut && vgpu_mig::add(view, card, &records, scheduler.records_instance_size, evidence) {
                continue;
            }
            for (holder, record) in without_reused(records) {
                evidence.grant(
                    HolderSource::Scheduler,
                    holder,
                    DeviceKey::whole(card),
                    Extent::Percent(record.percent),
                );
            }
        }
    }
}

/// A pod's containers use again what its init containers had of a card, so those keep only what is more.
fn without_reused(mut records: CardRecords<'_>) -> CardRecords<'_> {
    for of_pod in records.chunk_by_mut(|(one, _), (other, _)| one.shares_pod_with(other)) {
        let mut held: f64 = of_pod.iter().filter(|(_, it)| !it.runs_once).map(|(_, it)| it.percent).sum();
        for (_, init) in of_pod.iter_mut().filter(|(_, it)| it.runs_once) {
            init.percent = (init.percent - held).max(0.0);
            held += init.percent;
        }
    }
    records.retain(|(_, record)| record.percent > 0.0);
    records
}
