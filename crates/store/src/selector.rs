//! Which series are wanted. A value is always quoted, so no one's text can become a part of a query.

use std::fmt;

use labelgraft_figures::Labels;

/// How a label is held against a value. The numbers are those of remote read.
#[derive(Clone, Copy, strum::Display)]
pub(crate) enum Operator {
    #[strum(to_string = "=")]
    Is = 0,
    #[strum(to_string = "!=")]
    IsNot = 1,
    #[strum(to_string = "=~")]
    Matches = 2,
}

#[derive(Clone)]
pub(crate) struct Matcher {
    pub label: String,
    pub operator: Operator,
    pub value: String,
}

/// Conditions on labels. It is displayed as PromQL, to follow a metric's name.
#[derive(Clone, Default)]
pub(crate) struct Selector(pub Vec<Matcher>);

impl Selector {
    /// Those of its series in which a label has one of these values.
    pub(crate) fn and_any_of(&self, label: &str, values: &[impl AsRef<str>]) -> Self {
        let mut pattern = String::new();
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                pattern.push('|');
            }
            // A hyphen is left as it is, which keeps a list of UUIDs short in a URL.
            for character in value.as_ref().chars() {
                if r"\.+*?()|[]{}^$".contains(character) {
                    pattern.push('\\');
                }
                pattern.push(character);
            }
        }
        self.and(label, Operator::Matches, &pattern)
    }

    /// Whether a series has one of the values of each [`Self::and_any_of`], for a selector that has nothing else.
    pub(crate) fn lists(&self, series: &Labels) -> bool {
        self.0
            .iter()
            .all(|it| it.value.split('|').any(|value| value.replace('\\', "") == series.get(&it.label)))
    }

    pub(crate) fn and(&self, label: &str, operator: Operator, value: &str) -> Self {
        let more = Matcher { label: label.to_owned(), operator, value: value.to_owned() };
        Self(self.0.iter().cloned().chain([more]).collect())
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A JSON string is a PromQL string too.
        let write =
            |it: &Matcher| format!("{}{}{}", it.label, it.operator, serde_json::Value::from(&*it.value));
        write!(f, "{{{}}}", Vec::from_iter(self.0.iter().map(write)).join(", "))
    }
}
