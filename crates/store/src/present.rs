//! The ledger's newest samples in a store.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use labelgraft_figures::definitions::CARD_KEY;
use labelgraft_figures::{Gauge, Samples};
use strum::IntoEnumIterator;

use crate::batches::{self, LISTED_BY};
use crate::selector::Selector;
use crate::{REQUESTS_AT_ONCE, SourceError, Store};

/// Up to this many rows are fetched in one answer for each gauge.
const ROWS_AT_ONCE: f64 = 5000.0;

impl Store {
    /// The last few minutes of the cards that the store has now.
    pub(crate) async fn present(&self) -> Result<Samples, SourceError> {
        // All queries must be of one instant.
        let now = self.clock().await?;
        let cards = self.query(&format!("count by ({LISTED_BY}) ({})", Gauge::Share.name()), now).await?;
        batches::check_labels_honoured(&cards, "at present")?;
        let rows: f64 = cards.iter().map(|(_, rows)| rows).sum();
        let batches = if rows <= ROWS_AT_ONCE { vec![Selector::default()] } else { batches::by_uuid(&cards) };

        let mut requests = Vec::new();
        for batch in &batches {
            for gauge in Gauge::iter() {
                let answer = self.query_samples(gauge.name(), batch, Samples::minutes_needed(gauge), now);
                requests.push(async move { answer.await.map(|answer| (gauge, answer)) });
            }
        }
        let mut answers = stream::iter(requests).buffered(REQUESTS_AT_ONCE);
        let mut samples = Samples::default();
        while let Some((gauge, answer)) = answers.try_next().await? {
            answer.into_iter().for_each(|series| samples.add(gauge, series));
        }

        // A range has the last samples of a card that has since gone. Only an instant query knows of that.
        let present: BTreeSet<_> = cards.iter().map(|(labels, _)| labels.only(CARD_KEY)).collect();
        samples.retain_cards(|card| present.contains(card));
        Ok(samples)
    }
}
