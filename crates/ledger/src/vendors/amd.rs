//! AMD: device-metrics-exporter, the device plugin and the DRA driver.
//!
//! The kubelet's ids and DRA's device names match none of the exporter's labels, so only those place a pod.

use labelgraft_enrich::ExporterKind;

use super::Vendor;
use crate::Doubt;
use crate::device_labels::DeviceLabels;
use crate::fields::{Field, Quantity, Unit};
use crate::partitions::{Cut, Partitioning};

/// AMD's cards, as its device-metrics-exporter shows them.
pub const AMD: Vendor = Vendor {
    exporter: &ExporterKind {
        name: "amd",
        uid_labels: &["pod_uuid"],
        node_labels: &[],
        host_labels: &["hostname"],
        fills_owner_labels: Some(&[]),
        copies_pod_labels: true,
        runs_on_each_node: true,
        default_port: Some(5000),
        ..*ExporterKind::GENERIC
    },
    labels: DeviceLabels {
        gpu: &["gpu_id"],
        model: &["card_series"],
        container: &["container"],
        ..DeviceLabels::NONE
    },
    field,
    is_reading,
    model_label: Some("amd.com/gpu.product-name"),
    domain: "amd.com",
    // `amd.com/*` would take in network cards. The mixed strategy has names such as `amd.com/cpx_nps4`.
    resources: &["amd.com/gpu", "amd.com/*px_nps*", "deviceclass.resource.kubernetes.io/gpu.amd.com"],
    whole_card_resources: &["amd.com/gpu", "amd.com/spx_nps1"],
    words_of_parts: &["px_nps"],
    is_known_to_exporter: |resource| resource.starts_with("amd.com/"),
    dra_drivers: &["gpu.amd.com"],
    device_ids: None,
    partitioning: Some(Partitioning {
        serial_label: "serial_number",
        part_number_label: "card_model",
        id_label: "gpu_partition_id",
        mode_label: "gpu_compute_partition_type",
        is_serial_of_card,
        modes: &[
            ("spx", Cut::Whole),
            ("none", Cut::Whole),
            ("", Cut::Whole),
            ("dpx", Cut::Into(2)),
            ("tpx", Cut::Into(3)),
            ("qpx", Cut::Into(4)),
            ("cpx", Cut::IntoSlices),
        ],
        slices_of_models: &[("MI300A", 6), ("MI300X", 8), ("MI325X", 8), ("MI350X", 8), ("MI355X", 8)],
        most_slices: 8,
        mode_of_resource: |resource| Some(resource.strip_prefix("amd.com/")?.split_once("_nps")?.0),
        of_card: &[
            Quantity::Utilisation,
            Quantity::DramActivity,
            Quantity::MemoryUsed,
            Quantity::MemorySize,
            Quantity::Power,
            Quantity::Energy,
            Quantity::Temperature,
        ],
    }),
    replica_labels: &[],
    is_shared_by_schedulers: false,
    obeys_visible_devices: false,
    remedy,
};

#[rustfmt::skip]
const FIELDS: &[(&str, Quantity, Unit)] = &[
    ("gpu_gfx_activity",               Quantity::Utilisation,            Unit::Percent),
    ("gpu_gfx_busy_instantaneous",     Quantity::EngineActivity,         Unit::PercentByEngine),
    ("gpu_prof_sm_active",             Quantity::SmActivity,             Unit::Percent),
    ("gpu_prof_tensor_active_percent", Quantity::TensorActivity,         Unit::Percent),
    ("gpu_umc_activity",               Quantity::DramActivity,           Unit::Percent),
    ("gpu_vcn_busy_instantaneous",     Quantity::DecoderActivity,        Unit::PercentByEngine),
    ("gpu_used_vram",                  Quantity::MemoryUsed,             Unit::Mebibytes),
    ("gpu_total_vram",                 Quantity::MemorySize,             Unit::Mebibytes),
    ("gpu_package_power",              Quantity::Power,                  Unit::Base),
    ("gpu_average_package_power",      Quantity::Power,                  Unit::Base),
    ("gpu_power_usage",                Quantity::Power,                  Unit::Base),
    ("gpu_energy_consumed",            Quantity::Energy,                 Unit::Microjoules),
    ("gpu_edge_temperature",           Quantity::Temperature,            Unit::Base),
    ("gpu_junction_temperature",       Quantity::Temperature,            Unit::Base),
    ("gpu_ecc_uncorrect_total",        Quantity::UncorrectableEccErrors, Unit::Base),
    ("gpu_health",                     Quantity::Unhealthy,              Unit::Negated),
];

/// The exporter's config can put any prefix before the names. It is usually `amd_`, or none.
fn field(metric: &str) -> Option<Field> {
    let &(_, quantity, unit) = FIELDS.iter().find(|(name, ..)| metric.ends_with(name))?;
    Some(Field { quantity, unit })
}

/// A sensor that a device lacks may read 0, or the largest number of its type.
fn is_reading(quantity: Quantity, value: f64) -> bool {
    match quantity {
        Quantity::Power | Quantity::Temperature => value > 0.0 && value < f64::from(u16::MAX),
        Quantity::Energy => value > 0.0 && value < u64::MAX as f64,
        _ => value >= 0.0,
    }
}

/// A virtual function has the partition `NA`. Any serial that it has may be that of other functions too.
fn is_serial_of_card(serial: &str, partition: &str) -> bool {
    !matches!(serial, "" | "0" | "N/A") && partition != "NA"
}

fn remedy(doubt: Doubt) -> Option<&'static str> {
    Some(match doubt {
        Doubt::NotNamed | Doubt::ClaimedDeviceNotFound => {
            "Check that AMD's exporter has the kubelet's pod-resources socket, and lists every card and partition. \
             Under DRA, the kubelet must tell it of claims, which it does from Kubernetes 1.34."
        }
        Doubt::PartitionsUncounted => {
            "Add CARD_SERIES to the Labels in the exporter's config, or set ledger.models.MODEL.mig_slices to the \
             partitions of mode cpx. Neither helps where the exporter gives no serial_number."
        }
        _ => return None,
    })
}
