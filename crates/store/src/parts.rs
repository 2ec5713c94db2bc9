//! Divides the cards into parts whose samples fit in memory, and in the store's limits.
//!
//! The last three characters of a UUID decide its part. So every card is in just one, even a card that the store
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
    /// From the last character backwards.
    classes: [Class; 3],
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

    fn pattern(self) -> String {
        // The class of 0 has all that is in no other.
        let is_named = self.remainder > 0;
        let digits = "0123456789abcdefABCDEF".chars().filter(|&digit| self.has(Some(digit)) == is_named);
        format!("[{}{}]", if is_named { "" } else { "^" }, String::from_iter(digits))
    }
}

/// Enough parts for so many samples, or 4,096.
pub(crate) fn parts(samples: f64) -> Vec<Part> {
    let count = ((samples / SAMPLES_PER_PART).ceil() as u32).clamp(1, DIGITS.pow(3)).next_power_of_two();
    let class = |index: u32, place| {
        let divisor = (count / DIGITS.pow(place)).clamp(1, DIGITS);
        Class { remainder: index / DIGITS.pow(place) % divisor, divisor }
    };
    (0..count).map(|index| Part { classes: [0, 1, 2].map(|place| class(index, place)) }).collect()
}

impl Part {
    pub(crate) fn has(self, uuid: &str) -> bool {
        let mut from_end = uuid.chars().rev();
        self.classes.iter().all(|class| class.has(from_end.next()))
    }

    /// Those of a selector's series that are of this part. With one matcher, the store looks up no other card.
    pub(crate) fn of(self, selector: &Selector) -> Selector {
        if self.classes[0].divisor == 1 {
            return selector.clone();
        }
        let mut pattern = ".*".to_owned();
        let mut may_be_shorter = true;
        for class in self.classes.iter().rev().filter(|class| class.divisor > 1) {
            pattern += &class.pattern();
            may_be_shorter &= class.has(None);
            if may_be_shorter {
                pattern = format!("({pattern})?");
            }
        }
        selector.and("UUID", Operator::Matches, &pattern)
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
                pattern.is_match(uuid)
            })
        };
        for count in [1, 2, 16, 64, 512] {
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
