//! What is measured of a row, and the figures of any number of rows.

use crate::State;
use crate::definitions::IDLE_BELOW;
use crate::spans::Span;

/// One row of one scrape. Activities are in whole GPUs, and what was not measured is `None`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Readings {
    /// Its part of the card, from 0 to 1.
    pub share: f64,
    /// The time in which a kernel ran.
    pub busy: Option<f64>,
    /// The activity of the multiprocessors.
    pub sm_busy: Option<f64>,
    /// The activity of the tensor cores.
    pub tensor_busy: Option<f64>,
    /// The activity of the video encoder or decoder.
    pub video_busy: Option<f64>,
    /// Its part of the memory in use.
    pub memory_used_bytes: Option<f64>,
    /// Its part of the board's power.
    pub watts: Option<f64>,
    /// The temperature of its card.
    pub celsius: Option<f64>,
}

impl Readings {
    /// Whether it neither computes nor transcodes. Without a reading of its activity that cannot be told.
    pub(crate) fn is_at_rest(&self) -> Option<bool> {
        let is_low = |activity: f64| activity < IDLE_BELOW * self.share;
        Some(is_low(self.busy?) && self.video_busy.is_none_or(is_low))
    }

    /// The readings that figures are sums of.
    pub(crate) fn measured(&self) -> [Option<f64>; MEASURED] {
        [self.busy, self.sm_busy, self.tensor_busy, self.memory_used_bytes, self.watts, self.celsius]
    }

    /// The readings of a part of the row.
    pub(crate) fn scaled(self, part: f64) -> Self {
        let scaled = |reading: Option<f64>| reading.map(|value| value * part);
        Self {
            share: self.share * part,
            busy: scaled(self.busy),
            sm_busy: scaled(self.sm_busy),
            tensor_busy: scaled(self.tensor_busy),
            video_busy: scaled(self.video_busy),
            memory_used_bytes: scaled(self.memory_used_bytes),
            watts: scaled(self.watts),
            celsius: self.celsius,
        }
    }
}

/// The number of [`Readings::measured`].
pub(crate) const MEASURED: usize = 6;

/// The means of a row's readings, over a time in which it had the same ones.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Means {
    pub share: f64,
    /// The part of its GPU-hours in which it was at rest. It means nothing without a reading of the activity.
    pub at_rest: f64,
    /// In the order of [`Readings::measured`].
    pub measured: [Option<f64>; MEASURED],
    pub highest_celsius: Option<f64>,
    pub peak_memory_bytes: Option<f64>,
}

/// A reading, summed over the rows that have it.
#[derive(Clone, Copy, Debug)]
struct Sum {
    /// NaN while no row has had the reading. An `Option` would make a page of 100,000 jobs 8 MB larger.
    total: f64,
    /// The shares of those rows.
    gpus: f64,
}

impl Default for Sum {
    fn default() -> Self {
        Self { total: f64::NAN, gpus: 0.0 }
    }
}

impl Sum {
    fn total(self) -> Option<f64> {
        Some(self.total).filter(|total| !total.is_nan())
    }

    fn add(&mut self, reading: Option<f64>, gpus: f64) {
        if let Some(reading) = reading {
            self.total = self.total().unwrap_or(0.0) + reading;
            self.gpus += gpus;
        }
    }

    fn add_sum(&mut self, other: Self) {
        self.add(other.total(), other.gpus);
    }

    /// A row without the reading is in neither side of this.
    fn per_gpu(self) -> Option<f64> {
        ratio(self.total(), Some(self.gpus))
    }
}

/// The figures of some rows. One with no input is `None`, never 0.
///
/// Over a period each sum is multiplied by hours, so GPUs become GPU-hours and watts become watt-hours.
#[derive(Clone, Debug, Default)]
pub struct Figures {
    share: Sum,
    idle: Sum,
    busy: Sum,
    sm_busy: Sum,
    tensor_busy: Sum,
    memory_used_bytes: Sum,
    watts: Sum,
    /// Each row's temperature times its share.
    celsius: Sum,
    highest_celsius: Option<f64>,
    peak_memory_bytes: Option<f64>,
    /// From the first instant of its rows to their last. It is empty in the present.
    time: Span,
    unusable: Option<f64>,
    cost: Sum,
    idle_cost: Sum,
    has_unpriced_hours: bool,
    /// Whether any of the rows is not the viewer's own.
    has_others: bool,
}

