//! The fields that the simulated dcgm-exporter collects, in the order that it writes them.

use crate::gpu::{Card, Model};

/// What a card, or one MIG instance of it, is doing.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub(super) model: &'a Model,
    pub(super) card: &'a Card,
    /// Of the whole board, even for an instance.
    pub(super) board_activity: f64,
    pub(super) watts: f64,
    pub(super) joules: f64,
    pub(super) activity: f64,
    pub(super) memory_mib: f64,
    pub(super) used_mib: f64,
}

const RESERVED_MIB: f64 = 470.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// Given for cards and for MIG instances.
    Any,
    /// Not supported in MIG mode.
    WholeCard,
}

#[derive(Clone, Copy)]
pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) kind: &'static str,
    pub(super) help: &'static str,
    pub(super) scope: Scope,
    /// Whether newer exporters split it by pod.
    pub(super) per_pod: bool,
    /// DCGM's doubles are printed with six decimals, and its integers with none.
    pub(super) decimals: usize,
    pub(super) value: fn(&Reading) -> f64,
}

const fn gauge(name: &'static str, help: &'static str, value: fn(&Reading) -> f64) -> Field {
    Field { name, kind: "gauge", help, scope: Scope::Any, per_pod: false, decimals: 0, value }
}

const fn counter(name: &'static str, help: &'static str, value: fn(&Reading) -> f64) -> Field {
    Field { kind: "counter", ..gauge(name, help, value) }
}

const fn double(name: &'static str, help: &'static str, value: fn(&Reading) -> f64) -> Field {
    Field { decimals: 6, ..gauge(name, help, value) }
}

const fn percent(name: &'static str, help: &'static str, value: fn(&Reading) -> f64) -> Field {
    Field { scope: Scope::WholeCard, ..gauge(name, help, value) }
}

const fn per_pod(field: Field) -> Field {
    Field { per_pod: true, ..field }
}

pub(super) static FIELDS: &[Field] = &[
    gauge("DCGM_FI_DEV_SM_CLOCK", "Clock of the SMs, in MHz.", |r| {
        if r.board_activity > 0.0 { r.model.sm_mhz } else { 210.0 }
    }),
    gauge("DCGM_FI_DEV_MEM_CLOCK", "Clock of the memory, in MHz.", |r| r.model.memory_mhz),
    gauge("DCGM_FI_DEV_MEMORY_TEMP", "Temperature of the memory, in C.", |r| 35.0 + 44.0 * r.board_activity),
    gauge("DCGM_FI_DEV_GPU_TEMP", "Temperature of the GPU, in C.", |r| 30.0 + 46.0 * r.board_activity),
    double("DCGM_FI_DEV_POWER_USAGE", "Power that the board draws, in W.", |r| (r.watts * 1e3).round() / 1e3),
    counter("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", "Energy used since boot, in mJ.", |r| r.joules * 1e3),
    double("DCGM_FI_DEV_POWER_MGMT_LIMIT", "Power limit of the board, in W.", |r| r.model.limit_watts),
    counter("DCGM_FI_DEV_PCIE_REPLAY_COUNTER", "PCIe transfers that were sent again.", |_| 0.0),
    per_pod(percent("DCGM_FI_DEV_GPU_UTIL", "Time with a kernel running, in %.", |r| 100.0 * r.activity)),
    percent("DCGM_FI_DEV_MEM_COPY_UTIL", "Time with memory in use, in %.", |r| 55.0 * r.activity),
    percent("DCGM_FI_DEV_ENC_UTIL", "Time with the encoder in use, in %.", |_| 0.0),
    percent("DCGM_FI_DEV_DEC_UTIL", "Time with the decoder in use, in %.", |_| 0.0),
    gauge("DCGM_FI_DEV_FB_FREE", "Free frame buffer, in MiB.", |r| r.memory_mib - RESERVED_MIB - r.used_mib),
    per_pod(gauge("DCGM_FI_DEV_FB_USED", "Used frame buffer, in MiB.", |r| r.used_mib)),
    gauge("DCGM_FI_DEV_FB_RESERVED", "Frame buffer kept by the driver, in MiB.", |_| RESERVED_MIB),
    counter("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", "Double-bit errors since the driver loaded.", |r| {
        f64::from(r.card.double_bit_errors)
    }),
    counter("DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS", "Rows remapped after uncorrectable errors.", |r| {
        f64::from(r.card.double_bit_errors.min(8))
    }),
    counter("DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS", "Rows remapped after correctable errors.", |_| 0.0),
    // A memory bank has eight spare rows.
    gauge("DCGM_FI_DEV_ROW_REMAP_FAILURE", "1 if a row could not be remapped.", |r| {
        f64::from(r.card.double_bit_errors > 8)
    }),
    counter("DCGM_FI_DEV_NVLINK_BANDWIDTH_TOTAL", "NVLink traffic over all lanes.", |_| 0.0),
    gauge("DCGM_FI_DEV_VGPU_LICENSE_STATUS", "State of the vGPU licence.", |_| 0.0),
    double("DCGM_FI_PROF_GR_ENGINE_ACTIVE", "Part of the time with the engine active.", |r| r.activity),
    double("DCGM_FI_PROF_SM_ACTIVE", "Part of the cycles with a warp on an SM.", |r| 0.86 * r.activity),
    double("DCGM_FI_PROF_PIPE_TENSOR_ACTIVE", "Part of the cycles with the tensor pipe active.", |r| {
        0.52 * r.activity
    }),
    double("DCGM_FI_PROF_DRAM_ACTIVE", "Part of the cycles with memory traffic.", |r| 0.41 * r.activity),
    gauge("DCGM_FI_PROF_PCIE_TX_BYTES", "Bytes sent over PCIe each second.", |r| 1.1e5 + 4.2e8 * r.activity),
    gauge("DCGM_FI_PROF_PCIE_RX_BYTES", "Bytes received over PCIe each second.", |r| {
        1.7e4 + 1.9e9 * r.activity
    }),
];
