//! Finds what containers were granted and no row shows.

use labelgraft_enrich::Text;

use crate::grant::{Demand, Extent, Grant};
use crate::replicas::{Replicas, TimeSlicing};
use crate::schedulers::kai;
use crate::weigh::ByPod;
use crate::{Doubt, Holder, resources};

/// The exporter learns of a new container only after a while.
const LAG_SECONDS: i64 = 120;

/// What a running container was granted of one resource, and no row shows.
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
    /// Whether the container is not known to have run for two minutes. Until then nothing is amiss, and it
    /// has no series.
    pub is_new: bool,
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
    // A MIG resource can take only its own instances, so it chooses first.
    demands.sort_by_key(|demand| (&demand.holder, resources::mig_profile(&demand.resource).is_none()));

    let mut all = Vec::<Unplaced>::new();
    for of_container in demands.chunk_by(|a, b| a.holder == b.holder) {
        let Demand { holder, runs_once, .. } = of_container[0];
        let is_its =
            |grant: &&Grant| grant.is_for(holder) || (*runs_once && grant.holder.may_be_pod_of(holder));
        let mut shown: Vec<&Grant> = by_pod.of(holder).iter().copied().filter(is_its).collect();
        for demand in of_container {
            let devices = take_shown(demand, &mut shown, slicing);
            if devices == 0 {
                continue;
            }
            let amount = demand.amount * devices as f64 / demand.devices as f64;
            match all.last_mut().filter(|last| last.holder == *holder && last.resource == demand.resource) {
                Some(same) => {
                    same.amount += amount;
                    same.devices += devices;
                }
                None => all.push(Unplaced {
                    holder: holder.clone(),
                    node: node.into(),
                    resource: demand.resource.clone(),
                    amount,
                    devices,
                    doubt: demand.doubt,
                    is_new: demand.running_since.is_none_or(|since| now - since <= LAG_SECONDS),
                }),
            }
        }
    }
    all
}

/// Takes the grants that meet a demand out of `shown`, and tells how many devices it still lacks.
fn take_shown(demand: &Demand, shown: &mut Vec<&Grant>, slicing: &TimeSlicing<'_>) -> usize {
    let is_mig = resources::mig_profile(&demand.resource).is_some();
    let mut lacking = demand.devices;
    shown.retain(|grant| {
        if lacking == 0 || (is_mig && !slicing.fits(&demand.resource, &grant.device)) {
            return true;
        }
        // The row of a time-sliced device that names one sharer stands for any number of its replicas.
        let is_sliced = matches!(slicing.replicas(&grant.device), Replicas::Labelled(_));
        let may_be_all =
            grant.extent == Extent::Unnumbered && is_sliced && !slicing.is_exclusive(&demand.resource);
        lacking = if may_be_all { 0 } else { lacking - 1 };
        false
    });
    lacking
}
