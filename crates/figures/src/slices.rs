//! A row's readings, summed over each step of some time and packed as numbers.

use crate::figures::{MEASURED, Means};
use crate::packed::Numbers;
use crate::spans::{Span, overlap};
use crate::{MINUTE_MILLIS, Readings, Steps};

/// Means are kept as whole numbers of these units. What a bill shows is far finer than its six decimals.
const SHARE_UNIT: f64 = 1e-10;
const AT_REST_UNIT: f64 = 1e-8;
const CELSIUS_UNIT: f64 = 0.1;
/// In the order of [`Readings::measured`]: activity, that of the cores and of the tensor cores, memory, power
/// and temperature.
const UNITS: [f64; MEASURED] = [1e-8, 1e-4, 1e-4, 1e6, 1e-5, CELSIUS_UNIT];

/// The bit of a slice's first number that says that the row had a whole card for a whole step. The bits below
/// it say which readings it had.
const IS_WHOLE: i64 = 1 << MEASURED;

/// The scrapes of one row in one step that have the same price and the same readings.
struct Sums {
    step: i64,
    price: Option<f64>,
    millis: f64,
    /// Each of these is multiplied by milliseconds.
    share: f64,
    share_at_rest: f64,
    measured: [Option<f64>; MEASURED],
    highest_celsius: f64,
}

/// One row's slices in the making.
#[derive(Default)]
pub(crate) struct Slicer(Vec<Sums>);

/// A row's means in one step.
pub(crate) struct Slice {
    /// The step's place among the steps.
    pub step: i64,
    pub millis: i64,
    pub means: Means,
}

impl Slicer {
    /// Adds the time for which some readings stood, as far as it is in the steps. It must not go back in time.
    pub(crate) fn add(&mut self, steps: Steps, span: &Span, readings: &Readings, price: Option<f64>) {
        let whole = steps.period.millis();
        let length = steps.minutes * MINUTE_MILLIS;
        let mut rest = overlap(span, &whole);
        while !rest.is_empty() {
            let step = (rest.start - whole.start) / length;
            let end = rest.end.min(whole.start + (step + 1) * length);
            self.sums(step, price, readings).add(readings, (end - rest.start) as f64);
            rest.start = end;
        }
    }

    fn sums(&mut self, step: i64, price: Option<f64>, readings: &Readings) -> &mut Sums {
        let measured = readings.measured().map(|reading| reading.map(|_| 0.0));
        let is_alike = |sums: &Sums| sums.price == price && present(&sums.measured) == present(&measured);
        let from_end = self.0.iter().rev().take_while(|sums| sums.step == step).position(is_alike);
        if from_end.is_none() {
            let highest_celsius = f64::MIN;
            self.0.push(Sums {
                step,
                price,
                millis: 0.0,
                share: 0.0,
                share_at_rest: 0.0,
                measured,
                highest_celsius,
            });
        }
        let index = self.0.len() - 1 - from_end.unwrap_or(0);
        &mut self.0[index]
    }

    /// The numbers of its slices, for each price that it had.
    pub(crate) fn pack(self, steps: Steps) -> Vec<(Option<f64>, Vec<i64>)> {
        let mut by_price: Vec<(Option<f64>, Vec<i64>)> = Vec::new();
        for sums in self.0 {
            let index = by_price.iter().position(|(price, _)| *price == sums.price).unwrap_or_else(|| {
                by_price.push((sums.price, Vec::new()));
                by_price.len() - 1
            });
            sums.pack(steps, &mut by_price[index].1);
        }
        by_price
    }
}

/// A bit for each reading that there is.
fn present(measured: &[Option<f64>; MEASURED]) -> i64 {
    measured.iter().enumerate().map(|(bit, reading)| i64::from(reading.is_some()) << bit).sum()
}

impl Sums {
    fn add(&mut self, readings: &Readings, millis: f64) {
        self.millis += millis;
        self.share += readings.share * millis;
        if readings.is_at_rest() == Some(true) {
            self.share_at_rest += readings.share * millis;
        }
        for (sum, reading) in self.measured.iter_mut().zip(readings.measured()) {
            *sum = sum.zip(reading).map(|(sum, reading)| sum + reading * millis);
        }
        self.highest_celsius = self.highest_celsius.max(readings.celsius.unwrap_or(f64::MIN));
    }

    fn pack(&self, steps: Steps, numbers: &mut Vec<i64>) {
        let count = |value: f64, unit: f64| (value / unit).round() as i64;
        let is_whole = self.millis as i64 == steps.minutes * MINUTE_MILLIS && self.share == self.millis;
        numbers.extend([present(&self.measured) | if is_whole { IS_WHOLE } else { 0 }, self.step]);
        if !is_whole {
            numbers.extend([self.millis as i64, count(self.share / self.millis, SHARE_UNIT)]);
        }
        numbers
            .push(count(if self.share > 0.0 { self.share_at_rest / self.share } else { 0.0 }, AT_REST_UNIT));
        let means = self.measured.iter().zip(UNITS);
        numbers.extend(means.filter_map(|(sum, unit)| Some(count((*sum)? / self.millis, unit))));
        if let [.., Some(_celsius)] = self.measured {
            numbers.push(count(self.highest_celsius, CELSIUS_UNIT));
        }
    }
}

impl Slice {
    /// Reads the next slice that [`Slicer::pack`] wrote.
    pub(crate) fn unpack(numbers: &mut Numbers<'_>, steps: Steps) -> Option<Self> {
        let [flags, step] = [numbers.next()?, numbers.next()?];
        let is_whole = flags & IS_WHOLE != 0;
        let millis = if is_whole { steps.minutes * MINUTE_MILLIS } else { numbers.next()? };
        let mut take = |unit: f64| numbers.next().map(|count| count as f64 * unit);
        let share = if is_whole { 1.0 } else { take(SHARE_UNIT)? };
        let at_rest = take(AT_REST_UNIT)?;
        let measured: [_; MEASURED] =
            std::array::from_fn(|bit| if flags >> bit & 1 == 1 { take(UNITS[bit]) } else { None });
        let [.., celsius] = measured;
        let highest_celsius = celsius.and_then(|_| take(CELSIUS_UNIT));
        Some(Self { step, millis, means: Means { share, at_rest, measured, highest_celsius } })
    }
}
