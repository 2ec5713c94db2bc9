//! What the rows of an answer leave out.

use std::fmt;

/// Something that a reader must know to take the figures rightly. It is displayed as a sentence.
#[derive(Clone, Debug, PartialEq)]
pub enum Caveat {
    /// There is no ledger at present.
    NoLedger,
    /// No row has this label, which the selection groups or filters by.
    AbsentLabel(String),
    /// This model has GPU-hours without a price.
    Unpriced(String),
    /// This part of the GPUs, from 0 to 1, has no activity reading.
    NoActivity(f64),
    /// This part of the GPUs, from 0 to 1, has no power reading.
    NoPower(f64),
    /// Unseen grants of this resource are amounts of memory or cores, which are no count of devices.
    Uncounted(String),
    /// The proxy could not scrape a target of this upstream.
    UpstreamDown(String),
    /// The rows sum to this many times the cards that there are.
    Overcounted(f64),
}

impl Caveat {
    /// Whether the figures may be too high, so that no one should be billed by them.
    pub fn spoils_bill(&self) -> bool {
        matches!(self, Self::Overcounted(_))
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoLedger => write!(
                f,
                "it has no labelgraft_gpu_share series now; check that a dcgm upstream is up, with its ledger on"
            ),
            Self::AbsentLabel(label) => write!(f, "no row has the label `{label}`"),
            Self::Unpriced(model) => write!(
                f,
                "the model `{model}` has no price for some or all of its hours, so rows with them have no cost"
            ),
            Self::NoActivity(part) => write!(
                f,
                "{:.2}% of the GPUs had no activity reading, and count as neither busy nor idle",
                part * 100.0
            ),
            Self::NoPower(part) => {
                write!(f, "{:.2}% of the GPUs had no power reading, so their power is left out", part * 100.0)
            }
            Self::Uncounted(resource) => {
                write!(f, "unseen grants of `{resource}` are left out, because it does not count devices")
            }
            Self::UpstreamDown(upstream) => {
                write!(f, "a target of the upstream `{upstream}` is down, so any GPUs of it are left out")
            }
            Self::Overcounted(times) => write!(
                f,
                "the rows sum to {:.2}% of the fleet, because scrapes with the same timestamp \
                 give a card different labels",
                times * 100.0
            ),
        }
    }
}
