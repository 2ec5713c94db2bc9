//! Divides the cards into parts whose samples fit in memory, and in the store's limits.
//!
//! The last two characters of a UUID decide its part. So every card is in just one, even a card that the store
//! did not count, and a selector stays short however large the fleet is.

use crate::selector::{Operator, Selector};

/// About this many samples are fetched at once. As JSON they take 12 MB.
const SAMPLES_PER_PART: f64 = 500_000.0;

/// A series' labels take as much room as this many samples.
pub(crate) const SAMPLES_FOR_LABELS: f64 = 25.0;

const DIGITS: u32 = 16;

/// The cards whose UUIDs end in certain digits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    /// For the last character, and the one before it.
    classes: [Class; 2],
}

/// The hexadecimal digits that leave a remainder. What is no such digit counts as 0.
#[derive(Clone, Copy, Debug)]
struct Class {
    remainder: u32,
    divisor: u32,
}

impl Class {
    fn has(self, character: Option<char>) -> bool {
        character.and_then(|it| it.to_digit(DIGITS)).unwrap_or(0) % self.divisor == self.remainder
    }
}

/// Enough parts for so many samples, or 256.
pub(crate) fn parts(samples: f64) -> Vec<Part> {
    let count = ((samples / SAMPLES_PER_PART).ceil() as u32).clamp(1, DIGITS * DIGITS).next_power_of_two();
    let last = count.min(DIGITS);
    let part = |index| Part {
        classes: [
            Class { remainder: index % last, divisor: last },
            Class { remainder: index / last, divisor: count / last },
        ],
    };
    (0..count).map(part).collect()
}

impl Part {
    pub(crate) fn has(self, uuid: &str) -> bool {
        let mut from_end = uuid.chars().rev();
        self.classes.iter().all(|class| class.has(from_end.next()))
    }

    /// Those of a selector's series that are of this part.
    pub(crate) fn of(self, selector: &Selector) -> Selector {
        let mut selector = selector.clone();
        for (class, after) in self.classes.into_iter().zip(["", "."]).filter(|(class, _)| class.divisor > 1) {
            // The class of 0 has all that is in no other.
            let is_named = class.remainder > 0;
            let digits = "0123456789abcdefABCDEF".chars().filter(|&digit| class.has(Some(digit)) == is_named);
            let operator = if is_named { Operator::Matches } else { Operator::DoesNotMatch };
            selector = selector.and("UUID", operator, &format!(".*[{}]{after}", String::from_iter(digits)));
        }
        selector
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_card_is_selected_by_just_the_one_part_that_has_it() {
        let selects = |selector: &Selector, uuid: &str| {
            selector.0.iter().all(|matcher| {
                let pattern = regex::Regex::new(&format!("^{}$", matcher.value)).unwrap();
                pattern.is_match(uuid) == matches!(matcher.operator, Operator::Matches)
            })
        };
        for count in [1, 2, 16, 64] {
            let parts = parts(f64::from(count) * SAMPLES_PER_PART);
            assert_eq!(parts.len(), count as usize);
            for uuid in ["GPU-00", "GPU-3f", "GPU-F3", "GPU-zz", "GPU-1é", "7", ""] {
                let own = Vec::from_iter(parts.iter().map(|part| part.has(uuid)));
                let selected =
                    Vec::from_iter(parts.iter().map(|part| selects(&part.of(&Selector::default()), uuid)));
                assert_eq!(own.iter().filter(|&&has| has).count(), 1, "{uuid}");
                assert_eq!(selected, own, "{uuid}");
            }
        }
    }
}
