//! Whether a part of a card has a holder.

use crate::Labels;

/// Each ledger row is `Held`, `Unknown` or `Free`, so those three sum to the fleet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum State {
    /// A known container holds it. Only these GPUs count as allocated.
    Held,
    /// Its holders cannot be told. Its labels may name one of them, who is not to be billed for it.
    Unknown,
    /// No one holds it.
    Free,
    /// Devices that pods were granted and no row shows. They are among the others already, and have no cost.
    Unseen,
}

impl State {
    /// The state of the ledger row with these labels.
    pub fn of_row(labels: &Labels) -> Self {
        if labels.get("sharing") == "unknown" {
            Self::Unknown
        } else if labels.get("pod").is_empty() {
            Self::Free
        } else {
            Self::Held
        }
    }

    /// [`Self::of_row`] as matchers, for the recording rules.
    pub fn matchers(self) -> Option<&'static str> {
        match self {
            Self::Held => Some(r#"pod!="", sharing!="unknown""#),
            Self::Unknown => Some(r#"sharing="unknown""#),
            Self::Free => Some(r#"pod="", sharing!="unknown""#),
            Self::Unseen => None,
        }
    }

    /// Its name in the `state` column.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
