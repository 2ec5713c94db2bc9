//! What the cache keeps of the objects of dynamic resource allocation (DRA).
//!
//! A [`Claim`] names the devices that it was given, and a [`Slice`] tells which GPU has such a name.
//! Their indexes are in a [`Snapshot`](labelgraft_enrich::Snapshot) whose inventory could read them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use labelgraft_enrich::Text;

use crate::vendors::{Vendor, nvidia};

/// One of a driver's pools of devices.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PoolName {
    /// The driver's name.
    pub driver: Text,
    /// The pool's name.
    pub pool: Text,
}

/// Amounts by the name of their capacity, such as `memory`.
#[derive(Debug, PartialEq)]
pub struct Capacities(Vec<(Text, f64)>);

impl<'a> FromIterator<(&'a str, f64)> for Capacities {
    fn from_iter<I: IntoIterator<Item = (&'a str, f64)>>(amounts: I) -> Self {
        // A driver's own names may be written with or without its domain.
        let without_domain = |name: &str| Text::from(name.rsplit('/').next().unwrap_or(name));
        Self(amounts.into_iter().map(|(name, amount)| (without_domain(name), amount)).collect())
    }
}

/// One device of a claim's allocation.
#[derive(Debug, PartialEq)]
pub struct Allocated {
    /// The pool that has the device.
    pub pool: PoolName,
    /// The device's name there. The number in `gpu-0` is not the exporter's `gpu`.
    pub device: Text,
    /// The request of the claim that it was given for.
    pub request: Text,
    /// Whether it was given only to be watched or managed, which leaves it free for others.
    pub is_admin_access: bool,
    /// How much of each of the device's capacities the claim has. There are none if it has the whole.
    pub consumed: Capacities,
}

impl Allocated {
    /// Whether it is for this request, or for one of its alternatives. An empty request stands for all.
    pub(crate) fn is_for(&self, request: &str) -> bool {
        request.is_empty() || self.request == request || self.request.split('/').next() == Some(request)
    }

    /// Under unlimited shares a claim consumes nothing, and has all of the device with any other such claim.
    pub(crate) fn is_partial(&self) -> bool {
        self.consumed.0.iter().any(|&(_, amount)| amount > 0.0)
    }

    /// The largest part that it consumes of any of the device's capacities, if that can be told.
    pub(crate) fn part_of(&self, device: &Device) -> Option<f64> {
        let part = |(name, consumed): &(Text, f64)| {
            let (_, all) = device.capacity.0.iter().find(|(own, all)| own == name && *all > 0.0)?;
            Some(consumed / all)
        };
        self.consumed.0.iter().filter_map(part).reduce(f64::max).filter(|&part| part > 0.0)
    }
}

/// What is kept of a ResourceClaim.
#[derive(Debug, PartialEq)]
pub struct Claim {
    /// The namespace that it is in.
    pub namespace: Text,
    /// Its name.
    pub name: Text,
    /// The devices that it was given. One that still waits has none.
    pub devices: Vec<Allocated>,
}

/// The claims by namespace and name.
#[derive(Debug)]
pub struct ClaimIndex(BTreeMap<(Text, Text), Arc<Claim>>);

impl ClaimIndex {
    /// An index of these claims.
    pub fn new(claims: impl IntoIterator<Item = Arc<Claim>>) -> Self {
        Self(claims.into_iter().map(|claim| ((claim.namespace.clone(), claim.name.clone()), claim)).collect())
    }

    /// The claim of this name.
    pub fn get(&self, namespace: &str, name: &str) -> Option<&Claim> {
        self.0.get(&(namespace.into(), name.into())).map(Arc::as_ref)
    }
}

/// What is kept of a ResourceSlice: some or all of the devices of one pool.
#[derive(Debug, PartialEq)]
pub struct Slice {
    /// Its name.
    pub name: Text,
    /// The node that has its devices.
    pub node: Text,
    /// The pool that it describes.
    pub pool: PoolName,
    /// The generation of the pool that it is a part of.
    pub generation: i64,
    /// The devices that [are GPUs](Device::is_gpu).
    pub devices: Vec<Device>,
}

