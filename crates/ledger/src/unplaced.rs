//! Finds what containers were granted and no row shows.

use labelgraft_enrich::Text;

use crate::grant::{Demand, Extent, Grant, HolderSource};
use crate::replicas::{Replicas, TimeSlicing};
use crate::schedulers::kai;
use crate::weigh::ByPod;
use crate::{Doubt, Holder, resources};

/// The exporter learns of a new container only after a while.
const LAG_SECONDS: i64 = 120;

/// What a container was granted of one resource, and no row shows.
#[derive(Clone, Debug)]
pub struct Unplaced {
    /// The container.
    pub holder: Holder,
    /// The name of its node.
    pub node: Text,
    /// The resource. For a ResourceClaim it is the name of the driver.
    pub resource: Text,
    /// How much, in the resource's own unit.
    pub amount: f64,
    /// How many devices that is.
    pub devices: usize,
    /// The likeliest reason.
    pub doubt: Doubt,
    /// Whether its pod is not known to have been on the node for two minutes. Until then the exporter may
    /// only be late, and it has no series.
    pub is_new: bool,
    /// Whether its pod says when it came. Only one that is written by hand does not.
    pub(crate) has_time: bool,
}

/// Whether what is unplaced of a resource is in devices, whole or in part, and not in memory or cores.
pub fn is_in_devices(resource: &str) -> bool {
    !resources::is_amount(resource) && resource != kai::MEMORY_KEY
}

/// `now` is in seconds since 1970.
pub(crate) fn find(
    demands: &[Demand],
    grants: &[&Grant],
    slicing: &TimeSlicing<'_>,
    node: &str,
    now: i64,
) -> Vec<Unplaced> {
    let by_pod = ByPod::new(grants.iter().copied(), |grant| &grant.holder);
    let mut demands: Vec<_> = demands.iter().collect();
    // A resource of one size can take only its own devices, so it chooses first.
    demands.sort_by_key(|demand| (&demand.holder, !resources::is_of_one_size(&demand.resource)));

    let mut all = Vec::<Unplaced>::new();
    for of_pod in demands.chunk_by(|a, b| a.holder.shares_pod_with(&b.holder)) {
        for (demand, devices) in lacking(of_pod, by_pod.of(&of_pod[0].holder), slicing) {
            let Demand { holder, resource, .. } = demand;
            let amount = demand.amount * devices as f64 / demand.devices as f64;
            match all.last_mut().filter(|last| last.holder == *holder && last.resource == *resource) {
                Some(same) => {
                    same.amount += amount;
                    same.devices += devices;
                }
                None => all.push(Unplaced {
                    holder: holder.clone(),
                    node: node.into(),
                    resource: resource.clone(),
                    amount,
                    devices,
                    doubt: demand.doubt,
                    is_new: demand.since.is_none_or(|since| now - since <= LAG_SECONDS),
                    has_time: demand.since.is_some(),
                }),
            }
        }
    }
    all
}

/// Each of one pod's demands that its grants do not meet, with the devices that it lacks.
fn lacking<'a>(
    demands: &[&'a Demand],
    grants: &[&Grant],
    slicing: &TimeSlicing<'_>,
) -> Vec<(&'a Demand, usize)> {
    let (of_inits, lasting): (Vec<&Demand>, Vec<&Demand>) =
        demands.iter().partition(|demand| demand.runs_once);
    let of_pod = grants.iter().copied().filter(|grant| grant.holder.may_be_pod_of(&demands[0].holder));
    let mut of_others: Vec<&Grant> =
        of_pod.filter(|grant| !lasting.iter().any(|it| grant.is_for(&it.holder))).collect();

    let mut all = Vec::new();
    let mut surplus = Vec::new();
    for of_container in lasting.chunk_by(|a, b| a.holder == b.holder) {
        let holder = &of_container[0].holder;
        let mut own: Vec<&Grant> = grants.iter().copied().filter(|grant| grant.is_for(holder)).collect();
        for &demand in of_container {
            let devices = take_shown(demand, demand.devices, &mut own, slicing);
            // The kubelet hands an init container's devices on, and may still list them under that one.
            let mut of_kubelet =
                Vec::from_iter(of_others.extract_if(.., |it| it.source >= HolderSource::DeviceIds));
            all.push((demand, take_shown(demand, devices, &mut of_kubelet, slicing)));
            of_others.append(&mut of_kubelet);
        }
        surplus.append(&mut own);
    }
    // What is kept for an init container may stand on any row of its pod.
    surplus.append(&mut of_others);
    for demand in of_inits {
        all.push((demand, take_shown(demand, demand.devices, &mut surplus, slicing)));
    }
    all.retain(|&(_, devices)| devices > 0);
    all
}

/// Takes grants for the devices that a demand is `lacking` out of `shown`, and tells how many it still lacks.
fn take_shown(demand: &Demand, lacking: usize, shown: &mut Vec<&Grant>, slicing: &TimeSlicing<'_>) -> usize {
    let is_of_one_size = resources::is_of_one_size(&demand.resource);
    let fitting =
        shown.extract_if(.., |grant| !is_of_one_size || slicing.fits(&demand.resource, &grant.device));
    let taken: Vec<&Grant> = fitting.take(lacking).collect();
    // The row of a time-sliced device that names one sharer stands for any number of its replicas.
    let may_be_all = |grant: &&Grant| {
        let is_sliced = matches!(slicing.replicas(&grant.device), Replicas::Labelled(_));
        grant.extent == Extent::Unnumbered && is_sliced && !slicing.is_exclusive(&demand.resource)
    };
    if taken.iter().any(may_be_all) { 0 } else { lacking - taken.len() }
}
