//! What the rows of an answer leave out.

use std::fmt;

use crate::Filter;

/// Something that a reader must know to take the figures rightly. It is displayed as a sentence.
#[derive(Clone, Debug, PartialEq)]
pub enum Caveat {
    /// There is no ledger at present.
    NoLedger,
    /// The scraper replaced the holders' names with the proxy's own, so no figure can be used.
    LabelsNotHonoured,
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
    /// No row passes this filter.
    NoFit {
        /// The filter.
        filter: Filter,
        /// The values of its label that are most like it, the nearest first.
        nearest: Vec<String>,
    },
    /// This part of the cards' time, from 0 to 1, is in no row.
    RowsLost(f64),
    /// Something in the price file does nothing, as this sentence says.
    OfPriceFile(String),
    /// Overhead was to be spread, and the cost of some of the fleet's hours is not known.
    NoOverhead,
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoLedger => write!(
                f,
                "it has no labelgraft_gpu_share series now; check that a dcgm or amd upstream is up, with its ledger on"
            ),
            Self::LabelsNotHonoured => write!(
                f,
                "its ledger rows have `exported_pod`, so `pod` names the proxy and not the holder; \
                 scrape the proxy with `honor_labels: true`"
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
            Self::NoFit { filter, nearest } => {
                write!(f, "no row fits `{}={}`", filter.label(), filter.text())?;
                if nearest.is_empty() {
                    Ok(())
                } else {
                    write!(f, "; the nearest: `{}`", nearest.join("`, `"))
                }
            }
            Self::OfPriceFile(warning) => write!(f, "{warning}"),
            Self::NoOverhead => {
                write!(f, "the cost of some of the fleet's hours is not known, so neither is the overhead")
            }
            Self::RowsLost(part) => write!(
                f,
                "{:.2}% of the cards' time is in no row, because the store lacks some of their rows",
                part * 100.0
            ),
        }
    }
}
