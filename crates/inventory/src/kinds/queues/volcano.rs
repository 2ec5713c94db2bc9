//! Volcano's Queues, for their quotas.

use labelgraft_enrich::{Reads, Text};
use labelgraft_jobs::Queue;
use serde::Deserialize;

use crate::kind::ApiResource;
use crate::kinds::sparse::SparseKind;
use crate::quantity::{Quantities, amounts, gpu_devices};
use crate::wire::Meta;

pub(super) const SOURCE: &str = "volcano";

pub(super) const fn resource(kind: &'static str, plural: &'static str) -> ApiResource {
    ApiResource::optional("scheduling.volcano.sh", &["v1beta1"], kind, plural)
}

pub(crate) struct VolcanoQueues;

#[derive(Default, Deserialize)]
pub(crate) struct QueueSpec {
    capability: Quantities,
    deserved: Quantities,
}

#[derive(Default, Deserialize)]
pub(crate) struct QueueStatus {
    allocated: Quantities,
}

impl SparseKind for VolcanoQueues {
    const RESOURCE: ApiResource = resource("Queue", "queues");

    type Spec = QueueSpec;
    type Status = QueueStatus;
    type Record = Queue;

    fn record(meta: Meta, spec: QueueSpec, status: QueueStatus, reads: &Reads) -> Option<Queue> {
        let devices = |quantities: &Quantities| gpu_devices(amounts(quantities), reads);
        Some(Queue {
            source: SOURCE,
            name: meta.name.0,
            is_cohort: false,
            cohort: Text::default(),
            quota: devices(&spec.capability),
            deserved: devices(&spec.deserved),
            allocated: status.allocated.is_some().then(|| devices(&status.allocated)),
        })
    }
}