/// A part of the GPUs that is smaller than this is rounding.
pub(crate) const NEGLIGIBLE: f64 = 1e-4;

impl Figures {
    /// The figures of one row at one instant.
    pub fn of_row(state: State, readings: &Readings) -> Self {
        let means = Means {
            share: readings.share,
            at_rest: f64::from(readings.is_at_rest() == Some(true)),
            measured: readings.measured(),
            highest_celsius: readings.celsius,
            peak_memory_bytes: readings.memory_used_bytes,
        };
        let mut figures = Self::default();
        figures.add_row(state, &means, 1.0);
        figures
    }

    /// Adds a row that stood for so many hours.
    pub(crate) fn add_row(&mut self, state: State, means: &Means, hours: f64) {
        let gpus = means.share * hours;
        let over_time = |reading: Option<f64>| reading.map(|value| value * hours);
        let [busy, sm_busy, tensor_busy, memory_used_bytes, watts, celsius] = means.measured;
        self.share.add(Some(gpus), gpus);
        if state == State::Held {
            self.idle.add(busy.map(|_| means.at_rest * gpus), gpus);
        }
        self.busy.add(over_time(busy), gpus);
        self.sm_busy.add(over_time(sm_busy), gpus);
        self.tensor_busy.add(over_time(tensor_busy), gpus);
        self.memory_used_bytes.add(over_time(memory_used_bytes), gpus);
        self.watts.add(over_time(watts), gpus);
        self.celsius.add(celsius.map(|celsius| celsius * gpus), gpus);
        raise(&mut self.highest_celsius, means.highest_celsius);
        raise(&mut self.peak_memory_bytes, means.peak_memory_bytes);
    }

    /// Turns the sums of so many hours into their means.
    pub(crate) fn divide(&mut self, hours: f64) {
        let Self { share, idle, busy, sm_busy, tensor_busy, memory_used_bytes, watts, celsius, cost, .. } =
            self;
        for sum in [share, idle, busy, sm_busy, tensor_busy, memory_used_bytes, watts, celsius, cost] {
            *sum = Sum { total: sum.total / hours, gpus: sum.gpus / hours };
        }
    }

    /// Gives all of its hours the price of one.
    pub(crate) fn set_price(&mut self, price: Option<f64>) {
        let cost_of = |sum: Sum| Sum { total: sum.total * price.unwrap_or(f64::NAN), ..sum };
        self.cost = cost_of(self.share);
        self.idle_cost = cost_of(self.idle);
        self.has_unpriced_hours = price.is_none();
    }

    /// Notes that the row is not the viewer's own. No sum with it has a cost.
    pub(crate) fn mark_as_others(&mut self) {
        self.has_others = true;
    }

    pub(crate) fn has_others(&self) -> bool {
        self.has_others
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.share.add_sum(other.share);
        self.idle.add_sum(other.idle);
        self.busy.add_sum(other.busy);
        self.sm_busy.add_sum(other.sm_busy);
        self.tensor_busy.add_sum(other.tensor_busy);
        self.memory_used_bytes.add_sum(other.memory_used_bytes);
        self.watts.add_sum(other.watts);
        self.celsius.add_sum(other.celsius);
        raise(&mut self.highest_celsius, other.highest_celsius);
        raise(&mut self.peak_memory_bytes, other.peak_memory_bytes);
        self.add_time(&other.time);
        self.unusable = self.unusable.into_iter().chain(other.unusable).reduce(|a, b| a + b);
        self.cost.add_sum(other.cost);
        self.idle_cost.add_sum(other.idle_cost);
        self.has_unpriced_hours |= other.has_unpriced_hours;
        self.has_others |= other.has_others;
    }

    pub(crate) fn add_time(&mut self, span: &Span) {
        if self.time.end == 0 {
            self.time = span.clone();
        } else if span.end > 0 {
            self.time = self.time.start.min(span.start)..self.time.end.max(span.end);
        }
    }

    /// Says of one free row whether a pod could have it.
    pub(crate) fn set_usable(&mut self, is_usable: bool) {
        self.unusable = if is_usable { Some(0.0) } else { self.gpus() };
    }

