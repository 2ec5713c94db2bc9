//! ResourceClaimTemplates, which say how many GPUs a pod will claim before it exists.

use labelgraft_enrich::{Reads, Text};
use labelgraft_jobs::ClaimSize;
use serde::Deserialize;

use super::sparse::SparseKind;
use crate::kind::ApiResource;
use crate::wire::{Many, Meta, Scalar, Unread, or_default};

/// The device classes of NVIDIA's driver. The first is also the driver's name.
const GPU_CLASSES: [&str; 2] = ["gpu.nvidia.com", "mig.nvidia.com"];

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
    pub(super) fn gpus(&self) -> Vec<(Text, f64)> {
        let gpus = |request: &DeviceRequest| {
            let wanted = request.wanted();
            let is_counted = wanted.allocation_mode.0 != "All" && wanted.admin_access != Some(true);
            let count = wanted.count.unwrap_or(1).max(1);
            is_counted.then_some((wanted.gpu_class()?.into(), f64::from(count)))
        };
        self.requests().filter_map(gpus).collect()
    }

    /// The class under which a device counts that `driver` gave for a request, if it is a GPU.
    pub(super) fn class_of_allocated(&self, request: &str, driver: &str) -> Option<&'static str> {
        let [gpu_driver, _] = GPU_CLASSES;
        if driver != gpu_driver {
            return None;
        }
        let asked = self.requests().find(|asked| request.split('/').next() == Some(&asked.name));
        asked.and_then(|asked| asked.wanted().gpu_class()).or(Some(gpu_driver))
    }

    fn requests(&self) -> impl Iterator<Item = &DeviceRequest> {
        self.devices.iter().flat_map(|devices| &devices.requests).flatten()
    }
}

impl DeviceRequest {
    fn wanted(&self) -> &Self {
        self.exactly.as_deref().or(self.first_available.iter().flatten().next()).unwrap_or(self)
    }

    fn gpu_class(&self) -> Option<&'static str> {
        GPU_CLASSES.into_iter().find(|&class| self.device_class_name.0 == class)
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

    fn record(meta: Meta, template: Spec, _: Unread, _: &Reads) -> Option<ClaimSize> {
        let gpus = template.spec.gpus();
        (!gpus.is_empty()).then(|| ClaimSize {
            namespace: meta.namespace(),
            name: meta.name.0,
            is_template: true,
            devices: gpus,
        })
    }
}
