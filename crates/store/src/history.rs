//! The hours of a period, read a week at a time and not remembered.

use labelgraft_figures::{
    Caveat, DAY_MINUTES, Gauge, HOUR_MINUTES, History, Hours, Period, Selection, Steps,
};

use crate::digests::Wanted;
use crate::{SourceError, Store, this_minute};

const REQUESTS_AT_ONCE: usize = 4;

/// For each request, Prometheus reads the labels of all its cards' series in a block, which can be a month long.
const MINUTES_AT_ONCE: i64 = 7 * DAY_MINUTES;

impl Store {
    /// The sums of a period. `progress` is told the part of the work that is done, from 0 to 1.
    pub async fn history(
        &self,
        selection: &Selection,
        period: Period,
        mut progress: impl FnMut(f64),
    ) -> Result<History, SourceError> {
        let reader = self.reader().await;
        let wanted = |gauges| Wanted { gauges, requests_at_once: REQUESTS_AT_ONCE, ..Wanted::default() };
        let mut hours = Hours::new(selection, period);
        // No store's clock is a day ahead of ours.
        let weeks = Vec::from_iter(
            period.pieces(MINUTES_AT_ONCE).filter(|week| week.start < this_minute() + DAY_MINUTES),
        );
        for (index, &week) in weeks.iter().enumerate() {
            progress(index as f64 / weeks.len() as f64);
            let steps = Steps { period: week, minutes: HOUR_MINUTES };
            hours.add(&reader.digest(steps, wanted(Gauge::OF_A_BILL)).await?.0);
        }

        let around = Hours::with_surroundings(period);
        let sides = [Period { end: period.start, ..around }, Period { start: period.end, ..around }];
        let sides = sides.map(|period| Steps { period, minutes: DAY_MINUTES });
        for side in sides {
            hours.add(&reader.digest(side, wanted(&[])).await?.0);
        }
        let gauges: &[_] = if hours.needs_cards_around() { &[Gauge::Share] } else { &[] };
        for side in sides.into_iter().filter(|_| !gauges.is_empty()) {
            hours.add(&reader.digest(side, wanted(gauges)).await?.0);
        }
        for side in Hours::glimpses(period, this_minute()) {
            for period in side {
                // A store may refuse a time that is past its retention.
                let steps = Steps { period, minutes: DAY_MINUTES };
                let Ok((digest, _)) = reader.digest(steps, wanted(gauges)).await else { break };
                hours.add(&digest);
            }
        }

        let history = hours.finish();
        if history.breakdown.caveats.contains(&Caveat::LabelsNotHonoured) {
            return Err(SourceError::Unusable(Caveat::LabelsNotHonoured));
        }
        Ok(history)
    }
}
