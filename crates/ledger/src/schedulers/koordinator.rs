//! The format of Koordinator's record.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::vendors::nvidia;

#[derive(Deserialize)]
struct Record {
    #[serde(default)]
    gpu: Vec<Given>,
}

/// What a pod was given of one card.
#[derive(Deserialize)]
pub(crate) struct Given {
    /// The number of the card's device file.
    #[serde(default)]
    minor: u32,
    /// The card's UUID, which older versions leave out.
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    resources: BTreeMap<String, Value>,
}

/// The cards of a record, unless it is malformed.
pub(crate) fn read(record: &str) -> Option<Vec<Given>> {
    serde_json::from_str::<Record>(record).ok().map(|record| record.gpu)
}

impl Given {
    pub(crate) fn device_file(&self) -> String {
        format!("{}{}", nvidia::DEVICE_FILE, self.minor)
    }

    pub(crate) fn percent(&self, resource: &str) -> Option<f64> {
        let written = self.resources.get(resource)?;
        written
            .as_f64()
            .or_else(|| written.as_str()?.parse().ok())
            .filter(|percent| (0.0..=100.0).contains(percent))
    }
}
