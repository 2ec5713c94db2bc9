//! Which hours are remembered, and which are to be read, checked or forgotten next. It does no I/O.

use std::collections::BTreeMap;
use std::sync::Arc;

use labelgraft_figures::{DAY_MINUTES, Digest, HOUR_MINUTES, Period, Unanswered};

use crate::census::{Counts, has_more};

/// So many days are read before anyone asks: the longest range that a page offers, and the day before it.
const STANDING_DAYS: i64 = 31;

/// The hours in which ranges of so many days start are remembered by the minute, from a little before they are
/// needed. Prometheus takes as long for an old hour as for a day, since it goes through a whole block's series.
const RANGE_DAYS: [i64; 2] = [30, 7];
const MINUTES_AHEAD: i64 = 3;

/// An hour is closed this many minutes after its end, when its last scrape can no longer be followed.
const CLOSING_MINUTES: i64 = 6;

/// A period that a page asked for is worked on, and kept, for this many seconds.
const WISH_SECONDS: i64 = 30 * 60;
const MAX_WISHES: usize = 16;

/// A read that failed is tried again after this many seconds, or when a page asks.
const RETRY_SECONDS: i64 = 60;

/// What a page shows is checked for late samples after it, unless that was done within this many seconds.
const FRESH_SECONDS: i64 = 10;
const SECONDS_AFTER_PAGE: i64 = 3;

/// Anything else is checked each time that it has grown older by this part of its age, and at most each minute.
const PART_OF_AGE: i64 = 8;

/// After so many readings, the store is taken to count what it does not give, such as a NaN.
const MOST_SHORT_READS: usize = 10;

/// Before hours are refused, a namespace loses its runs if they weigh more than this part of the memory.
const PART_FOR_RUNS: usize = 8;

/// All times are in seconds since 1970, and all periods are whole hours.
#[derive(Debug)]
pub(super) struct Memory {
    limit: usize,
    /// By their starts. None overlaps another, or goes past a midnight of UTC.
    kept: BTreeMap<i64, Kept>,
    /// The periods that pages have asked for, and when. The latest is first.
    wishes: Vec<(Period, i64)>,
    /// The reads that failed last time.
    failures: BTreeMap<Period, Failure>,
    /// How long the last read took for each minute of history, in seconds.
    pub pace: f64,
}

#[derive(Debug)]
struct Kept {
    digest: Arc<Digest>,
    /// Its hours in which a range starts. One that could not be read whole has no digest.
    by_minute: BTreeMap<Period, Option<Arc<Digest>>>,
    counts: Counts,
    checked: i64,
    check_due: i64,
    /// How often in a row it has been read again, and the store has given less than it counted.
    short_reads: usize,
}

#[derive(Debug)]
struct Failure {
    cause: Unanswered,
    time: i64,
    /// Whether the read is to be tried again.
    is_due: bool,
}

/// What the memory has of a period.
#[derive(Default)]
pub(super) struct Holdings {
    pub digests: Vec<Arc<Digest>>,
    /// The minutes that are yet to be read.
    pub lacking_minutes: i64,
    /// What could not be read, and what is being tried again.
    pub failures: Vec<(Period, Unanswered)>,
    pub retries: Vec<(Period, Unanswered)>,
}

/// The end of the newest hour that is closed.
pub(super) fn closed_until(now: i64) -> i64 {
    let minute = now / 60 - CLOSING_MINUTES;
    minute - minute % HOUR_MINUTES
}

fn standing(now: i64) -> Period {
    Period { start: now / 60 - STANDING_DAYS * DAY_MINUTES, end: now / 60 }.widened_to(DAY_MINUTES)
}

impl Kept {
    fn period(&self) -> Period {
        self.digest.steps.period
    }

    fn is_in(&self, period: Period) -> bool {
        self.period().shared_with(period).is_some()
    }

    fn bytes(&self) -> usize {
        self.by_minute.values().flatten().chain([&self.digest]).map(|digest| digest.bytes()).sum()
    }

