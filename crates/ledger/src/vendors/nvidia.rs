//! NVIDIA: dcgm-exporter from version 1.x to 4.9, the device plugins of NVIDIA and GKE, and the DRA driver.

use labelgraft_enrich::ExporterKind;

use super::{DeviceIds, Vendor};
use crate::Doubt;
use crate::device_labels::DeviceLabels;
use crate::devices::{DeviceKey, Devices};
use crate::fields::{Field, Quantity, Unit};
use crate::grant::Extent;

/// NVIDIA's cards, as dcgm-exporter shows them.
pub const NVIDIA: Vendor = Vendor {
    exporter: &ExporterKind {
        name: "dcgm",
        namespace_labels: &["namespace", "pod_namespace"],
        pod_labels: &["pod", "pod_name"],
        uid_labels: &["pod_uid"],
        node_labels: &[],
        host_labels: &["Hostname", "hostname"],
        fills_owner_labels: Some(&["container_name"]),
        copies_pod_labels: true,
        runs_on_each_node: true,
        default_port: Some(9400),
        ..*ExporterKind::GENERIC
    },
    labels: LABELS,
    field,
    is_reading,
    model_label: None,
    domain: "nvidia.com",
    // `nvidia.com/*` would take in network cards.
    resources: &[
        WHOLE_CARDS,
        "nvidia.com/gpu.shared",
        "nvidia.com/vgpu",
        "nvidia.com/mig-*",
        "deviceclass.resource.kubernetes.io/gpu.nvidia.com",
        "deviceclass.resource.kubernetes.io/mig.nvidia.com",
        "deviceclass.resource.kubernetes.io/vfio.gpu.nvidia.com",
        "deviceclass.resource.kubernetes.io/hami-core-gpu.project-hami.io",
    ],
    whole_card_resources: &[WHOLE_CARDS],
    words_of_parts: &["mig", "shared", "fraction", "vgpu"],
    is_known_to_exporter: |resource| resource == WHOLE_CARDS || resource.starts_with(MIG_PREFIX),
    dra_drivers: &["gpu.nvidia.com", "hami-core-gpu.project-hami.io"],
    device_ids: Some(DeviceIds { is_id, find }),
    partitioning: None,
    // Those of GKE, and of NVIDIA's GPU feature discovery.
    replica_labels: &[
        ["cloud.google.com/gke-gpu-sharing-strategy", "cloud.google.com/gke-max-shared-clients-per-gpu"],
        ["nvidia.com/gpu.sharing-strategy", "nvidia.com/gpu.replicas"],
    ],
    is_shared_by_schedulers: true,
    obeys_visible_devices: true,
    remedy,
};

pub(crate) const WHOLE_CARDS: &str = "nvidia.com/gpu";
/// The environment variable that tells the container runtime which cards to show.
pub(crate) const VISIBLE_DEVICES: &str = "NVIDIA_VISIBLE_DEVICES";
/// A card's device file is this and a number.
pub(crate) const DEVICE_FILE: &str = "nvidia";

/// The node label with the number of devices that feature discovery found. It stays when one leaves the bus.
pub(crate) const COUNT_LABEL: &str = "nvidia.com/gpu.count";
/// The node label with the memory of each card, in MiB.
pub(crate) const MEMORY_LABEL: &str = "nvidia.com/gpu.memory";
pub(crate) const PRODUCT_LABEL: &str = "nvidia.com/gpu.product";

/// What comes before a MIG profile, in a resource or a node label.
pub(crate) const MIG_PREFIX: &str = "nvidia.com/mig-";
pub(crate) const MIG_STRATEGY_LABEL: &str = "nvidia.com/mig.strategy";
pub(crate) const USUAL_MIG_SLICES: u32 = 7;
/// The models that have another number of compute slices, by words of their names.
pub(crate) const OTHER_MIG_SLICES: [(&str, u32); 2] = [(" A30 ", 4), (" RTX PRO 6000", 4)];

/// The label that has the code, on the exporter's count of recent XID errors.
pub(crate) const XID_LABEL: &str = "xid";

