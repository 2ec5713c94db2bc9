//! Gives a readable model to the cards whose exporter names none, so that they can be priced.

use labelgraft_enrich::{List, Reads, Snapshot, Source, Text};
use labelgraft_exposition::escape;

use crate::dra::SliceIndex;
use crate::readings::CardReadings;
use crate::vendors::{self, Vendor};

pub(crate) fn add_reads(reads: &mut Reads) {
    for key in vendors::ALL.iter().filter_map(|vendor| vendor.model_label) {
        reads.add_source(&Source::Key(List::NodeLabels, key.into()));
    }
}

/// The exporter's name goes first, then the node's, and last the card's part number.
pub(crate) fn complete(card: &mut CardReadings, vendor: &Vendor, node: &str, cluster: &Snapshot) {
    if card.model.is_empty() {
        card.model = of_node(vendor, node, cluster).unwrap_or_else(|| card.part_number.clone());
    }
}

/// The one model that the node's label or its ResourceSlices name. Both have underscores for blanks.
fn of_node(vendor: &Vendor, node: &str, cluster: &Snapshot) -> Option<Text> {
    let key = vendor.model_label?;
    let labelled = cluster.node(node).and_then(|node| node.metadata.labels.get(key));
    let labelled = labelled.filter(|name| !name.is_empty());
    let listed = || cluster.index::<SliceIndex>()?.only_model_on(node, vendor);
    Some(escape(&labelled.or_else(listed)?.replace('_', " ")).into())
}
