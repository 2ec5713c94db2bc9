//! The cards that a scheduler's record names, for a proxy that sees no exporter and keeps no ledger.

use labelgraft_enrich::Text;

use super::spec::{MAX_NAMED_CARDS, PodSpec};
use crate::schedulers::vgpu::{SCHEDULERS, card_of, records, slots_from_last};
use crate::schedulers::{KOORDINATOR_KEY, koordinator};

impl PodSpec<'_> {
    /// The cards of which HAMi, Volcano or Koordinator has given it a part. Each has one name on its node.
    pub fn recorded_cards(&self) -> Vec<Text> {
        let mut cards = Vec::new();
        for (index, scheduler) in SCHEDULERS.iter().enumerate() {
            let Some(annotation) = self.record(scheduler.allocation_key) else { continue };
            let holding =
                self.containers.iter().filter(|it| it.vgpu_limits(self.gpu_resources)[index].is_some());
            let slots = slots_from_last(annotation).take(holding.count());
            cards.extend(slots.flat_map(records).map(|record| Text::from(card_of(record))));
        }
        let given = self.record(KOORDINATOR_KEY).and_then(koordinator::read);
        cards.extend(given.into_iter().flatten().map(|given| Text::from(given.device_file())));
        cards.truncate(MAX_NAMED_CARDS);
        cards
    }
}