/// Each label's present name, and then any older one.
const LABELS: DeviceLabels<&[&str]> = DeviceLabels {
    uuid: &["UUID", "uuid"],
    gpu: &["gpu"],
    device: &["device"],
    address: &["pci_bus_id"],
    model: &["modelName"],
    container: &["container", "container_name"],
    instance: &["GPU_I_ID"],
    profile: &["GPU_I_PROFILE"],
    replica: &["vgpu"],
    instance_uuid: &["DCGM_FI_DEV_UUID", "DCGM_FI_DEV_GPU_UUID", "dra_mig_device_uuid"],
    claim: &["dra_claim_name"],
};

#[rustfmt::skip]
const FIELDS: &[(&str, Quantity, Unit)] = &[
    // Exporters 2.0 to 4.8. Later ones keep these units for these names.
    ("DCGM_FI_DEV_GPU_UTIL",                          Quantity::Utilisation,               Unit::Percent),
    ("DCGM_FI_PROF_GR_ENGINE_ACTIVE",                 Quantity::EngineActivity,            Unit::Base),
    ("DCGM_FI_PROF_SM_ACTIVE",                        Quantity::SmActivity,                Unit::Base),
    ("DCGM_FI_PROF_PIPE_TENSOR_ACTIVE",               Quantity::TensorActivity,            Unit::Base),
    ("DCGM_FI_PROF_DRAM_ACTIVE",                      Quantity::DramActivity,              Unit::Base),
    ("DCGM_FI_DEV_ENC_UTIL",                          Quantity::EncoderActivity,           Unit::Percent),
    ("DCGM_FI_DEV_DEC_UTIL",                          Quantity::DecoderActivity,           Unit::Percent),
    ("DCGM_FI_DEV_FB_USED",                           Quantity::MemoryUsed,                Unit::Mebibytes),
    ("DCGM_FI_DEV_FB_FREE",                           Quantity::MemoryFree,                Unit::Mebibytes),
    ("DCGM_FI_DEV_FB_RESERVED",                       Quantity::MemoryReserved,            Unit::Mebibytes),
    ("DCGM_FI_DEV_FB_TOTAL",                          Quantity::MemorySize,                Unit::Mebibytes),
    ("DCGM_FI_DEV_POWER_USAGE",                       Quantity::Power,                     Unit::Base),
    ("DCGM_FI_DEV_POWER_MGMT_LIMIT",                  Quantity::PowerLimit,                Unit::Base),
    ("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION",          Quantity::Energy,                    Unit::Millijoules),
    ("DCGM_FI_DEV_GPU_TEMP",                          Quantity::Temperature,               Unit::Base),
    ("DCGM_FI_DEV_SM_CLOCK",                          Quantity::SmClock,                   Unit::Megahertz),
    ("DCGM_FI_DEV_THERMAL_VIOLATION",                 Quantity::ThermalThrottle,           Unit::Nanoseconds),
    ("DCGM_FI_DEV_XID_ERRORS",                        Quantity::LastXid,                   Unit::Base),
    ("DCGM_EXP_XID_ERRORS_COUNT",                     Quantity::RecentXids,                Unit::Base),
    ("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL",                 Quantity::UncorrectableEccErrors,    Unit::Base),
    ("DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS",       Quantity::UncorrectableRemappedRows, Unit::Base),
    ("DCGM_FI_DEV_ROW_REMAP_FAILURE",                 Quantity::RowRemapFailed,            Unit::Base),
    ("DCGM_FI_DEV_ROW_REMAP_PENDING",                 Quantity::RowRemapPending,           Unit::Base),
    // The names that are new in exporter 4.9.
    ("DCGM_FI_DEV_GPU_UTIL_RATIO",                    Quantity::Utilisation,               Unit::RatioOrPercent),
    ("DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO",             Quantity::EngineActivity,            Unit::Base),
    ("DCGM_FI_PROF_SM_UTIL_RATIO",                    Quantity::SmActivity,                Unit::Base),
    ("DCGM_FI_PROF_TENSOR_UTIL_RATIO",                Quantity::TensorActivity,            Unit::Base),
    ("DCGM_FI_PROF_DRAM_UTIL_RATIO",                  Quantity::DramActivity,              Unit::Base),
    ("DCGM_FI_DEV_ENC_UTIL_RATIO",                    Quantity::EncoderActivity,           Unit::RatioOrPercent),
    ("DCGM_FI_DEV_DEC_UTIL_RATIO",                    Quantity::DecoderActivity,           Unit::RatioOrPercent),
    ("DCGM_FI_DEV_FB_USED_BYTES",                     Quantity::MemoryUsed,                Unit::Base),
    ("DCGM_FI_DEV_FB_FREE_BYTES",                     Quantity::MemoryFree,                Unit::Base),
    ("DCGM_FI_DEV_FB_RESERVED_BYTES",                 Quantity::MemoryReserved,            Unit::Base),
    ("DCGM_FI_DEV_FB_CAPACITY_BYTES",                 Quantity::MemorySize,                Unit::Base),
    ("DCGM_FI_DEV_BOARD_POWER_WATTS",                 Quantity::Power,                     Unit::Base),
    ("DCGM_FI_DEV_BOARD_POWER_LIMIT_REQUESTED_WATTS", Quantity::PowerLimit,                Unit::Base),
    ("DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL",           Quantity::Energy,                    Unit::Base),
    ("DCGM_FI_DEV_GPU_TEMP_CELSIUS",                  Quantity::Temperature,               Unit::Base),
    ("DCGM_FI_DEV_SM_CLOCK_HERTZ",                    Quantity::SmClock,                   Unit::Base),
    ("DCGM_FI_DEV_GPU_THERMAL_THROTTLE_SECONDS_TOTAL", Quantity::ThermalThrottle,           Unit::Base),
    ("DCGM_FI_DEV_XID_ERROR",                         Quantity::LastXid,                   Unit::Base),
    ("DCGM_FI_DEV_ROW_REMAP_UNCORRECTABLE_TOTAL",     Quantity::UncorrectableRemappedRows, Unit::Base),
    ("DCGM_FI_DEV_ROW_REMAP_FAILED",                  Quantity::RowRemapFailed,            Unit::Base),
    // Exporter 1.x, and later ones with its compatibility file. Its other names differ only in case.
    ("dcgm_gpu_utilization",                          Quantity::Utilisation,               Unit::Percent),
    ("dcgm_enc_utilization",                          Quantity::EncoderActivity,           Unit::Percent),
    ("dcgm_dec_utilization",                          Quantity::DecoderActivity,           Unit::Percent),
    ("dcgm_fb_used",                                  Quantity::MemoryUsed,                Unit::Mebibytes),
    ("dcgm_fb_free",                                  Quantity::MemoryFree,                Unit::Mebibytes),
    ("dcgm_power_usage",                              Quantity::Power,                     Unit::Base),
    ("dcgm_total_energy_consumption",                 Quantity::Energy,                    Unit::Millijoules),
    ("dcgm_gpu_temp",                                 Quantity::Temperature,               Unit::Base),
    ("dcgm_sm_clock",                                 Quantity::SmClock,                   Unit::Megahertz),
    ("dcgm_xid_errors",                               Quantity::LastXid,                   Unit::Base),
    ("dcgm_ecc_dbe_volatile_total",                   Quantity::UncorrectableEccErrors,    Unit::Base),
];

