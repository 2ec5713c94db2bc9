//! What an exporter's fields measure, and in which units.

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
    /// The exporter judges the device unfit for use.
    Unhealthy,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    /// A ratio, a count, bytes, watts, joules, degrees Celsius, hertz or seconds.
    Base,
    Percent,
    /// A percentage for each of a device's engines. The device's value is their mean.
    PercentByEngine,
    /// From 0 to 1, but a percentage under some versions of the exporter. Only the values tell which.
    RatioOrPercent,
    Mebibytes,
    Millijoules,
    Microjoules,
    Megahertz,
    Nanoseconds,
    /// 0 where the quantity is 1, and 1 where it is 0.
    Negated,
}

/// What the samples of one metric measure, and in which unit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Field {
    pub quantity: Quantity,
    pub unit: Unit,
}

impl Field {
    /// A sample's value in the base unit. One that may be a ratio or a percentage stays as it is.
    pub(crate) fn in_base_unit(self, value: f64) -> f64 {
        match self.unit {
            Unit::Base | Unit::RatioOrPercent => value,
            Unit::Percent | Unit::PercentByEngine => value / 100.0,
            Unit::Mebibytes => value * f64::from(1 << 20),
            Unit::Millijoules => value / 1e3,
            Unit::Microjoules => value / 1e6,
            Unit::Megahertz => value * 1e6,
            Unit::Nanoseconds => value / 1e9,
            Unit::Negated => f64::from(value == 0.0),
        }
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
            Self::RowRemapFailed | Self::RowRemapPending | Self::Unhealthy => 1.0,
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
