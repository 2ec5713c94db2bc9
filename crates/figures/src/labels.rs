//! The labels of a series or a row.

use compact_str::CompactString;

/// Names with their values, in the order of the names. As in Prometheus, a missing label is an empty one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Labels(Vec<(CompactString, CompactString)>);

impl Labels {
    /// The value of one label.
    pub fn get(&self, name: &str) -> &str {
        self.iter().find(|&(own, _)| own == name).map_or("", |(_, value)| value)
    }

    /// Those of the labels that have one of these names.
    pub fn only(&self, names: &[&str]) -> Self {
        self.iter().filter(|(name, _)| names.contains(name)).collect()
    }

    /// All labels but one.
    pub fn without(&self, name: &str) -> Self {
        self.iter().filter(|&(own, _)| own != name).collect()
    }

    /// Each name with its value, which is not empty.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

impl<N: Into<CompactString>, V: Into<CompactString>> FromIterator<(N, V)> for Labels {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(labels: I) -> Self {
        let mut labels = Vec::from_iter(labels.into_iter().map(|(name, value)| (name.into(), value.into())));
        labels.retain(|(_, value)| !value.is_empty());
        labels.sort();
        labels.dedup();
        labels.shrink_to_fit();
        Self(labels)
    }
}