/// The names may be in either case.
fn field(metric: &str) -> Option<Field> {
    let &(_, quantity, unit) = FIELDS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(metric))?;
    Some(Field { quantity, unit })
}

fn is_reading(_: Quantity, value: f64) -> bool {
    /// DCGM has four values for "no reading" from this one up. Its others are past every quantity's maximum.
    const SENTINEL: f64 = 2_147_483_632.0;
    (0.0..1e14).contains(&value) && !(SENTINEL..SENTINEL + 4.0).contains(&value)
}

pub(crate) fn is_card_uuid(id: &str) -> bool {
    id.starts_with("GPU-")
}

pub(crate) fn is_instance_uuid(id: &str) -> bool {
    id.starts_with("MIG-")
}

/// | Plugin | A card | A MIG instance | A replica of either |
/// |---|---|---|---|
/// | NVIDIA's | `GPU-<uuid>` | `MIG-<uuid>` | `...::3` |
/// | GKE's | `nvidia0` | `nvidia0/gi5` | `.../vgpu3` |
///
/// HAMi, Volcano and Alibaba write `GPU-<uuid>-3`, where the UUID is not that of the card which the pod
/// got. Such an id matches no card.
fn is_id(id: &str) -> bool {
    let number = id.strip_prefix(DEVICE_FILE);
    let is_of_gke = number.is_some_and(|number| number.starts_with(|first: char| first.is_ascii_digit()));
    is_of_gke || is_card_uuid(id) || is_instance_uuid(id)
}

