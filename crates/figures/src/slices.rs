//! A row's readings, summed over each step of some time and packed as numbers.

use crate::figures::{MEASURED, Means};
use crate::packed::Numbers;
use crate::spans::{Span, overlap};
use crate::{MINUTE_MILLIS, Period, Readings, Steps};

/// Means are kept as whole numbers of these units. What a bill shows is far finer than its six decimals.
const SHARE_UNIT: f64 = 1e-10;
const AT_REST_UNIT: f64 = 1e-8;
const CELSIUS_UNIT: f64 = 0.1;
const PEAK_MEMORY_UNIT: f64 = 1e7;
/// In the order of [`Readings::measured`]: activity, that of the cores and of the tensor cores, memory, power
/// and temperature.
const UNITS: [f64; MEASURED] = [1e-8, 1e-4, 1e-4, 1e6, 1e-5, CELSIUS_UNIT];

/// The bit of a slice's first number that says that the row had a whole card for a whole step. The bits below
/// it say which readings it had.
const IS_WHOLE: i64 = 1 << MEASURED;

/// Where time is cut: at the end of each step, and at each midnight, which in some zones is within a step.
pub(crate) struct Grid {
    pub steps: Steps,
    /// The steps' time, in the days of the bill's zone.
    pub days: Vec<Period>,
}

/// What a bill tells the hours of one row apart by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tariff {
    pub price: Option<f64>,
    /// A minute of their day.
    pub day: i64,
}

/// The scrapes of one row in one step that have the same tariff and the same readings.
struct Sums {
    step: i64,
    tariff: Tariff,
    millis: f64,
    /// Each of these is multiplied by milliseconds.
    share: f64,
    share_at_rest: f64,
    measured: [Option<f64>; MEASURED],
    highest_celsius: f64,
    peak_memory_bytes: f64,
    /// From its first instant to its last.
    span: Span,
    /// The end of the last time in which it was not known to be at rest.
    worked_until: i64,
}

/// A row's last count of each reading, and of its highest temperature. The next is packed as its difference from
/// that, which is mostly small.
#[derive(Default)]
struct Last([i64; MEASURED + 1]);

/// The place of the highest temperature in [`Last`].
const HIGHEST: usize = MEASURED;

impl Last {
    /// The differences 0, -1, 1, -2 and so on become 0, 1, 2, 3.
    fn pack(&mut self, place: usize, count: i64) -> i64 {
        let difference = count.wrapping_sub(std::mem::replace(&mut self.0[place], count));
        (difference << 1) ^ (difference >> 63)
    }

    fn unpack(&mut self, place: usize, number: i64) -> i64 {
        let difference = (number as u64 >> 1) as i64 ^ -(number & 1);
        self.0[place] = self.0[place].wrapping_add(difference);
        self.0[place]
    }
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
    /// From its first instant to its last, to the nearest minute.
    pub span: Span,
    /// From this minute's millisecond to its end it was at rest.
    pub rests_since: i64,
}

impl Slicer {
    /// Adds the time for which some readings stood, as far as it is in the steps. It must not go back in time.
    pub(crate) fn add(&mut self, grid: &Grid, span: &Span, readings: &Readings, price: Option<f64>) {
        let Grid { steps, days } = grid;
        let whole = steps.period.millis();
        let length = steps.minutes * MINUTE_MILLIS;
        let mut rest = overlap(span, &whole);
        while !rest.is_empty() {
            let step = (rest.start - whole.start) / length;
            let day = days[days.partition_point(|day| day.millis().end <= rest.start)];
            let end = rest.end.min(whole.start + (step + 1) * length).min(day.millis().end);
            self.sums(step, Tariff { price, day: day.start }, readings).add(readings, rest.start..end);
            rest.start = end;
        }
    }

    fn sums(&mut self, step: i64, tariff: Tariff, readings: &Readings) -> &mut Sums {
        let measured = readings.measured().map(|reading| reading.map(|_| 0.0));
        let is_alike = |sums: &Sums| sums.tariff == tariff && present(&sums.measured) == present(&measured);
        let from_end = self.0.iter().rev().take_while(|sums| sums.step == step).position(is_alike);
        if from_end.is_none() {
            let highest_celsius = f64::MIN;
            self.0.push(Sums {
                step,
                tariff,
                millis: 0.0,
                share: 0.0,
                share_at_rest: 0.0,
                measured,
                highest_celsius,
                peak_memory_bytes: 0.0,
                span: Span { start: i64::MAX, end: 0 },
                worked_until: 0,
            });
        }
        let index = self.0.len() - 1 - from_end.unwrap_or(0);
        &mut self.0[index]
    }

    /// The numbers of its slices, for each tariff that it had.
    pub(crate) fn pack(self, steps: Steps) -> Vec<(Tariff, Vec<i64>)> {
        let mut by_tariff: Vec<(Tariff, Vec<i64>, Last)> = Vec::new();
        for sums in self.0 {
            let index =
                by_tariff.iter().position(|(tariff, ..)| *tariff == sums.tariff).unwrap_or_else(|| {
                    by_tariff.push((sums.tariff, Vec::new(), Last::default()));
                    by_tariff.len() - 1
                });
            let (_, numbers, last) = &mut by_tariff[index];
            sums.pack(steps, numbers, last);
        }
        by_tariff.into_iter().map(|(tariff, numbers, _)| (tariff, numbers)).collect()
    }
}

