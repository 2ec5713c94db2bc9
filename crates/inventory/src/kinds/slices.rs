//! ResourceSlices, in which a DRA driver lists its devices.

use std::collections::BTreeMap;
use std::sync::Arc;

use labelgraft_enrich::{Liveness, Reads, Snapshot, Text};
use labelgraft_ledger::dra::{Device, PoolName, Slice, SliceIndex};
use serde::Deserialize;

use crate::kind::{ApiResource, Kind, Object, OnNode, live};
use crate::quantity::quantity;
use crate::wire::{Many, Scalar, Unread, or_default};

pub(crate) struct Slices;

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
    fn record(&self) -> Device {
        let details = self.basic.as_deref().unwrap_or(self);
        // A driver's own names may be written with or without its domain.
        let attribute = |wanted| {
            let mut all = details.attributes.iter().flatten();
            all.find(|(name, _)| name.rsplit('/').next() == Some(wanted))
                .map_or("", |(_, value)| &value.string)
        };
        let capacity = details.capacity.iter().flatten();
        Device {
            name: self.name.0.clone(),
            uuid: attribute("uuid").into(),
            parent_uuid: attribute("parentUUID").into(),
            profile: attribute("profile").into(),
            capacity: capacity.filter_map(|(name, it)| Some((name.as_str(), quantity(&it.value)?))).collect(),
        }
    }
}

impl Kind for Slices {
    const RESOURCE: ApiResource = ApiResource::dra("ResourceSlice", "resourceslices");
    const ON_NODE: OnNode<Self> =
        OnNode::Selected { field: "spec.nodeName", value: |slice| &slice.spec.node_name };

    type Spec = Spec;
    type Status = Unread;
    type Record = Arc<Slice>;

    fn is_read(reads: &Reads) -> bool {
        reads.claims
    }

    fn record(Object { metadata, spec, .. }: Object<Self>, _: &Reads) -> Arc<Slice> {
        Arc::new(Slice {
            name: metadata.name.0,
            pool: PoolName { driver: spec.driver.0, pool: spec.pool.name.0 },
            generation: spec.pool.generation.unwrap_or(0),
            devices: spec.devices.iter().flatten().map(ListedDevice::record).filter(Device::is_gpu).collect(),
        })
    }

    fn key(slice: &Arc<Slice>) -> Text {
        slice.name.clone()
    }

    /// Kubernetes allows a slice 128 devices.
    fn memory(_: &Arc<Slice>) -> usize {
        16 << 10
    }

    fn index(records: Vec<(Arc<Slice>, Liveness)>, snapshot: &mut Snapshot) {
        snapshot.set_index(SliceIndex::new(live(records)));
    }
}
