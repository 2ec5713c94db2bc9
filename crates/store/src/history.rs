//! The hours of some bills, read a week at a time and not remembered.

use labelgraft_figures::{
    Bill, Billing, Caveat, DAY_MINUTES, Digest, Gauge, HOUR_MINUTES, Hours, Period, Steps,
};

use crate::digests::Wanted;
use crate::{SourceError, Store, this_minute};

const REQUESTS_AT_ONCE: usize = 4;

/// For each request, Prometheus reads the labels of all its cards' series in a block, which can be a month long.
const MINUTES_AT_ONCE: i64 = 7 * DAY_MINUTES;

fn wanted(gauges: &[Gauge]) -> Wanted<'_> {
    Wanted { gauges, requests_at_once: REQUESTS_AT_ONCE, ..Wanted::default() }
}

fn add(billings: &mut [Billing<'_>], digest: &Digest) {
    billings.iter_mut().for_each(|billing| billing.add(digest));
}

impl Store {
    /// Makes some bills in one reading. Their periods must be in order, and must not overlap. `progress` is told
    /// the part of the work that is done, from 0 to 1.
    pub async fn bills<const N: usize>(
        &self,
        mut billings: [Billing<'_>; N],
        mut progress: impl FnMut(f64),
    ) -> Result<[Bill; N], SourceError> {
        let reader = self.reader().await;
        let mut weeks = Vec::new();
        let mut whole = Period { start: billings[0].period().start, end: billings[0].period().start };
        for period in billings.iter().map(Billing::period) {
            // The time between two periods tells what is missing at their ends.
            weeks.extend(Period { start: whole.end, end: period.start }.pieces(MINUTES_AT_ONCE));
            weeks.extend(period.pieces(MINUTES_AT_ONCE));
            whole.end = period.end;
        }
        // No store's clock is a day ahead of ours.
        weeks.retain(|week| week.start < this_minute() + DAY_MINUTES);
        for (index, &week) in weeks.iter().enumerate() {
            progress(index as f64 / weeks.len() as f64);
            let steps = Steps { period: week, minutes: HOUR_MINUTES };
            add(&mut billings, &reader.digest(steps, wanted(Gauge::OF_A_BILL)).await?.0);
        }

        let around = Hours::with_surroundings(whole);
        let sides = [Period { end: whole.start, ..around }, Period { start: whole.end, ..around }];
        let sides = sides.map(|period| Steps { period, minutes: DAY_MINUTES });
        for side in sides {
            add(&mut billings, &reader.digest(side, wanted(&[])).await?.0);
        }
        let gauges: &[_] =
            if billings.iter().any(Billing::needs_cards_around) { &[Gauge::Share] } else { &[] };
        for side in sides.into_iter().filter(|_| !gauges.is_empty()) {
            add(&mut billings, &reader.digest(side, wanted(gauges)).await?.0);
        }
        for side in Hours::glimpses(whole, this_minute()) {
            for period in side {
                // A store may refuse a time that is past its retention.
                let steps = Steps { period, minutes: DAY_MINUTES };
                let Ok((digest, _)) = reader.digest(steps, wanted(gauges)).await else { break };
                add(&mut billings, &digest);
            }
        }

        let bills = billings.map(Billing::finish);
        if bills[N - 1].caveats.contains(&Caveat::LabelsNotHonoured) {
            return Err(SourceError::Unusable(Caveat::LabelsNotHonoured));
        }
        Ok(bills)
    }
}