    /// The shares, in whole GPUs.
    pub fn gpus(&self) -> Option<f64> {
        self.share.total()
    }

    /// The shares of the held rows that are at rest. Other states have none.
    pub fn idle_gpus(&self) -> Option<f64> {
        self.idle.total()
    }

    /// The shares of the free rows that no pod could have now. Other states have none.
    pub fn unusable_gpus(&self) -> Option<f64> {
        self.unusable
    }

    /// The most memory that one of its rows used at once.
    pub fn peak_memory_bytes(&self) -> Option<f64> {
        self.peak_memory_bytes
    }

    /// When its rows were first and last seen in a period, in seconds since 1970.
    pub fn first_and_last_seen(&self) -> Option<[f64; 2]> {
        (self.time.end > 0).then(|| [self.time.start, self.time.end].map(|millis| millis as f64 / 1000.0))
    }

    /// Activity, in whole GPUs.
    pub fn busy(&self) -> Option<f64> {
        self.busy.total()
    }

    /// Activity, over the GPUs that have a reading of it.
    pub fn utilisation(&self) -> Option<f64> {
        self.busy.per_gpu()
    }

    /// The activity of the multiprocessors, in whole GPUs.
    pub fn sm_busy(&self) -> Option<f64> {
        self.sm_busy.total()
    }

    /// The activity of the multiprocessors, over the GPUs that have a reading of it.
    pub fn sm_activity(&self) -> Option<f64> {
        self.sm_busy.per_gpu()
    }

    /// The activity of the tensor cores, in whole GPUs.
    pub fn tensor_busy(&self) -> Option<f64> {
        self.tensor_busy.total()
    }

    /// The activity of the tensor cores, over the GPUs that have a reading of it.
    pub fn tensor_activity(&self) -> Option<f64> {
        self.tensor_busy.per_gpu()
    }

    /// The memory in use.
    pub fn memory_used_bytes(&self) -> Option<f64> {
        self.memory_used_bytes.total()
    }

    /// The rows' part of the boards' power.
    pub fn watts(&self) -> Option<f64> {
        self.watts.total()
    }

    /// The energy of a period.
    pub fn kwh(&self) -> Option<f64> {
        self.watts().map(|watt_hours| watt_hours / 1000.0)
    }

    /// The temperature of the hottest card.
    pub fn highest_celsius(&self) -> Option<f64> {
        self.highest_celsius
    }

    /// The mean temperature of the GPUs.
    pub fn mean_celsius(&self) -> Option<f64> {
        self.celsius.per_gpu()
    }

    /// The cost of a period. It is `None` if any of the GPU-hours has no price, or is other people's.
    pub fn cost(&self) -> Option<f64> {
        self.cost.total().filter(|_| !self.has_unpriced_hours && !self.has_others)
    }

    /// The part of [`Self::cost`] that is of idle hours.
    pub fn idle_cost(&self) -> Option<f64> {
        self.cost().and(self.idle_cost.total())
    }

    pub(crate) fn has_unpriced_hours(&self) -> bool {
        self.has_unpriced_hours
    }

    /// The part of the GPUs that has no reading of its activity, if there is one.
    pub fn part_without_activity(&self) -> Option<f64> {
        self.part_without(self.busy)
    }

    /// The part of the GPUs that has no reading of its multiprocessors, if there is one.
    pub fn part_without_sm(&self) -> Option<f64> {
        self.part_without(self.sm_busy)
    }

    /// The part of the GPUs that has no reading of its power, if there is one.
    pub fn part_without_power(&self) -> Option<f64> {
        self.part_without(self.watts)
    }

    fn part_without(&self, measured: Sum) -> Option<f64> {
        let part = 1.0 - ratio(Some(measured.gpus), self.gpus())?;
        (part > NEGLIGIBLE).then_some(part)
    }
}

fn raise(highest: &mut Option<f64>, value: Option<f64>) {
    if value > *highest {
        *highest = value;
    }
}

/// One figure over another, where both are known and the second is above 0.
pub fn ratio(part: Option<f64>, whole: Option<f64>) -> Option<f64> {
    Some(part? / whole.filter(|&whole| whole > 0.0)?)
}
