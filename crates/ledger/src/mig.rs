//! The sizes of MIG instances, and of the cards that they are cut from.

use crate::vendors::nvidia::{OTHER_MIG_SLICES, USUAL_MIG_SLICES};

/// The compute slices of an instance: the 3 of `3g.40gb`.
pub(crate) fn slices_of_profile(profile: &str) -> Option<u8> {
    profile.split('.').find_map(|word| word.strip_suffix('g')?.parse().ok()).filter(|&slices| slices > 0)
}

/// The memory of an instance in GB: the 40 of `3g.40gb`.
pub(crate) fn gigabytes_of_profile(profile: &str) -> Option<u32> {
    profile.split(['.', '+', '-']).find_map(|word| word.strip_suffix("gb")?.parse().ok())
}

/// Whether two spellings are of one profile. Resources have `.me` for `+me`, and the exporter rounds the
/// memory otherwise than the device plugin does: its `1g.11gb` is the plugin's `1g.12gb`.
pub(crate) fn is_same_profile(one: &str, other: &str) -> bool {
    let gigabytes = |word: &str| word.strip_suffix("gb")?.parse::<f64>().ok();
    let is_same = |(one, other): (&str, &str)| match gigabytes(one).zip(gigabytes(other)) {
        // Of two profiles with the same slices, one has twice the other's memory.
        Some((one, other)) => one.max(other) <= 1.4 * one.min(other),
        None => one == other,
    };
    let [ones, others] = [one, other].map(|profile| profile.split(['.', '+']));
    ones.clone().count() == others.clone().count() && ones.zip(others).all(is_same)
}

/// The compute slices of a whole card.
pub(crate) fn slices_of_model(model: &str) -> u32 {
    // The exporter can be told to write dashes for blanks.
    let words = format!(" {} ", model.replace('-', " "));
    OTHER_MIG_SLICES
        .iter()
        .find(|(name, _)| words.contains(name))
        .map_or(USUAL_MIG_SLICES, |&(_, slices)| slices)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_known_however_its_memory_is_rounded() {
        for (exported, offered) in [
            ("1g.11gb", "1g.12gb"),
            ("7g.79gb", "7g.80gb"),
            ("1g.4gb", "1g.5gb"),
            ("1g.9gb+me", "1g.10gb.me"),
        ] {
            assert!(is_same_profile(exported, offered), "{exported}");
        }
        for (exported, offered) in
            [("1g.19gb", "1g.10gb"), ("3g.40gb", "4g.40gb"), ("1g.10gb", "1g.10gb.me"), ("", "1g.5gb")]
        {
            assert!(!is_same_profile(exported, offered), "{exported}");
        }
    }
}
