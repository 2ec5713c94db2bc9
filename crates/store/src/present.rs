//! The ledger's newest samples in a store.

use futures_util::{StreamExt, TryStreamExt, stream};
use labelgraft_figures::{Caveat, Gauge, Period, Samples, Series};
use labelgraft_ledger::names::SHARE;

use crate::parts::{SAMPLES_FOR_LABELS, parts};
use crate::selector::Selector;
use crate::{SourceError, Store};

const REQUESTS_AT_ONCE: usize = 2;

/// A store that is written to from afar gets a scrape in batches, over up to this many seconds.
const SECONDS_TO_ARRIVE: f64 = 30.0;

/// About how many samples are fetched of each series.
const SAMPLES_PER_SERIES: f64 = 20.0;

impl Store {
    /// The last few minutes of the cards that the store has now.
    pub async fn present(&self, gauges: &[Gauge]) -> Result<Samples, SourceError> {
        let now = self.clock().await?;
        let cards = self.query(&format!("count by (cluster, UUID, exported_pod) ({SHARE})"), now).await?;
        if cards.iter().any(|(card, _)| !card.get("exported_pod").is_empty()) {
            return Err(SourceError::Unusable(Caveat::LabelsNotHonoured));
        }
        let rows: f64 = cards.iter().map(|(_, rows)| rows).sum();
        let now_millis = (now * 1000.0) as i64;
        let keep = |metric, mut series: Series| {
            series.points.retain(|point| point.millis <= now_millis);
            (Gauge::named(metric).expect("a gauge was asked for"), series)
        };

        let reader = self.reader().await;
        let mut requests = Vec::new();
        for gauges in gauges.chunk_by(|&a, &b| Samples::minutes_needed(a) == Samples::minutes_needed(b)) {
            let minute = now as i64 / 60;
            let time = Period { start: minute - Samples::minutes_needed(gauges[0]), end: minute + 1 };
            for part in parts(rows * gauges.len() as f64 * (SAMPLES_PER_SERIES + SAMPLES_FOR_LABELS)) {
                let reader = &reader;
                requests.push(async move {
                    let metrics = Vec::from_iter(gauges.iter().map(|gauge| gauge.name()));
                    reader.samples(&metrics, &part.of(&Selector::default()), time, time.minutes(), keep).await
                });
            }
        }
        let mut answers = stream::iter(requests).buffered(REQUESTS_AT_ONCE);
        let mut samples = Samples::default();
        while let Some(answer) = answers.try_next().await? {
            answer.into_iter().for_each(|(gauge, series)| samples.add(gauge, series));
        }
        samples.note_arriving_since(now_millis - (SECONDS_TO_ARRIVE * 1000.0) as i64);
        // A range has the last samples of a card that has since gone. Only an instant query knows of that.
        samples.retain_cards(cards.iter().map(|(card, _)| card));
        Ok(samples)
    }
}
