//! The table of dcgm-exporter's field names and units, from version 1.x to 4.9.

/// What a field measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    // Of a card, or of one MIG instance. The activities are parts of the time, from 0 to 1.
    /// A kernel ran. Under MIG it is absent or a false 0.
    Utilisation,
    /// The graphics engine was active.
    EngineActivity,
    /// A multiprocessor had work, as a mean over all of them.
    SmActivity,
    TensorActivity,
    /// The memory interface was active.
    DramActivity,
    EncoderActivity,
    DecoderActivity,
    MemoryUsed,
    MemoryFree,
    MemoryReserved,
    MemorySize,

    // Of the whole board. The exporter repeats these for each instance and sharer.
    Power,
    PowerLimit,
    Energy,
    Temperature,
    SmClock,
    /// The time for which heat has held the clocks back.
    ThermalThrottle,
    LastXid,
    /// How often one XID came up in the exporter's window. A label has the code.
    RecentXids,
    UncorrectableEccErrors,
    UncorrectableRemappedRows,
    RowRemapFailed,
    RowRemapPending,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    /// A ratio, a count, bytes, watts, joules, degrees Celsius, hertz or seconds.
    Base,
    Percent,
    /// From 0 to 1, but a percentage under exporters 4.8.3 and 4.8.4. Only the values tell which.
    RatioOrPercent,
    Mebibytes,
    Millijoules,
    Megahertz,
    Nanoseconds,
}

/// What the samples of one metric measure, and in which unit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct DcgmField {
    pub quantity: Quantity,
    pub unit: Unit,
}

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

/// DCGM has four values for "no reading" from this one up. Its others are past every quantity's maximum.
const SENTINEL: f64 = 2_147_483_632.0;

impl DcgmField {
    /// The field that a metric's name stands for, in either case.
    pub(crate) fn of(metric: &str) -> Option<Self> {
        let &(_, quantity, unit) = FIELDS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(metric))?;
        Some(Self { quantity, unit })
    }

    /// A sample's value in the base unit, unless it stands for "no reading". One that may be a ratio or a
    /// percentage stays as it is.
    pub(crate) fn in_base_unit(self, value: f64) -> Option<f64> {
        let is_reading = (0.0..1e14).contains(&value) && !(SENTINEL..SENTINEL + 4.0).contains(&value);
        is_reading.then_some(match self.unit {
            Unit::Base | Unit::RatioOrPercent => value,
            Unit::Percent => value / 100.0,
            Unit::Mebibytes => value * f64::from(1 << 20),
            Unit::Millijoules => value / 1e3,
            Unit::Megahertz => value * 1e6,
            Unit::Nanoseconds => value / 1e9,
        })
    }
}

impl Quantity {
    /// The most that a device can give, in the base unit.
    pub(crate) fn maximum(self) -> f64 {
        match self {
            Self::Utilisation | Self::EngineActivity | Self::EncoderActivity | Self::DecoderActivity => 1.0,
            // A full MIG instance can read somewhat over 1.
            Self::SmActivity | Self::TensorActivity | Self::DramActivity => 2.0,
            Self::MemoryUsed | Self::MemoryFree | Self::MemoryReserved | Self::MemorySize => 1e13,
            Self::Power | Self::PowerLimit => 99_999.0,
            Self::Energy | Self::ThermalThrottle => f64::MAX,
            Self::Temperature => 200.0,
            Self::SmClock => 1e11,
            Self::LastXid => 1e6,
            Self::RecentXids | Self::UncorrectableEccErrors | Self::UncorrectableRemappedRows => 1e9,
            Self::RowRemapFailed | Self::RowRemapPending => 1.0,
        }
    }

    /// Whether a MIG instance has a value of its own, and does not repeat the board's.
    pub(crate) fn is_of_instance(self) -> bool {
        (self as u8) < Self::Power as u8
    }

    /// Whether the exporter may give each pod's own value beside the device's.
    pub(crate) fn may_be_by_pod(self) -> bool {
        matches!(self, Self::Utilisation | Self::EngineActivity | Self::MemoryUsed)
    }
}
