//! A reply's text, made piece by piece as it is sent.
//!
//! A month's jobs of a large fleet are over 40 MB as JSON, and a slow reader would keep all of that in memory.

use serde::Serialize;

/// A text whose pieces are each made when they are wanted.
pub struct Pieces(Box<dyn Iterator<Item = String> + Send>);

impl Pieces {
    pub(crate) fn new(pieces: impl Iterator<Item = String> + Send + 'static) -> Self {
        Self(Box::new(pieces))
    }

    /// This text, and then another.
    pub(crate) fn followed_by(self, next: impl Into<Self>) -> Self {
        Self::new(self.chain(next.into()))
    }

    /// A small value as JSON.
    pub(crate) fn json(value: &impl Serialize) -> Self {
        serde_json::to_string(value).expect("every key is text").into()
    }

    /// A JSON array of items that are JSON.
    pub(crate) fn array(items: impl Iterator<Item = Self> + Send + 'static) -> Self {
        Self::from("[").followed_by(with_commas(items)).followed_by("]")
    }

    /// A JSON object of values that are JSON.
    pub(crate) fn object(fields: Vec<(&'static str, Self)>) -> Self {
        let fields =
            fields.into_iter().map(|(key, value)| Self::json(&key).followed_by(":").followed_by(value));
        Self::from("{").followed_by(with_commas(fields)).followed_by("}")
    }
}

fn with_commas(items: impl Iterator<Item = Pieces> + Send + 'static) -> Pieces {
    Pieces::new(
        items
            .enumerate()
            .flat_map(|(place, item)| (place > 0).then(|| ",".to_owned()).into_iter().chain(item)),
    )
}

impl From<String> for Pieces {
    fn from(text: String) -> Self {
        Self::new(std::iter::once(text))
    }
}

impl From<&str> for Pieces {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Iterator for Pieces {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        self.0.next()
    }
}