fn find(devices: &Devices<'_>, id: &str) -> Option<(DeviceKey, Extent)> {
    let (name, extent) = match id.split_once("::").or_else(|| id.split_once("/vgpu")) {
        Some((name, replica)) => (name, Extent::Replica(replica.into())),
        None => (id, Extent::Whole),
    };
    Some((find_device(devices, name)?, extent))
}

fn find_device(devices: &Devices<'_>, name: &str) -> Option<DeviceKey> {
    if is_card_uuid(name) {
        return devices.whole(devices.card(name)?);
    }
    // Drivers before R470 call an instance `MIG-GPU-<uuid>/<instance>/<compute instance>`.
    if let Some((card, ids)) = name.strip_prefix("MIG-").and_then(|rest| rest.split_once('/')) {
        return devices.instance(devices.card(card)?, ids.split('/').next()?);
    }
    if is_instance_uuid(name) {
        return devices.instance_of_uuid(name);
    }
    match name.split_once("/gi") {
        Some((file, instance)) => devices.instance(devices.card_of_file(file)?, instance),
        None => devices.whole(devices.card_of_file(name)?),
    }
}

fn remedy(doubt: Doubt) -> Option<&'static str> {
    Some(match doubt {
        Doubt::OneSharerNamed => {
            "Run dcgm-exporter with --kubernetes-virtual-gpus (KUBERNETES_VIRTUAL_GPUS=true), or turn on the \
             feature gate ResourceHealthStatus, which is on from Kubernetes 1.36."
        }
        Doubt::ShareUnreadable => {
            "Check the annotations gpu-fraction and gpu-memory, and that the node has the label \
             nvidia.com/gpu.memory. Under DRA, set `kubernetes.watch: [claims]`, and check the capacity in \
             the device's ResourceSlice."
        }
        Doubt::NotNamed => {
            "Give dcgm-exporter DCGM_EXPORTER_KUBERNETES=true and the kubelet's pod-resources socket, or turn on \
             the feature gate ResourceHealthStatus. Check too that the card has not left the bus."
        }
        Doubt::ResourceSkipped => {
            "Add the resource to dcgm-exporter's NVIDIA_RESOURCE_NAMES, or turn on the feature gate \
             ResourceHealthStatus. Neither helps where the device plugin's ids name no card."
        }
        Doubt::InstanceUuidMissing => {
            "Add the line `DCGM_FI_DEV_UUID, label, The UUID.` to dcgm-exporter's counters file."
        }
        Doubt::ClaimedDeviceNotFound => {
            "Let the proxy list and watch resourceslices. For MIG, add the line \
             `DCGM_FI_DEV_UUID, label, The UUID.` to dcgm-exporter's counters file."
        }
        Doubt::ResourceUnknown => {
            "If it counts GPUs, add it to gpu_resources and to dcgm-exporter's NVIDIA_RESOURCE_NAMES, or turn on the \
             feature gate ResourceHealthStatus."
        }
        Doubt::PassedToVm => "Pass the card through NVIDIA's DRA driver, whose claims name it.",
        _ => return None,
    })
}
