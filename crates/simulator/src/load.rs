//! How hard a pod drives a GPU as time passes.

use std::f64::consts::TAU;

use crate::ident;

/// A sine wave of activity. Its integral is known, so the energy counter needs no state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Load {
    mean: f64,
    swing: f64,
    period: f64,
    phase: f64,
}

impl Load {
    pub(crate) const IDLE: Self = Self::wave(0.0, 0.0, 1.0);

    /// Activity of `mean`, give or take `swing`, that repeats every `period` seconds.
    pub(crate) const fn wave(mean: f64, swing: f64, period: f64) -> Self {
        Self { mean, swing, period, phase: 0.0 }
    }

    /// The load as one card feels it: no two cards of a job are equally busy or quite in step.
    pub(crate) fn on(self, card: &str) -> Self {
        let luck = ident::fraction(card);
        let scale = 1.0 - 0.12 * luck;
        Self { mean: self.mean * scale, swing: self.swing * scale, phase: 2.0 * luck, ..self }
    }

    /// Activity, 0 to 1, `age` seconds after the pod started.
    pub(crate) fn activity(self, age: f64) -> f64 {
        self.mean + self.swing * self.angle(age).sin()
    }

    /// Activity summed over the first `age` seconds.
    pub(crate) fn busy_seconds(self, age: f64) -> f64 {
        self.mean * age + self.swing * self.period / TAU * (self.phase.cos() - self.angle(age).cos())
    }

    fn angle(self, age: f64) -> f64 {
        TAU * age / self.period + self.phase
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn busy_seconds_is_the_integral_of_activity() {
        let load = Load::wave(0.6, 0.3, 170.0).on("GPU-1");
        let summed: f64 = (0..400).map(|second| load.activity(f64::from(second) + 0.5)).sum();
        assert!((summed - load.busy_seconds(400.0)).abs() < 0.01);
    }
}
