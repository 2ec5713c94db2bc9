//! What a card does, in the amounts that are split among its holders.

use crate::fields::Quantity;
use crate::readings::{DeviceReadings, Reading};

/// Five activities, and the memory in use. What was not measured is `None`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// The activity of the device as a whole.
    pub busy: Option<f64>,
    /// The activity of the multiprocessors.
    pub sm: Option<f64>,
    /// The activity of the tensor cores.
    pub tensor: Option<f64>,
    /// The activity of the memory interface.
    pub dram: Option<f64>,
    /// The activity of the video encoder or decoder, whichever is greater.
    pub video: Option<f64>,
    /// The memory in use.
    pub memory_bytes: Option<f64>,
}

impl Work {
    /// What nothing does.
    pub(crate) const ZERO: Self = Self {
        busy: Some(0.0),
        sm: Some(0.0),
        tensor: Some(0.0),
        dram: Some(0.0),
        video: Some(0.0),
        memory_bytes: Some(0.0),
    };

    /// What a device does, with its activities from 0 to 1. `busy` is the reading that stands for it.
    pub(crate) fn of(device: &DeviceReadings, busy: Option<&Reading>) -> Self {
        let activity = |quantity| Some(device.value(quantity)?.min(1.0));
        let video = [Quantity::EncoderActivity, Quantity::DecoderActivity].into_iter().filter_map(activity);
        Self {
            busy: busy.and_then(Reading::value),
            sm: activity(Quantity::SmActivity),
            tensor: activity(Quantity::TensorActivity),
            dram: activity(Quantity::DramActivity),
            video: video.reduce(f64::max),
            memory_bytes: device.value(Quantity::MemoryUsed),
        }
    }

    /// The same with each activity converted, and the memory as it is.
    pub(crate) fn map_activity(self, convert: impl Fn(f64) -> f64) -> Self {
        Self { memory_bytes: self.memory_bytes, ..self.zip(self, |amount, _| amount.map(&convert)) }
    }

    /// So much of each activity, and so much of the memory.
    pub(crate) fn fraction(self, of_activity: f64, of_memory: f64) -> Self {
        let memory_bytes = self.memory_bytes.map(|bytes| bytes * of_memory);
        Self { memory_bytes, ..self.map_activity(|activity| activity * of_activity) }
    }

    /// The sum of both. An amount that either lacks is missing from it.
    pub(crate) fn plus(self, other: Self) -> Self {
        self.zip(other, |own, other| Some(own? + other?))
    }

    /// The same without the amounts that all of `others` lack.
    pub(crate) fn where_any_has(self, others: impl Iterator<Item = Self>) -> Self {
        let any = others.fold(Self::default(), |any, other| any.zip(other, Option::or));
        self.zip(any, |own, measured| measured.and(own))
    }

    fn zip(self, other: Self, combine: impl Fn(Option<f64>, Option<f64>) -> Option<f64>) -> Self {
        Self {
            busy: combine(self.busy, other.busy),
            sm: combine(self.sm, other.sm),
            tensor: combine(self.tensor, other.tensor),
            dram: combine(self.dram, other.dram),
            video: combine(self.video, other.video),
            memory_bytes: combine(self.memory_bytes, other.memory_bytes),
        }
    }
}
