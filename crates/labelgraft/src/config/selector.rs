//! Kubernetes label selectors, as `kubectl -l` takes them.

use std::fmt;
use std::sync::LazyLock;

use labelgraft_enrich::Entries;
use regex::Regex;

use crate::yaml::FromText;

/// One requirement, and the comma or the end after it.
static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u) ^ \s* (?:
        ! \s* (?<absent> [\w./-]+ )
        | (?<key> [\w./-]+ ) (?:
            \s* (?<sign> ==? | != | [<>] ) \s* (?<value> [\w.-]* )
            | \s+ (?<word> in | notin ) \s* \( (?<values> \s* [\w.-]* \s* (?: , \s* [\w.-]* \s* )* ) \)
        )?
    ) \s* (?<end> , | $ )";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone, Debug, Default)]
pub(crate) struct Selector {
    text: String,
    requirements: Vec<(String, Requirement)>,
}

#[derive(Clone, Debug)]
enum Requirement {
    Exists(bool),
    In(Vec<String>),
    NotIn(Vec<String>),
    Compares(std::cmp::Ordering, i64),
}

impl Selector {
    pub(crate) fn matches(&self, labels: &Entries) -> bool {
        self.requirements.iter().all(|(key, test)| {
            let value = labels.get(key);
            let is_in = |values: &[String]| values.iter().any(|candidate| Some(candidate.as_str()) == value);
            match test {
                Requirement::Exists(wanted) => value.is_some() == *wanted,
                Requirement::In(values) => is_in(values),
                Requirement::NotIn(values) => !is_in(values),
                Requirement::Compares(order, bound) => value
                    .and_then(|value| value.parse::<i64>().ok())
                    .is_some_and(|number| number.cmp(bound) == *order),
            }
        })
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.requirements.iter().map(|(key, _)| key.as_str())
    }
}

impl FromText for Selector {
    fn from_text(text: &str) -> Result<Self, String> {
        let mut requirements = Vec::new();
        let mut rest = text;
        let mut has_more = !text.trim().is_empty();
        while has_more {
            let invalid =
                || format!("expected a requirement such as `a=b`, `a in (b,c)` or `!a` at `{rest}`");
            let parts = REQUIREMENT.captures(rest).ok_or_else(invalid)?;
            let part = |name| parts.name(name).map_or("", |found| found.as_str());
            let values = |name| part(name).split(',').map(|value| value.trim().to_owned()).collect();
            let bound = || part("value").parse().map_err(|_| invalid());
            let test = match (part("sign"), part("word")) {
                ("=" | "==", _) => Requirement::In(values("value")),
                ("!=", _) => Requirement::NotIn(values("value")),
                ("<", _) => Requirement::Compares(std::cmp::Ordering::Less, bound()?),
                (">", _) => Requirement::Compares(std::cmp::Ordering::Greater, bound()?),
                (_, "in") => Requirement::In(values("values")),
                (_, "notin") => Requirement::NotIn(values("values")),
                _ => Requirement::Exists(part("absent").is_empty()),
            };
            requirements.push(([part("absent"), part("key")].concat(), test));
            has_more = part("end") == ",";
            rest = &rest[parts[0].len()..];
        }
        Ok(Self { text: text.to_owned(), requirements })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operator_selects_as_in_kubernetes() {
        let labels: Entries = [("app", "dcgm"), ("a.io/rank", "7"), ("empty", "")].into_iter().collect();
        let matches = |text| Selector::from_text(text).unwrap().matches(&labels);
        for text in [
            "",
            "app=dcgm",
            " app == dcgm , empty=",
            "app in (x, dcgm),!gone",
            "gone!=x,gone notin (x)",
            "a.io/rank>6",
        ] {
            assert!(matches(text), "{text}");
        }
        for text in [
            "app=dcg",
            "app!=dcgm",
            "app notin(dcgm)",
            "gone",
            "gone=",
            "!empty",
            "a.io/rank<7",
            "app>1",
            "app,gone",
        ] {
            assert!(!matches(text), "{text}");
        }
    }

    #[test]
    fn a_malformed_selector_is_refused() {
        for text in ["app: dcgm", "app=dcgm,", "app in dcgm", "app in (a b)", "=x", "!a=b", "rank>x", "app=*"]
        {
            assert!(Selector::from_text(text).is_err(), "{text}");
        }
    }
}
