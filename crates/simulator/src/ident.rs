//! Identifiers that look random but follow from a name, so that every run gives the same cluster.

/// FNV-1a with a SplitMix finish. The standard hasher may change between Rust releases.
pub(crate) fn hash(seed: &str) -> u64 {
    mix(seed
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325, |h, byte| (h ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)))
}

fn mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A number from 0 up to 1.
pub(crate) fn fraction(seed: &str) -> f64 {
    (hash(seed) >> 11) as f64 / (1u64 << 53) as f64
}

fn spell(seed: &str, alphabet: &[u8], length: usize) -> String {
    std::iter::successors(Some(hash(seed)), |state| Some(mix(*state)))
        .take(length)
        .map(|state| char::from(alphabet[(state % alphabet.len() as u64) as usize]))
        .collect()
}

pub(crate) fn hex(seed: &str, length: usize) -> String {
    spell(seed, b"0123456789abcdef", length)
}

/// The ending of a generated name, in the letters that Kubernetes uses for them.
pub(crate) fn suffix(seed: &str, length: usize) -> String {
    spell(seed, b"bcdfghjklmnpqrstvwxz2456789", length)
}

pub(crate) fn uuid(seed: &str) -> String {
    let h = hex(seed, 30);
    format!("{}-{}-4{}-a{}-{}", &h[..8], &h[8..12], &h[12..15], &h[15..18], &h[18..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uuid_has_the_usual_groups_and_follows_its_seed() {
        assert_eq!(uuid("a").split('-').map(str::len).collect::<Vec<_>>(), [8, 4, 4, 4, 12]);
        assert_eq!(uuid("a"), uuid("a"));
        assert_ne!(uuid("a"), uuid("b"));
    }
}
