//! ResourceClaimTemplates, which say how many GPUs a pod will claim before it exists.

use labelgraft_enrich::{Reads, Text};
use labelgraft_jobs::ClaimSize;
use labelgraft_ledger::{is_gpu_class, is_gpu_driver};
use serde::Deserialize;

use super::sparse::SparseKind;
use crate::kind::ApiResource;
use crate::wire::{Many, Meta, Scalar, Unread, or_default};

pub(crate) struct ClaimTemplates;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Spec {
    #[serde(deserialize_with = "or_default")]
    spec: ClaimSpec,
}

/// The spec of a claim, or of those that a template gives.
#[derive(Default, Deserialize)]
pub(crate) struct ClaimSpec {
    devices: Option<Devices>,
}

#[derive(Deserialize)]
struct Devices {
    requests: Many<DeviceRequest>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DeviceRequest {
    name: Scalar,
    device_class_name: Scalar,
    allocation_mode: Scalar,
    count: Option<u32>,
    admin_access: Option<bool>,
    /// Where versions after v1beta1 have the four fields above.
    exactly: Option<Box<DeviceRequest>>,
    /// Alternatives, best first.
    first_available: Many<DeviceRequest>,
}

impl ClaimSpec {
    /// The number of GPUs that it asks for, by device class. A request for all of a node's has no number.
    pub(super) fn gpus(&self, reads: &Reads) -> Vec<(Text, f64)> {
        let gpus = |request: &DeviceRequest| {
            let wanted = request.wanted("");
            let is_counted = wanted.allocation_mode.0 != "All" && wanted.admin_access != Some(true);
            let count = wanted.count.unwrap_or(1).max(1);
            is_counted.then_some((wanted.gpu_class(reads)?, f64::from(count)))
        };
        self.requests().filter_map(gpus).collect()
    }

    /// The class under which a device counts that `driver` gave for a request, if it is a GPU. The request is
    /// `NAME/ALTERNATIVE` where it had several. Under a class that is not known, the driver's name stands in.
    pub(super) fn class_of_allocated(&self, request: &str, driver: &str, reads: &Reads) -> Option<Text> {
        let (name, alternative) = request.split_once('/').unwrap_or((request, ""));
        let asked = self.requests().find(|asked| asked.name.0 == name);
        let class = asked.and_then(|asked| asked.wanted(alternative).gpu_class(reads));
        class.or_else(|| is_gpu_driver(driver).then(|| driver.into()))
    }

    fn requests(&self) -> impl Iterator<Item = &DeviceRequest> {
        self.devices.iter().flat_map(|devices| &devices.requests).flatten()
    }
}

impl DeviceRequest {
    /// What it asks for: among alternatives the one of this name, or else the first.
    fn wanted(&self, alternative: &str) -> &Self {
        let mut alternatives = self.first_available.iter().flatten();
        let chosen = alternatives.clone().find(|it| it.name.0 == alternative).or(alternatives.next());
        self.exactly.as_deref().or(chosen).unwrap_or(self)
    }

    fn gpu_class(&self, reads: &Reads) -> Option<Text> {
        let class = &self.device_class_name;
        is_gpu_class(class, reads.gpu_resources()).then(|| class.0.clone())
    }
}

impl SparseKind for ClaimTemplates {
    const RESOURCE: ApiResource =
        ApiResource::dra("ResourceClaimTemplate", "resourceclaimtemplates").namespaced();

    type Spec = Spec;
    type Status = Unread;
    type Record = ClaimSize;

    fn is_read(reads: &Reads) -> bool {
        reads.jobs && reads.claims
    }

    fn record(meta: Meta, template: Spec, _: Unread, reads: &Reads) -> Option<ClaimSize> {
        let gpus = template.spec.gpus(reads);
        (!gpus.is_empty()).then(|| ClaimSize {
            namespace: meta.namespace(),
            name: meta.name.0,
            is_template: true,
            devices: gpus,
        })
    }
}
