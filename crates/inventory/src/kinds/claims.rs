//! ResourceClaims, which say which DRA devices the scheduler gave.

use std::sync::Arc;
use std::time::Duration;

use labelgraft_enrich::{Liveness, Reads, Snapshot, Text};
use labelgraft_jobs::{ClaimSize, Records};
use labelgraft_ledger::dra::{Allocated, Claim, ClaimIndex, PoolName};
use serde::Deserialize;

use super::claim_templates::ClaimSpec;
use crate::kind::{ApiResource, Kind, Object, OnNode, live};
use crate::quantity::{Quantities, amounts};
use crate::wire::{Many, Scalar};

pub(crate) struct Claims;

#[derive(Clone, PartialEq)]
pub(crate) struct ClaimRecord {
    claim: Arc<Claim>,
    /// The GPUs that it stands for, where jobs are read.
    size: Option<Arc<ClaimSize>>,
}

#[derive(Default, Deserialize)]
pub(crate) struct Status {
    allocation: Option<Allocation>,
}

#[derive(Deserialize)]
struct Allocation {
    devices: Option<Devices>,
}

#[derive(Deserialize)]
struct Devices {
    results: Many<AllocatedDevice>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AllocatedDevice {
    request: Scalar,
    driver: Scalar,
    pool: Scalar,
    device: Scalar,
    admin_access: Option<bool>,
    consumed_capacity: Quantities,
}

impl Kind for Claims {
    const RESOURCE: ApiResource = ApiResource::dra("ResourceClaim", "resourceclaims").namespaced();
    // No field selector finds the claims of one node.
    const ON_NODE: OnNode<Self> = OnNode::ByName { refresh: Duration::from_secs(300) };

    type Spec = ClaimSpec;
    type Status = Status;
    type Record = ClaimRecord;

    fn is_read(reads: &Reads) -> bool {
        reads.claims
    }

    fn record(Object { metadata, spec, status }: Object<Self>, reads: &Reads) -> ClaimRecord {
        let results =
            status.allocation.and_then(|allocation| allocation.devices?.results).unwrap_or_default();
        let devices = results.iter().map(|result| Allocated {
            pool: PoolName { driver: result.driver.0.clone(), pool: result.pool.0.clone() },
            device: result.device.0.clone(),
            request: result.request.0.clone(),
            is_admin_access: result.admin_access == Some(true),
            consumed: amounts(&result.consumed_capacity).collect(),
        });
        let claim =
            Claim { namespace: metadata.namespace(), name: metadata.name.0, devices: devices.collect() };
        let gpus = if reads.jobs { gpus(&spec, &results, reads) } else { Vec::new() };
        let size = (!gpus.is_empty()).then(|| ClaimSize {
            namespace: claim.namespace.clone(),
            name: claim.name.clone(),
            is_template: false,
            devices: gpus,
        });
        ClaimRecord { claim: Arc::new(claim), size: size.map(Arc::new) }
    }

    fn key(ClaimRecord { claim, .. }: &ClaimRecord) -> Text {
        format!("{}/{}", claim.namespace, claim.name).into()
    }

    /// Kubernetes allows a claim 32 devices.
    fn memory(_: &ClaimRecord) -> usize {
        4 << 10
    }

    fn index(records: Vec<(ClaimRecord, Liveness)>, snapshot: &mut Snapshot) {
        let records: Vec<_> = live(records).collect();
        Records::add(snapshot, records.iter().filter_map(|record| record.size.clone()));
        snapshot.set_index(ClaimIndex::new(records.into_iter().map(|record| record.claim)));
    }
}

/// The GPUs that a claim was given, or else those that it asks for, by device class.
fn gpus(spec: &ClaimSpec, allocated: &[AllocatedDevice], reads: &Reads) -> Vec<(Text, f64)> {
    if allocated.is_empty() {
        return spec.gpus(reads);
    }
    let held = allocated.iter().filter(|device| device.admin_access != Some(true));
    let classes = held.filter_map(|device| spec.class_of_allocated(&device.request, &device.driver, reads));
    classes.map(|class| (class, 1.0)).collect()
}
