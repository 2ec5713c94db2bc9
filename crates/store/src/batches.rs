//! Divides the cards into batches whose samples fit in memory, and in the store's limits.

use std::collections::BTreeMap;

use labelgraft_figures::Labels;

use crate::SourceError;
use crate::selector::Selector;

/// About this many samples of one gauge are fetched at once. That is a day of 100 cards, at one a minute.
pub(crate) const SAMPLES_PER_BATCH: f64 = 150_000.0;

/// The most text that the UUIDs of a batch may take. Many gateways refuse a URL of over 8 KiB.
const UUID_BYTES_PER_BATCH: usize = 4500;

/// The labels by which a count of the cards' samples must be grouped.
pub(crate) const LISTED_BY: &str = "cluster, UUID, exported_pod";

/// Fails if the scraper has replaced the holders' names with the proxy's own. `when` says when that was.
pub(crate) fn check_labels_honoured(cards: &[(Labels, f64)], when: &str) -> Result<(), SourceError> {
    if cards.iter().all(|(labels, _)| labels.get("exported_pod").is_empty()) {
        Ok(())
    } else {
        Err(SourceError::LabelsNotHonoured(when.to_owned()))
    }
}

/// A selector for each batch of these cards, which come with the number of their samples.
pub(crate) fn by_uuid(cards: &[(Labels, f64)]) -> Vec<Selector> {
    let mut samples_by_uuid = BTreeMap::<_, f64>::new();
    for (labels, samples) in cards {
        *samples_by_uuid.entry(labels.get("UUID")).or_default() += samples;
    }
    let mut batches: Vec<Vec<&str>> = Vec::new();
    let (mut samples_so_far, mut bytes_so_far) = (0.0, 0);
    for (uuid, samples) in samples_by_uuid {
        samples_so_far += samples;
        bytes_so_far += uuid.len() + 1;
        match batches.last_mut() {
            Some(batch) if samples_so_far <= SAMPLES_PER_BATCH && bytes_so_far <= UUID_BYTES_PER_BATCH => {
                batch.push(uuid);
            }
            _ => {
                batches.push(vec![uuid]);
                (samples_so_far, bytes_so_far) = (samples, uuid.len() + 1);
            }
        }
    }
    batches.iter().map(|uuids| Selector::any_of("UUID", uuids)).collect()
}