    fn note_checked(&mut self, now: i64) {
        self.checked = now;
        self.check_due = now + ((now - self.period().end * 60) / PART_OF_AGE).max(60);
    }
}

impl Memory {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, kept: BTreeMap::new(), wishes: Vec::new(), failures: BTreeMap::new(), pace: 0.0 }
    }

    pub(super) fn forget_all(&mut self) {
        self.kept.clear();
    }

    /// The end of the newest hour that is remembered.
    pub(super) fn newest_end(&self) -> i64 {
        self.kept.values().next_back().map_or(0, |kept| kept.period().end)
    }

    /// Notes that a page wants a period.
    pub(super) fn wish(&mut self, period: Period, now: i64) {
        let days = period.widened_to(DAY_MINUTES);
        self.wishes.retain(|(other, _)| *other != days);
        self.wishes.insert(0, (days, now));
        self.wishes.truncate(MAX_WISHES);
        for (failed, failure) in &mut self.failures {
            failure.is_due |= failed.shared_with(days).is_some();
        }
        for kept in self.kept.values_mut().filter(|kept| kept.is_in(period)) {
            kept.check_due = kept.check_due.min((kept.checked + FRESH_SECONDS).max(now + SECONDS_AFTER_PAGE));
        }
    }

    pub(super) fn holdings(&self, period: Period) -> Holdings {
        let digests =
            self.kept.values().filter(|kept| kept.is_in(period)).map(|kept| Arc::clone(&kept.digest));
        let mut holdings = Holdings { digests: digests.collect(), ..Holdings::default() };
        for lacking in self.lacking(period) {
            let failure = self.failures.iter().find(|(failed, _)| failed.shared_with(lacking).is_some());
            match failure.map(|(_, failure)| failure) {
                Some(failure) if !failure.is_due => holdings.failures.push((lacking, failure.cause.clone())),
                retry => {
                    holdings.retries.extend(retry.map(|failure| (lacking, failure.cause.clone())));
                    holdings.lacking_minutes += lacking.minutes();
                }
            }
        }
        holdings
    }

    /// The digests that lie outside one period, and within another.
    pub(super) fn beyond(&self, near: Period, far: Period) -> impl Iterator<Item = Arc<Digest>> {
        let beyond = self.kept.values().filter(move |kept| kept.is_in(far) && !kept.is_in(near));
        beyond.map(|kept| Arc::clone(&kept.digest))
    }

    /// The parts of a period that are not remembered, each within one day. The newest is first.
    fn lacking(&self, period: Period) -> Vec<Period> {
        let mut lacking = Vec::new();
        for day in period.widened_to(DAY_MINUTES).pieces(DAY_MINUTES) {
            let kept = self.kept.range(day.start..day.end).map(|(_, kept)| kept.period());
            let mut start = day.start;
            for next in kept.chain([Period { start: day.end, end: day.end }]) {
                lacking.extend(Period { start, end: next.start }.shared_with(period));
                start = next.end;
            }
        }
        lacking.reverse();
        lacking
    }

    /// What to read next: what pages want, then the standing days, and then a closed day that is in pieces.
    /// As one digest, such a day takes far less memory.
    pub(super) fn next_read(&mut self, now: i64) -> Option<Period> {
        self.forget_the_unwanted(now);
        let wanted = Vec::from_iter(self.wishes.iter().map(|&(period, _)| period).chain([standing(now)]));
        for (rank, period) in wanted.iter().enumerate() {
            for lacking in self.lacking(Period { end: period.end.min(closed_until(now)), ..*period }) {
                if self.has_failed(lacking) {
                    continue;
                }
                // An hour that has just closed takes the place of the oldest, whoever wants that.
                let is_newest = lacking.start >= self.newest_end() && lacking.minutes() == HOUR_MINUTES;
                if self.make_room(lacking, if is_newest { &[] } else { &wanted[..=rank] }) {
                    return Some(lacking);
                }
                self.note_failure(lacking, Unanswered::TooLong, now);
            }
        }
        let days = self.kept.values().map(|kept| (kept.period(), kept.period().widened_to(DAY_MINUTES)));
        let in_pieces = days.filter(|(piece, day)| piece != day && day.end <= closed_until(now));
        in_pieces.map(|(_, day)| day).find(|&day| !self.has_failed(day))
    }

    /// The next hour to read by the minute. Those in which no range starts any more are forgotten.
    pub(super) fn next_by_minute(&mut self, now: i64) -> Option<Period> {
        let starts = RANGE_DAYS.map(|days| now / 60 - days * DAY_MINUTES);
        let around = |start| Period { start, end: start + MINUTES_AHEAD }.widened_to(HOUR_MINUTES);
        let hours = Vec::from_iter(starts.into_iter().flat_map(|start| around(start).pieces(HOUR_MINUTES)));
        self.kept.values_mut().for_each(|kept| kept.by_minute.retain(|hour, _| hours.contains(hour)));
        let lacks = |kept: &Kept, hour| kept.is_in(hour) && !kept.by_minute.contains_key(&hour);
        hours.into_iter().find(|&hour| self.kept.values().any(|kept| lacks(kept, hour)))
    }

    /// Takes an hour's digest by the minute, unless it has less than is remembered of that hour or does not fit.
    pub(super) fn offer_by_minute(&mut self, hour: Period, digest: Option<Digest>) {
        let room = self.limit.saturating_sub(self.bytes());
        if let Some(kept) = self.kept.values_mut().find(|kept| kept.is_in(hour)) {
            let is_whole = |digest: &Digest| digest.card_millis_in(hour) >= kept.digest.card_millis_in(hour);
            let digest = digest.filter(|digest| is_whole(digest) && digest.bytes() <= room);
            kept.by_minute.insert(hour, digest.map(Arc::new));
        }
    }

    /// The digest by the minute of the hour that a period is a part of.
    pub(super) fn by_minute(&self, period: Period) -> Option<Arc<Digest>> {
        let hour = period.widened_to(HOUR_MINUTES);
        self.kept.values().find_map(|kept| kept.by_minute.get(&hour))?.clone()
    }

    pub(super) fn is_half_full(&self) -> bool {
        self.bytes() > self.limit / 2
    }

    fn bytes(&self) -> usize {
        self.kept.values().map(Kept::bytes).sum()
    }

    fn has_failed(&self, read: Period) -> bool {
        self.failures.get(&read).is_some_and(|failure| !failure.is_due)
    }

    fn forget_the_unwanted(&mut self, now: i64) {
        self.wishes.retain(|(_, asked)| now - asked < WISH_SECONDS);
        self.failures.retain(|_, failure| now - failure.time < WISH_SECONDS);
        self.failures.values_mut().for_each(|failure| failure.is_due |= now - failure.time >= RETRY_SECONDS);
        let is_wished = |kept: &Kept| self.wishes.iter().any(|&(period, _)| kept.is_in(period));
        self.kept.retain(|_, kept| kept.is_in(standing(now)) || is_wished(kept));
    }

    /// Forgets the oldest digests outside some periods, until one more would fit. Tells whether it would.
    fn make_room(&mut self, new: Period, spared: &[Period]) -> bool {
        let nearest = self.kept.values().min_by_key(|kept| (kept.period().start - new.start).abs());
        let needed = nearest.map_or(0, |kept| kept.digest.bytes());
        while self.bytes() + needed > self.limit {
            let is_spared = |kept: &Kept| spared.iter().any(|&period| kept.is_in(period));
            if let Some((&start, _)) = self.kept.iter().find(|(_, kept)| !is_spared(kept)) {
                self.kept.remove(&start);
            } else if !self.shed_runs() {
                return false;
            }
        }
        true
    }

    /// Forgets the runs of the namespace that has the most, if those are a large part of the memory.
    fn shed_runs(&mut self) -> bool {
        let mut bytes = BTreeMap::new();
        self.kept.values().for_each(|kept| kept.digest.weigh_runs(&mut bytes));
        let largest = bytes.into_iter().max_by_key(|&(_, bytes)| bytes);
        let Some((namespace, _)) = largest.filter(|&(_, bytes)| bytes > self.limit / PART_FOR_RUNS) else {
            return false;
        };
        for kept in self.kept.values_mut() {
            if let Some(digest) = kept.digest.without_runs_of(&namespace) {
                kept.digest = Arc::new(digest);
                kept.by_minute.clear();
            }
        }
        true
    }

    /// Takes a digest that was read because the store `counted` more samples, or with no counts for the first
    /// time. One that lacks some of them came from a replica with less history, and the next check tries again.
    pub(super) fn offer(&mut self, digest: Digest, mut counts: Counts, counted: &Counts, now: i64) {
        let kept = self.kept.get_mut(&digest.steps.period.start).filter(|_| has_more(counted, &counts));
        let Some(kept) = kept else { return self.keep(digest, counts, now) };
        kept.short_reads += 1;
        if has_more(&counts, &kept.counts) && !has_more(&kept.counts, &counts) {
            kept.digest = Arc::new(digest);
            kept.by_minute.clear();
            kept.counts.append(&mut counts);
        }
        if kept.short_reads == MOST_SHORT_READS {
            kept.short_reads = 0;
            kept.counts.extend(counted);
        }
    }

    /// Remembers a digest, in the place of any of the same time.
    fn keep(&mut self, digest: Digest, counts: Counts, now: i64) {
        let mut new = Kept {
            digest: Arc::new(digest),
            by_minute: BTreeMap::new(),
            counts,
            checked: now,
            check_due: now,
            short_reads: 0,
        };
        new.note_checked(now);
        self.kept.retain(|_, kept| !kept.is_in(new.period()));
        self.failures.retain(|failed, _| failed.shared_with(new.period()).is_none());
        self.kept.insert(new.period().start, new);
    }

    pub(super) fn note_failure(&mut self, period: Period, cause: Unanswered, now: i64) {
        self.failures.retain(|failed, _| failed.shared_with(period).is_none());
        self.failures.insert(period, Failure { cause, time: now, is_due: false });
    }

    /// Of the digests whose check is due, the one that has gone longest without. It counts as checked from now.
    pub(super) fn next_check(&mut self, now: i64) -> Option<(Period, Counts)> {
        let due = self.kept.values_mut().rev().filter(|kept| kept.check_due <= now);
        let kept = due.min_by_key(|kept| kept.checked)?;
        kept.note_checked(now);
        Some((kept.period(), kept.counts.clone()))
    }
}