/// A GPU or a MIG instance in a [`Slice`].
#[derive(Debug, PartialEq)]
pub struct Device {
    /// Its name in its pool.
    pub name: Text,
    /// Its UUID. It is empty for an instance that is made only when it is claimed.
    pub uuid: Text,
    /// The UUID of an instance's card.
    pub parent_uuid: Text,
    /// An instance's profile.
    pub profile: Text,
    /// The name of its card's model.
    pub model: Text,
    /// How much it has of each capacity.
    pub capacity: Capacities,
    /// What is known of it where it is a card for a virtual machine.
    pub passthrough: Option<Box<Passthrough>>,
}

/// A card that goes to a virtual machine when it is claimed, and then leaves the exporter.
#[derive(Debug, PartialEq)]
pub struct Passthrough {
    /// Its PCI address. Some versions of the driver make up its UUID, and then only this tells the card.
    pub address: Text,
}

impl Device {
    /// Whether it is a GPU or a part of one, given the driver that lists it.
    pub fn is_gpu(&self, driver: &str) -> bool {
        let is_of_gpu = |uuid: &&Text| nvidia::is_card_uuid(uuid) || nvidia::is_instance_uuid(uuid);
        self.passthrough.is_some()
            || [&self.uuid, &self.parent_uuid].iter().any(is_of_gpu)
            || Vendor::of_driver(driver).is_some_and(|vendor| vendor.device_ids.is_none())
    }
}

/// The slices by driver and pool.
#[derive(Debug)]
pub struct SliceIndex {
    pools: BTreeMap<PoolName, Vec<Arc<Slice>>>,
    /// The models of the GPUs that each node lists, after their drivers.
    models: BTreeMap<Text, BTreeSet<(Text, Text)>>,
    /// The profiles of the instances that each node lists.
    mig_profiles: BTreeMap<Text, BTreeSet<Text>>,
}

impl SliceIndex {
    /// An index of these slices.
    pub fn new(slices: impl IntoIterator<Item = Arc<Slice>>) -> Self {
        let mut pools = BTreeMap::<_, Vec<_>>::new();
        let mut models = BTreeMap::<_, BTreeSet<_>>::new();
        let mut mig_profiles = BTreeMap::<_, BTreeSet<_>>::new();
        for slice in slices {
            for device in slice.devices.iter().filter(|device| !device.profile.is_empty()) {
                mig_profiles.entry(slice.node.clone()).or_default().insert(device.profile.clone());
            }
            for device in &slice.devices {
                let of_node = models.entry(slice.node.clone()).or_default();
                of_node.insert((slice.pool.driver.clone(), device.model.clone()));
            }
            pools.entry(slice.pool.clone()).or_default().push(slice);
        }
        Self { pools, models, mig_profiles }
    }

    pub(crate) fn mig_profiles_on(&self, node: &str) -> impl Iterator<Item = &Text> {
        self.mig_profiles.get(node).into_iter().flatten()
    }

    pub(crate) fn has_gpus_on(&self, node: &str, vendor: &Vendor) -> bool {
        !self.models_on(node, vendor).is_empty()
    }

    /// The model of a vendor's GPUs on a node, if they are all of one.
    pub(crate) fn only_model_on(&self, node: &str, vendor: &Vendor) -> Option<&str> {
        match self.models_on(node, vendor)[..] {
            [model] if !model.is_empty() => Some(model),
            _ => None,
        }
    }

    fn models_on(&self, node: &str, vendor: &Vendor) -> Vec<&str> {
        let listed = self.models.get(node).into_iter().flatten();
        listed.filter(|(driver, _)| vendor.may_be_behind(driver)).map(|(_, model)| model.as_str()).collect()
    }

    /// The device that a claim was given. Only the latest generation of its pool counts: older ones await deletion.
    pub fn device(&self, given: &Allocated) -> Option<&Device> {
        let slices = self.pools.get(&given.pool)?;
        let latest = slices.iter().map(|slice| slice.generation).max()?;
        let mut devices =
            slices.iter().filter(|slice| slice.generation == latest).flat_map(|slice| &slice.devices);
        devices.find(|device| device.name == given.device)
    }
}
