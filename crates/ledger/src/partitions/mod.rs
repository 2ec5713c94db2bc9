//! Cards that are cut into partitions of one size, each of which the exporter lists as a device of its own.
//!
//! The devices are first put together into cards. Later a card's share and work are divided among its partitions.

mod assemble;
mod shares;
mod work;

use labelgraft_enrich::Text;

pub(crate) use self::assemble::{Listing, assemble};
pub(crate) use self::shares::allocate;
use crate::fields::Quantity;
use crate::readings::CardReadings;

/// The id of the partition whose series have the readings of the whole card.
const FIRST: &str = "0";

/// How one vendor's cards are cut, and how its exporter shows that.
#[derive(Debug)]
pub(crate) struct Partitioning {
    /// The label that the partitions of one card have in common.
    pub serial_label: &'static str,
    pub part_number_label: &'static str,
    /// The label with a partition's number on its card, from 0.
    pub id_label: &'static str,
    pub mode_label: &'static str,
    /// Whether a device's serial tells its card from all others, given its partition's id.
    pub is_serial_of_card: fn(&str, &str) -> bool,
    pub modes: &'static [(&'static str, Cut)],
    /// The compute slices of a card, by a word of its model's name.
    pub slices_of_models: &'static [(&'static str, u32)],
    /// The most compute slices that any model has.
    pub most_slices: u32,
    /// The mode that a resource is for, if it is for only one.
    pub mode_of_resource: fn(&str) -> Option<&str>,
    /// What the first partition's series say of the whole card.
    pub of_card: &'static [Quantity],
}

/// What a mode does to a card.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cut {
    Whole,
    /// It has so many partitions.
    Into(u32),
    /// It has one for each of its compute slices.
    IntoSlices,
}

/// What is known of a card that is cut.
pub(crate) struct Partitions {
    /// `None` where its mode is not known, or its partitions cannot be told from those of other cards.
    cut: Option<Cut>,
    mode: Text,
}

impl Partitioning {
    fn cut(&self, mode: &str) -> Option<Cut> {
        self.modes.iter().find(|(name, _)| *name == mode).map(|&(_, cut)| cut)
    }

    /// Whether a container with this resource may be on this card.
    pub(crate) fn fits(&self, resource: &str, card: &CardReadings) -> bool {
        let Some(wanted) = (self.mode_of_resource)(resource) else { return true };
        match &card.partitions {
            Some(partitions) => partitions.cut.is_none() || partitions.mode == wanted,
            None => self.cut(wanted) == Some(Cut::Whole),
        }
    }
}