#[cfg(test)]
mod tests {
    use labelgraft_figures::{Digester, Gauge, Labels, Levels, Point, Prices, Samples, Series, Steps, Zone};

    use super::*;

    /// 02:10 on day 1,000.
    const NOW: i64 = (1000 * DAY_MINUTES + 130) * 60;

    fn days(start: i64, end: i64) -> Period {
        Period { start: start * DAY_MINUTES, end: end * DAY_MINUTES }
    }

    fn digest(period: Period) -> Digest {
        let (prices, none) = (Prices::default(), Levels::default());
        let mut digester =
            Digester::new(Steps { period, minutes: HOUR_MINUTES }, &Zone::UTC, &prices, &none, &none);
        let mut samples = Samples::default();
        let points = vec![Point { millis: period.millis().start, value: 1.0 }];
        samples.add(Gauge::Share, Series { labels: Labels::default(), points });
        digester.add_cards(&samples);
        digester.finish()
    }

    fn fill(memory: &mut Memory, now: i64) -> Vec<Period> {
        let read =
            || memory.next_read(now).inspect(|&period| memory.keep(digest(period), Counts::new(), now));
        std::iter::from_fn(read).take(200).collect()
    }

    #[test]
    fn the_newest_is_read_first_and_each_hour_once_until_its_day_is_closed() {
        let mut memory = Memory::new(usize::MAX);
        let today = |start: i64, end: i64| Period {
            start: NOW / 60 - 130 + start * 60,
            end: NOW / 60 - 130 + end * 60,
        };
        let reads = fill(&mut memory, NOW);
        assert_eq!((reads.len(), &reads[..2]), (32, &[today(0, 2), days(999, 1000)][..]));
        assert_eq!(fill(&mut memory, NOW + 55 * 60), []);
        assert_eq!(fill(&mut memory, NOW + 56 * 60), [today(2, 3)]);
        assert_eq!(fill(&mut memory, NOW + 22 * 3600), [today(3, 24), days(1000, 1001)]);
        assert_eq!(memory.kept.len(), 31);
    }

