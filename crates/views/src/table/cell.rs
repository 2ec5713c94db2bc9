//! A table's columns and cells.

use std::borrow::Cow;

use crate::export::rounded;
use crate::unit::Unit;

/// A column. One without a heading is only in JSON and CSV.
#[derive(Clone)]
pub(crate) struct Column {
    pub(super) key: Cow<'static, str>,
    pub(super) heading: Cow<'static, str>,
    /// `None` for text.
    pub(super) unit: Option<Unit>,
}

pub(crate) const fn text(key: &'static str, heading: &'static str) -> Column {
    Column { key: Cow::Borrowed(key), heading: Cow::Borrowed(heading), unit: None }
}

/// The column of a label that a request names.
pub(crate) fn label(name: &str) -> Column {
    Column { key: name.to_owned().into(), heading: name.to_owned().into(), unit: None }
}

pub(crate) const fn figure(key: &'static str, heading: &'static str, unit: Unit) -> Column {
    Column { key: Cow::Borrowed(key), heading: Cow::Borrowed(heading), unit: Some(unit) }
}

/// A text or a figure, with the way in which a page shows it.
#[derive(Clone, Default)]
pub(crate) struct Cell {
    pub text: String,
    pub(super) value: Option<f64>,
    pub link: Option<String>,
    /// What its link says if it has no text.
    pub when_empty: &'static str,
    /// The class that colours a text's badge, or a ratio's bar.
    pub badge: Option<&'static str>,
    /// A second line, which repeats columns that have no heading.
    pub(super) aside: String,
}

impl Cell {
    pub(crate) fn link(text: &str, link: String) -> Self {
        Self { link: (!text.is_empty()).then_some(link), ..Self::from(text) }
    }

    /// Makes it a link if there is one, with a text for a page to show in place of none.
    pub(crate) fn leading_to(self, link: Option<String>, when_empty: &'static str) -> Self {
        Self { link, when_empty, ..self }
    }

    pub(crate) fn badge(text: &str, class: &'static str) -> Self {
        Self { badge: Some(class), ..Self::from(text) }
    }

    pub(crate) fn coloured(self, badge: Option<&'static str>) -> Self {
        Self { badge, ..self }
    }

    pub(crate) fn aside(self, aside: &[&str]) -> Self {
        let parts: Vec<_> = aside.iter().copied().filter(|part| !part.is_empty()).collect();
        Self { aside: parts.join(" · "), ..self }
    }

    /// The length of a ratio's bar, in percent.
    pub(super) fn bar(&self, column: &Column) -> Option<u8> {
        let ratio = self.value?.clamp(0.0, 1.0);
        (column.unit == Some(Unit::Ratio)).then_some((ratio * 100.0).round() as u8)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }
}

impl From<Option<f64>> for Cell {
    fn from(value: Option<f64>) -> Self {
        Self { value: value.map(rounded), ..Self::default() }
    }
}
