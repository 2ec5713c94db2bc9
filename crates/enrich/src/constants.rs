//! The labels that every series gets.

use labelgraft_exposition::Label;

use crate::Added;
use crate::added::Cut;

/// Labels that every series gets, enriched or not. No limit applies to them.
#[derive(Clone, Debug, Default)]
pub struct Constants {
    /// Each name with its value, which is not escaped.
    pub(crate) pairs: Vec<(String, String)>,
    /// The same as an [`Added`].
    text: String,
    cuts: Vec<Cut>,
}

impl Constants {
    /// Adds a label, whose value must not be empty.
    pub fn add(&mut self, name: &str, value: &str) {
        self.pairs.push((name.to_owned(), value.to_owned()));
        self.cuts.push(Cut::write(&mut self.text, 0, name, value));
    }

    /// The value of the label `name`, which is not escaped.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.pairs.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// The labels, with their values escaped.
    pub fn labels(&self) -> impl Iterator<Item = Label<'_>> {
        self.added().labels()
    }

    pub(crate) fn added(&self) -> Added<'_> {
        Added { text: &self.text, cuts: &self.cuts }
    }
}