    #[test]
    fn what_a_page_wants_goes_first_and_is_forgotten_in_time() {
        let mut memory = Memory::new(usize::MAX);
        memory.wish(days(900, 902), NOW);
        assert_eq!(fill(&mut memory, NOW)[..2], [days(901, 902), days(900, 901)]);
        assert_eq!(memory.holdings(days(900, 902)).lacking_minutes, 0);
        fill(&mut memory, NOW + WISH_SECONDS);
        assert_eq!(memory.holdings(days(900, 902)).lacking_minutes, 2 * DAY_MINUTES);
    }

    #[test]
    fn a_full_memory_makes_room_for_a_page_or_says_that_it_cannot() {
        let mut memory = Memory::new(digest(days(1, 2)).bytes() * 11 / 2);
        assert_eq!(fill(&mut memory, NOW).len(), 5);
        memory.wish(days(900, 904), NOW);
        assert_eq!(fill(&mut memory, NOW).len(), 4);
        memory.wish(days(800, 806), NOW);
        assert_eq!(fill(&mut memory, NOW).len(), 5);
        assert_eq!(memory.holdings(days(800, 806)).failures, [(days(800, 801), Unanswered::TooLong)]);
    }

    #[test]
    fn a_reading_with_less_than_was_counted_does_not_end_the_checks() {
        let mut memory = Memory::new(usize::MAX);
        let counts = |shares| Counts::from([("shares", shares)]);
        let mut read = |given, counted: Counts| {
            memory.offer(digest(days(1, 2)), counts(given), &counted, NOW);
            memory.kept[&DAY_MINUTES].counts["shares"]
        };
        assert_eq!(read(5.0, Counts::new()), 5.0);
        assert_eq!([2.0, 6.0, 9.0].map(|given| read(given, counts(9.0))), [5.0, 6.0, 9.0]);
        assert_eq!([9.0; MOST_SHORT_READS].map(|given| read(given, counts(10.0)))[8..], [9.0, 10.0]);
    }

