//! Names of files, made from text that tenants wrote.

use labelgraft_figures::{Bill, Labels};
use sha2::{Digest, Sha256};

use crate::unit::Locale;

const MAX_LENGTH: usize = 100;

fn is_plain(character: char) -> bool {
    matches!(character, 'a'..='z' | '0'..='9' | '-' | '.')
}

/// A group's values and the bill's period. Values that had to be changed get a hash, which tells them apart even
/// where a system ignores case.
pub(super) fn of(bill: &Bill, group: &Labels) -> String {
    let values = Vec::from_iter(bill.terms.selection.by().iter().map(|label| group.get(label)));
    format!("{}-{}", stem(&values), Locale::of(&bill.terms.card).period_in_name(bill.terms.period))
}

fn stem(values: &[&str]) -> String {
    let plain =
        |value: &&str| match value.to_lowercase().replace(|it| !is_plain(it), "-").trim_matches(['-', '.']) {
            "" => "none".to_owned(),
            plain => plain.to_owned(),
        };
    let mut stem = Vec::from_iter(values.iter().map(plain)).join("_");
    stem.truncate(MAX_LENGTH);
    if stem == values.join("_") && !values.iter().any(|value| value.contains('_')) {
        return stem;
    }
    let hash = Sha256::digest(serde_json::to_vec(values).expect("texts are JSON"));
    format!("{stem}~{}", &format!("{hash:x}")[..16])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn any_values_give_a_plain_name_of_their_own() {
        assert_eq!([stem(&["vision"]), stem(&["ada.l", "eu-1"])], ["vision", "ada.l_eu-1"]);
        let long = "x".repeat(300);
        let values = [
            "vision",
            "Vision",
            "../vision",
            "-vision",
            ".vision",
            "",
            "none",
            "é",
            "a/b",
            "a-b",
            "a_b",
            &long,
            &long[1..],
        ];
        let mut stems = BTreeSet::from_iter(values.map(|value| stem(&[value])));
        stems.extend([stem(&["a", "b"]), stem(&["a_", "b"]), stem(&["a", "_b"])]);
        assert_eq!(stems.len(), values.len() + 3);
        for stem in stems {
            let is_safe =
                stem.chars().all(|it| is_plain(it) || "_~".contains(it)) && !stem.starts_with(['.', '-']);
            assert!(is_safe && stem.len() < 120, "{stem}");
        }
    }
}
