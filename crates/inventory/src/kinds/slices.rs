//! ResourceSlices, in which a DRA driver lists its devices.

use std::collections::BTreeMap;
use std::sync::Arc;

use labelgraft_enrich::{Liveness, Reads, Snapshot, Text};
use labelgraft_jobs::{DraOffer, Records};
use labelgraft_ledger::dra::{Device, Passthrough, PoolName, Slice, SliceIndex};
use serde::Deserialize;

use crate::kind::{ApiResource, Kind, Object, OnNode, live};
use crate::quantity::quantity;
use crate::wire::{Many, Scalar, Unread, or_default};

pub(crate) struct Slices;

#[derive(Clone, PartialEq)]
pub(crate) struct SliceRecord {
    slice: Arc<Slice>,
    /// That its node has GPUs, where jobs are read.
    offer: Option<Arc<DraOffer>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    driver: Scalar,
    node_name: Scalar,
    #[serde(deserialize_with = "or_default")]
    pool: Pool,
    devices: Many<ListedDevice>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pool {
    name: Scalar,
    generation: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ListedDevice {
    name: Scalar,
    attributes: Option<BTreeMap<Text, Attribute>>,
    capacity: Option<BTreeMap<Text, Capacity>>,
    /// Where v1beta1 has the attributes and the capacity.
    basic: Option<Box<ListedDevice>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attribute {
    string: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Capacity {
    value: serde_json::Value,
}

impl ListedDevice {
    fn record(&self, driver: &str) -> Device {
        let details = self.basic.as_deref().unwrap_or(self);
        // A driver's own names may be written with or without its domain.
        let attribute = |wanted| {
            let mut all = details.attributes.iter().flatten();
            all.find(|(name, _)| name.rsplit('/').next() == Some(wanted))
                .map_or("", |(_, value)| &value.string)
        };
        let capacity = details.capacity.iter().flatten();
        // Network cards are passed to virtual machines too.
        let is_for_vm = attribute("type") == "vfio" && labelgraft_ledger::is_gpu_driver(driver);
        let passthrough = || Passthrough { address: attribute("pciBusID").into() };
        Device {
            name: self.name.0.clone(),
            uuid: attribute("uuid").into(),
            parent_uuid: attribute("parentUUID").into(),
            profile: attribute("profile").into(),
            model: attribute("productName").into(),
            capacity: capacity.filter_map(|(name, it)| Some((name.as_str(), quantity(&it.value)?))).collect(),
            passthrough: is_for_vm.then(passthrough).map(Box::new),
        }
    }
}

impl Kind for Slices {
    const RESOURCE: ApiResource = ApiResource::dra("ResourceSlice", "resourceslices");
    const ON_NODE: OnNode<Self> =
        OnNode::Selected { field: "spec.nodeName", value: |slice| &slice.spec.node_name };

    type Spec = Spec;
    type Status = Unread;
    type Record = SliceRecord;

    fn is_read(reads: &Reads) -> bool {
        reads.claims
    }

    fn record(Object { metadata, spec, .. }: Object<Self>, reads: &Reads) -> SliceRecord {
        let devices = spec.devices.iter().flatten().map(|device| device.record(&spec.driver));
        let slice = Slice {
            name: metadata.name.0,
            devices: devices.filter(|device| device.is_gpu(&spec.driver)).collect(),
            node: spec.node_name.0,
            pool: PoolName { driver: spec.driver.0, pool: spec.pool.name.0 },
            generation: spec.pool.generation.unwrap_or(0),
        };
        let is_offer = reads.jobs && !slice.devices.is_empty() && !slice.node.is_empty();
        let offer =
            is_offer.then(|| DraOffer { node: slice.node.clone(), driver: slice.pool.driver.clone() });
        SliceRecord { slice: Arc::new(slice), offer: offer.map(Arc::new) }
    }

    fn key(record: &SliceRecord) -> Text {
        record.slice.name.clone()
    }

    /// Kubernetes allows a slice 128 devices.
    fn memory(_: &SliceRecord) -> usize {
        16 << 10
    }

    fn index(records: Vec<(SliceRecord, Liveness)>, snapshot: &mut Snapshot) {
        // A driver that restarts takes its slices away for a while, and its node still has the GPUs.
        Records::add(snapshot, records.iter().filter_map(|(record, _)| record.offer.clone()));
        snapshot.set_index(SliceIndex::new(live(records).map(|record| record.slice)));
    }
}