    #[test]
    fn the_hour_in_which_a_range_starts_is_kept_by_the_minute_while_it_is_whole_and_current() {
        let mut memory = Memory::new(usize::MAX);
        let hour = |day: i64| Period { start: day * DAY_MINUTES, end: day * DAY_MINUTES + HOUR_MINUTES };
        let now = NOW - 2 * 3600;
        fill(&mut memory, now);
        assert_eq!(memory.next_by_minute(now), Some(hour(970)));
        memory.offer_by_minute(hour(970), Some(digest(hour(970))));
        assert_eq!(memory.next_by_minute(now), Some(hour(993)));
        memory.offer_by_minute(hour(993), Some(digest(hour(0))));
        assert_eq!(memory.next_by_minute(now), None);
        assert_eq!([970, 993].map(|day| memory.by_minute(hour(day)).is_some()), [true, false]);

        memory.keep(digest(days(970, 971)), Counts::new(), now);
        assert_eq!(memory.next_by_minute(now), Some(hour(970)));
    }

    #[test]
    fn the_young_and_what_a_page_shows_are_checked_soonest() {
        let mut memory = Memory::new(usize::MAX);
        fill(&mut memory, NOW);
        assert_eq!(memory.next_check(NOW + 60), None);
        memory.wish(days(980, 981), NOW + 60);
        assert_eq!(memory.next_check(NOW + 63).unwrap().0, days(980, 981));
        assert_eq!(memory.next_check(NOW + 80).unwrap().0.start, 1000 * DAY_MINUTES);
        assert_eq!(memory.next_check(NOW + 80), None);
    }
}
