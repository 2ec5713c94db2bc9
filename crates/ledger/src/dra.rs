//! What the cache keeps of the objects of dynamic resource allocation (DRA).
//!
//! A [`Claim`] names the devices that it was given, and a [`Slice`] tells which GPU has such a name.
//! Their indexes are in a [`Snapshot`](labelgraft_enrich::Snapshot) whose inventory could read them.

use std::collections::BTreeMap;
use std::sync::Arc;

use labelgraft_enrich::Text;

/// The name by which DRA knows a device. The number in `gpu-0` is not the exporter's `gpu`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceName {
    pool: PoolName,
    device: Text,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct PoolName {
    driver: Text,
    pool: Text,
}

impl DeviceName {
    /// A device of one of a driver's pools.
    pub fn new(driver: &str, pool: &str, device: &str) -> Self {
        Self { pool: PoolName { driver: driver.into(), pool: pool.into() }, device: device.into() }
    }
}

/// What is kept of a ResourceClaim.
#[derive(Debug, PartialEq)]
pub struct Claim {
    namespace: Text,
    name: Text,
    devices: Vec<DeviceName>,
}

impl Claim {
    /// A claim with the devices of its allocation. One that still waits has none.
    pub fn new(namespace: &str, name: &str, devices: impl IntoIterator<Item = DeviceName>) -> Self {
        Self { namespace: namespace.into(), name: name.into(), devices: devices.into_iter().collect() }
    }

    /// The namespace that it is in.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The devices that it was given.
    pub fn devices(&self) -> impl Iterator<Item = &DeviceName> {
        self.devices.iter()
    }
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
    name: Text,
    pool: PoolName,
    generation: i64,
    /// Each device's name with its UUID.
    devices: Vec<(Text, Text)>,
}

impl Slice {
    /// A slice of one generation of a driver's pool, with no devices yet.
    pub fn new(name: &str, driver: &str, pool: &str, generation: i64) -> Self {
        let pool = PoolName { driver: driver.into(), pool: pool.into() };
        Self { name: name.into(), pool, generation, devices: Vec::new() }
    }

    /// Adds a device that has a UUID.
    pub fn add_device(&mut self, name: &str, uuid: &str) {
        self.devices.push((name.into(), uuid.into()));
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// The slices by driver and pool.
#[derive(Debug)]
pub struct SliceIndex(BTreeMap<PoolName, Vec<Arc<Slice>>>);

impl SliceIndex {
    /// An index of these slices.
    pub fn new(slices: impl IntoIterator<Item = Arc<Slice>>) -> Self {
        let mut pools = BTreeMap::<_, Vec<_>>::new();
        for slice in slices {
            pools.entry(slice.pool.clone()).or_default().push(slice);
        }
        Self(pools)
    }

    /// The UUID of a device. Only the latest generation of its pool counts: older ones await deletion.
    pub fn uuid(&self, name: &DeviceName) -> Option<&str> {
        let slices = self.0.get(&name.pool)?;
        let latest = slices.iter().map(|slice| slice.generation).max()?;
        let mut devices =
            slices.iter().filter(|slice| slice.generation == latest).flat_map(|slice| &slice.devices);
        let (_, uuid) = devices.find(|(device, _)| *device == name.device)?;
        Some(uuid)
    }
}
