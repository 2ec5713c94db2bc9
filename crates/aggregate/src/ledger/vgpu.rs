//! Who holds the cards that Volcano vGPU or HAMi hands out, from the annotations that they write.
//! A pod's owner can write its annotation too, so a record counts only within what the pod's limits
//! and its node's registration bear out.

use std::collections::BTreeMap;

use labelgraft_enrich::{Container, GpuLimit, Pod, Scheduler, Snapshot, Text};
use strum::VariantArray;

use super::{Holder, Ignored};
use crate::Tally;

/// Each registered card of one node, by UUID, with its holders by name and what they hold in percent.
#[derive(Default)]
pub(super) struct Allocations(BTreeMap<Text, Vec<(Holder, f64)>>);

/// Each card's memory, in the scheduler's own unit.
type Registration = BTreeMap<Text, u64>;

impl Allocations {
    pub(super) fn on(node: &str, snapshot: &Snapshot, tally: &mut Tally) -> Self {
        let mut allocations = Self::default();
        let Some(node) = snapshot.node(node) else { return allocations };
        for &scheduler in Scheduler::VARIANTS {
            let registration =
                registration(node.metadata.annotations.get(scheduler.registration_key()), tally);
            for uuid in registration.keys() {
                allocations.0.entry(uuid.clone()).or_default();
            }
            for pod in snapshot.gpu_users(&node.name).iter().filter(|pod| !pod.is_terminating) {
                allocations.add_pod(pod, scheduler, &registration, tally);
            }
        }
        for holders in allocations.0.values_mut() {
            holders.sort_by(|(a, _), (b, _)| a.cmp(b));
        }
        allocations
    }

    pub(super) fn of(&self, uuid: &str) -> Option<&[(Holder, f64)]> {
        self.0.get(uuid).map(Vec::as_slice)
    }

    /// Versions differ in which containers get a slot, but all end alike: so the slots that are not
    /// empty are matched to the containers with a limit from the end.
    fn add_pod(&mut self, pod: &Pod, scheduler: Scheduler, registration: &Registration, tally: &mut Tally) {
        let Some(gpu_use) = &pod.gpu_use else { return };
        let limit = |container: &Container| container.limits[scheduler as usize];
        let mut limited =
            gpu_use.containers.iter().filter_map(|container| Some((container, limit(container)?)));
        for slot in
            gpu_use.allocations[scheduler as usize].rsplit(';').filter(|slot| devices(slot).next().is_some())
        {
            match limited.next_back() {
                None => tally.ignore(Ignored::NoGpuLimit),
                Some((container, _)) if !container.is_running => {}
                Some((container, limit)) => match claims(slot, limit, registration) {
                    Err(reason) => tally.ignore(reason),
                    Ok(claims) => {
                        for (uuid, percent) in claims {
                            self.0
                                .entry(uuid.into())
                                .or_default()
                                .push((Holder::of(pod, &container.name), percent));
                        }
                    }
                },
            }
        }
    }
}

/// The records of one container, less the padding that some versions write.
fn devices(slot: &str) -> impl Iterator<Item = &str> {
    slot.split(':').map(str::trim).filter(|device| !device.is_empty() && *device != ",,0,0")
}

/// What a container holds of each card, in percent. One record that is false voids its slot.
fn claims<'a>(
    slot: &'a str,
    limit: GpuLimit,
    registration: &Registration,
) -> Result<Vec<(&'a str, f64)>, Ignored> {
    if devices(slot).count() as u64 > limit.devices {
        return Err(Ignored::OverLimit);
    }
    let claim = |device: &'a str| {
        let [id, _, memory, cores, ..] = device.split(',').collect::<Vec<_>>()[..] else {
            return Err(Ignored::MalformedRecord);
        };
        let (Ok(memory), Ok(cores @ 0..=100)) = (memory.parse::<u64>(), cores.parse::<u64>()) else {
            return Err(Ignored::MalformedRecord);
        };
        let uuid = id.split_once('[').map_or(id, |(card, _mig_instance)| card);
        let &card_memory = registration.get(uuid).ok_or(Ignored::UnknownCard)?;
        // A limit cannot be changed once the pod is made.
        match limit.core_percent.map_or(cores, |limit| limit.min(100)) {
            _ if memory > card_memory => Err(Ignored::MalformedRecord),
            0 if memory == 0 => Err(Ignored::EmptyRecord),
            cores => Ok((uuid, (100.0 * memory as f64 / card_memory as f64).max(cores as f64))),
        }
    };
    devices(slot).map(claim).collect()
}

fn registration(annotation: Option<&str>, tally: &mut Tally) -> Registration {
    #[derive(serde::Deserialize)]
    struct Listed {
        id: Text,
        devmem: u64,
    }
    let from_fields = |card: &str| {
        let mut fields = card.trim().split(',');
        Some(Listed { id: fields.next()?.into(), devmem: fields.nth(1)?.parse().ok()? })
    };
    let annotation = annotation.unwrap_or("").trim();
    let cards: Vec<Option<Listed>> = match annotation.starts_with('[') {
        true => serde_json::from_str(annotation).unwrap_or_else(|_| vec![None]),
        false => annotation.split(':').filter(|card| !card.trim().is_empty()).map(from_fields).collect(),
    };
    let mut registration = Registration::new();
    for card in cards {
        match card.filter(|card| !card.id.is_empty() && card.devmem > 0) {
            Some(card) => drop(registration.insert(card.id, card.devmem)),
            None => tally.ignore(Ignored::MalformedRegistration),
        }
    }
    registration
}