fn is_partly_at_rest(units: i64) -> bool {
    units > 0 && units < (1.0 / AT_REST_UNIT).round() as i64
}

/// A bit for each reading that there is.
fn present(measured: &[Option<f64>; MEASURED]) -> i64 {
    measured.iter().enumerate().map(|(bit, reading)| i64::from(reading.is_some()) << bit).sum()
}

impl Sums {
    fn add(&mut self, readings: &Readings, span: Span) {
        let millis = (span.end - span.start) as f64;
        self.span = self.span.start.min(span.start)..span.end;
        self.millis += millis;
        self.share += readings.share * millis;
        if readings.is_at_rest() == Some(true) {
            self.share_at_rest += readings.share * millis;
        } else {
            self.worked_until = span.end;
        }
        self.peak_memory_bytes = self.peak_memory_bytes.max(readings.memory_used_bytes.unwrap_or(0.0));
        for (sum, reading) in self.measured.iter_mut().zip(readings.measured()) {
            *sum = sum.zip(reading).map(|(sum, reading)| sum + reading * millis);
        }
        self.highest_celsius = self.highest_celsius.max(readings.celsius.unwrap_or(f64::MIN));
    }

    fn pack(&self, steps: Steps, numbers: &mut Vec<i64>, last: &mut Last) {
        let count = |value: f64, unit: f64| (value / unit).round() as i64;
        let is_whole = self.millis as i64 == steps.minutes * MINUTE_MILLIS && self.share == self.millis;
        numbers.extend([present(&self.measured) | if is_whole { IS_WHOLE } else { 0 }, self.step]);
        let minute =
            |millis: i64| count((millis - steps.nth(self.step).millis().start) as f64, MINUTE_MILLIS as f64);
        if !is_whole {
            numbers.extend([self.millis as i64, count(self.share / self.millis, SHARE_UNIT)]);
            numbers.extend([self.span.start, self.span.end].map(minute));
        }
        let at_rest =
            count(if self.share > 0.0 { self.share_at_rest / self.share } else { 0.0 }, AT_REST_UNIT);
        numbers.push(at_rest);
        if is_partly_at_rest(at_rest) {
            numbers.push(minute(self.worked_until));
        }
        for (place, sum) in self.measured.iter().enumerate() {
            numbers.extend(sum.map(|sum| last.pack(place, count(sum / self.millis, UNITS[place]))));
        }
        if let [.., Some(_celsius)] = self.measured {
            numbers.push(last.pack(HIGHEST, count(self.highest_celsius, CELSIUS_UNIT)));
        }
        if let [.., Some(memory), _, _] = self.measured {
            numbers.push(count(self.peak_memory_bytes - memory / self.millis, PEAK_MEMORY_UNIT));
        }
    }
}

impl Slice {
    /// Reads the slices that [`Slicer::pack`] wrote.
    pub(crate) fn all(mut numbers: Numbers<'_>, steps: Steps) -> impl Iterator<Item = Self> {
        let mut last = Last::default();
        std::iter::from_fn(move || Self::unpack(&mut numbers, steps, &mut last))
    }

    fn unpack(numbers: &mut Numbers<'_>, steps: Steps, last: &mut Last) -> Option<Self> {
        let [flags, step] = [numbers.next()?, numbers.next()?];
        let is_whole = flags & IS_WHOLE != 0;
        let millis = if is_whole { steps.minutes * MINUTE_MILLIS } else { numbers.next()? };
        let share = if is_whole { 1.0 } else { numbers.next()? as f64 * SHARE_UNIT };
        let whole = steps.nth(step).millis();
        let instant = |minute: i64| whole.start + minute * MINUTE_MILLIS;
        let span = if is_whole { whole.clone() } else { instant(numbers.next()?)..instant(numbers.next()?) };
        let units_at_rest = numbers.next()?;
        let rests_since = match units_at_rest {
            0 => span.end,
            units if is_partly_at_rest(units) => instant(numbers.next()?),
            _ => span.start,
        };
        let at_rest = units_at_rest as f64 * AT_REST_UNIT;
        let mut reading = |place, unit: f64| numbers.next().map(|it| last.unpack(place, it) as f64 * unit);
        let measured: [_; MEASURED] =
            std::array::from_fn(|bit| if flags >> bit & 1 == 1 { reading(bit, UNITS[bit]) } else { None });
        let [.., memory, _, celsius] = measured;
        let highest_celsius = celsius.and_then(|_| reading(HIGHEST, CELSIUS_UNIT));
        let peak_memory_bytes =
            memory.and_then(|mean| Some(mean + numbers.next()? as f64 * PEAK_MEMORY_UNIT));
        let means = Means { share, at_rest, measured, highest_celsius, peak_memory_bytes };
        Some(Self { step, millis, means, span, rests_since })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_come_back_from_their_differences() {
        let (mut written, mut read) = (Last::default(), Last::default());
        for count in [5, 4, 4, -300, i64::MAX, i64::MIN, 0] {
            assert_eq!(read.unpack(0, written.pack(0, count)), count);
        }
        assert_eq!([-1, 0].map(|count| written.pack(0, count)), [1, 2]);
    }
}
