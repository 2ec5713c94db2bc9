//! Amounts in a currency's smallest unit, and their division into parts that add up.

use std::str::FromStr;

use crate::InputError;

/// An ISO 4217 currency. The default is one that has no name, and has cents.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Currency(Option<iso_currency::Currency>);

impl FromStr for Currency {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let currency = iso_currency::Currency::from_code(&text.trim().to_uppercase());
        currency.map(Some).map(Self).ok_or_else(|| InputError::Currency(text.to_owned()))
    }
}

impl Currency {
    /// The default.
    pub const NAMELESS: Self = Self(None);

    /// Its three letters, or none.
    pub fn code(self) -> &'static str {
        self.0.map_or("", |currency| currency.code())
    }

    /// The decimals of its smallest unit.
    pub fn decimals(self) -> usize {
        self.0.and_then(iso_currency::Currency::exponent).unwrap_or(2).into()
    }

    fn units_per_whole(self) -> f64 {
        10_f64.powi(self.decimals() as i32)
    }

    /// The nearest amount that can be paid. A half goes up, whatever noise its sum has gathered.
    pub fn round(self, amount: f64) -> f64 {
        // Adding 0 turns -0 into 0.
        without_noise(amount * self.units_per_whole()).round() / self.units_per_whole() + 0.0
    }

    /// Divides a rounded amount in proportion to some weights, which have its sign. The parts add up to it, and
    /// the units that are left over go to those that rounding down has cost the most.
    pub(crate) fn divide(self, amount: f64, weights: &[f64]) -> Vec<f64> {
        let all: f64 = weights.iter().sum();
        if all == 0.0 {
            return vec![0.0; weights.len()];
        }
        let units = (amount.abs() * self.units_per_whole()).round();
        // Where the weights are the parts' own amounts, one that can be paid as it is stays as it is.
        let is_their_sum = (units - all.abs() * self.units_per_whole()).abs() < 1.0;
        let units_per_weight = if is_their_sum { self.units_per_whole() } else { units / all.abs() };
        let exact =
            Vec::from_iter(weights.iter().map(|weight| without_noise(weight.abs() * units_per_weight)));
        let mut parts = Vec::from_iter(exact.iter().map(|part| part.floor()));
        let mut by_loss = Vec::from_iter(0..parts.len());
        by_loss.sort_by(|&a, &b| without_noise(exact[b].fract()).total_cmp(&without_noise(exact[a].fract())));
        let left_over = units - parts.iter().sum::<f64>();
        by_loss.into_iter().take(left_over as usize).for_each(|index| parts[index] += 1.0);
        parts.into_iter().map(|part| amount.signum() * part / self.units_per_whole() + 0.0).collect()
    }
}

/// The order of a sum changes its last digits, and must not change a bill.
fn without_noise(units: f64) -> f64 {
    (units * 1e4).round() / 1e4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_currency_has_its_own_smallest_unit() {
        let rounded = ["eur", "JPY", "KWD"].map(|code| code.parse::<Currency>().unwrap().round(1.0054));
        assert_eq!(rounded, [1.01, 1.0, 1.005]);
        assert_eq!(Currency::default().round(1.005), 1.01);
        assert!("€".parse::<Currency>().is_err());
    }

    #[test]
    fn parts_add_up_and_an_exact_one_stays_exact() {
        let divide = |amount, weights: &[f64]| Currency::default().divide(amount, weights);
        assert_eq!(divide(1.0, &[1.0, 1.0, 1.0]), [0.34, 0.33, 0.33]);
        assert_eq!(divide(-1.0, &[-1.0, 0.0, -2.0]), [-0.33, 0.0, -0.67]);
        assert_eq!(divide(8.01, &[0.007, 8.0, 0.007]), [0.01, 8.0, 0.0]);
    }
}
