//! The file of `--prices`: each model's name, and its price for a GPU-hour.

use std::path::Path;

use indexmap::IndexMap;
use labelgraft_figures::{InputError, Prices};

use crate::files::{self, FileError};
use crate::yaml::{Document, FromText, Node, Place, Scalar};

struct Price(f64);

impl FromText for Price {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse()
            .map(Self)
            .map_err(|_| format!("`{text}` is not a price; write a bare number, such as 2.5"))
    }
}

pub(super) fn read(path: &Path) -> Result<Prices, FileError> {
    let text = files::read_text(path, files::SETTINGS_BYTES)?;
    let document = Document { path, text: &text };
    let node = document.read()?;
    if !matches!(node, Node::Map(_)) {
        return Err(FileError::new(path, "it must have a line for each model, such as `NVIDIA L4: 0.5`"));
    }
    let prices: IndexMap<String, Scalar<Price>> =
        node.into_settings().map_err(|problem| document.point_at(&problem))?;
    let prices = prices.into_iter().map(|(model, Scalar(Price(price)))| (model, price));
    Prices::fixed(prices).map_err(|error| match &error {
        InputError::Price(model) => document.point_at(&Place::of(&[model]).problem(&error)),
        _ => FileError::new(path, error),
    })
}
