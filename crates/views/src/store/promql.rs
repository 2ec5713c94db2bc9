//! The text of every query. Nothing that a person typed gets here but checked names of labels.
//!
//! The queries follow the recording rules. Only a card's newest scrape counts, since with two proxies,
//! during a rollout or after the store restarts, an older one can still name the card's last holder.

use std::collections::BTreeSet;

use crate::figures::{BUSY, Formula, IDLE_BELOW, SHARE, VIDEO_BUSY, WATTS};
use crate::selection::Labels;
use crate::{Measure, Selection, State};

/// The labels that tell one ledger row from another, whichever proxy served it.
pub(crate) const ROW_LABELS: [&str; 7] =
    ["cluster", "UUID", "modelName", "sharing", "namespace", "pod", "container"];

/// A label that a query puts on the rows that have a pod, so that it need not group by pod.
const HAS_POD: &str = "labelgraft_has_pod";

const ENERGY: &str = "labelgraft_card_energy_joules_total";
const UNPLACED: &str = "labelgraft_gpu_unplaced";

/// A card is frozen when its energy counter has stood still for this long.
pub(super) const FROZEN_MINUTES: i64 = 10;

/// What a query must allow for in the minutes that it is about. Each costs the store a join.
#[derive(Clone, Copy)]
pub(super) struct Hazards {
    /// The store may give series of more than one scrape of a card.
    pub overlap: bool,
    /// A card may be frozen.
    pub frozen: bool,
    /// A row may have video activity.
    pub video: bool,
}

impl Hazards {
    pub(super) const ALL: Self = Self { overlap: true, frozen: true, video: true };
}

/// The most cards that a query names, which keeps its URL short.
const MAX_NAMED_CARDS: usize = 16;

/// The cards that a query is about. By default they are all.
#[derive(Clone, Default)]
pub(super) struct Cards {
    matcher: Option<String>,
}

impl Cards {
    /// The cards with these UUIDs, and all others. It is `None` unless the UUIDs are few and plain.
    pub(super) fn split(uuids: &BTreeSet<&str>) -> Option<[Self; 2]> {
        let is_plain = |uuid: &&str| uuid.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if uuids.len() > MAX_NAMED_CARDS || !uuids.iter().all(is_plain) {
            return None;
        }
        let pattern = list(uuids, &[]).replace(", ", "|");
        Some(["=~", "!~"].map(|operator| Self { matcher: Some(format!(r#"UUID{operator}"{pattern}""#)) }))
    }

    /// A selector for a metric's series of these cards, with more matchers.
    fn of(&self, metric: &str, more: &[&str]) -> String {
        let matchers = Vec::from_iter(self.matcher.as_deref().into_iter().chain(more.iter().copied()));
        format!("{metric}{{{}}}", matchers.join(", "))
    }
}

/// Selects a metric as it stood just before the time of evaluation. A query at the end of a minute then
/// reads that minute's last scrape, and never one that belongs to the next minute.
fn select(metric: &str) -> String {
    format!("{metric} offset 1ms")
}

/// Has the labels of each series of a gauge that is from its card's newest scrape.
fn newest(gauge: &str) -> String {
    let (gauge, share) = (select(gauge), select(SHARE));
    format!(
        "(timestamp({gauge}) == on (cluster, UUID) group_left () max by (cluster, UUID) (timestamp({share})))"
    )
}

/// Has a value for each card whose readings are old. A card without a meter can report a constant 0.
fn frozen(cards: &Cards) -> String {
    let energy = cards.of(ENERGY, &[]);
    let now = format!("max by (cluster, UUID) ({}) > 0", select(&energy));
    let before = format!("max by (cluster, UUID) ({energy} offset {}ms)", FROZEN_MINUTES * 60_000 + 1);
    format!("({now}) == {before}")
}

/// Has a value for the `UUID` of each frozen card.
pub(super) fn frozen_cards() -> String {
    format!("count by (UUID) ({})", frozen(&Cards::default()))
}

/// Drops the series of frozen cards.
pub(super) fn unless_frozen(series: &str) -> String {
    format!("({series}) unless on (cluster, UUID) ({})", frozen(&Cards::default()))
}

/// Adds [`HAS_POD`]. It must come before any aggregation: after one, VictoriaMetrics 1.79 gives the rows
/// without a pod another label's value for it.
fn mark_pods(series: &str) -> String {
    format!(r#"label_replace({series}, "{HAS_POD}", "yes", "pod", ".+")"#)
}

fn unless_video(is_quiet: String, plays_video: &str, hazards: Hazards) -> String {
    if hazards.video { format!("({is_quiet}) unless ({plays_video})") } else { is_quiet }
}

fn list<'a>(labels: &BTreeSet<&'a str>, more: &[&'a str]) -> String {
    let all: BTreeSet<_> = labels.iter().chain(more).copied().collect();
    Vec::from_iter(all).join(", ")
}

/// The queries whose answers have the labels of one selection.
pub(super) struct Queries<'a> {
    labels: BTreeSet<&'a str>,
    cards: Cards,
}

impl<'a> Queries<'a> {
    pub(super) fn new(selection: &'a Selection) -> Self {
        Self { labels: selection.labels(), cards: Cards::default() }
    }

    /// The same queries, with measures of these cards only.
    pub(super) fn of_cards(&self, cards: &Cards) -> Self {
        Self { labels: self.labels.clone(), cards: cards.clone() }
    }

    fn gauge(&self, name: &str) -> String {
        select(&self.cards.of(name, &[]))
    }

    /// The series that count, ready to be summed.
    fn rows(&self, series: &str, hazards: Hazards) -> String {
        if hazards.frozen {
            mark_pods(&format!("({series}) unless on (cluster, UUID) ({})", frozen(&self.cards)))
        } else {
            mark_pods(series)
        }
    }

    /// A measure, by the selection's labels, `modelName` and the labels that [`state`] reads.
    pub(super) fn measure(&self, measure: Measure, hazards: Hazards) -> String {
        // A frozen card is still held. Only its readings are dropped.
        let hazards = Hazards { frozen: hazards.frozen && measure != Measure::Gpus, ..hazards };
        if hazards.overlap {
            return self.of_newest_scrapes(measure, hazards);
        }
        let series = match measure.formula() {
            Formula::Value(gauge) => self.gauge(gauge),
            Formula::ShareWith(gauge) => format!("{} and {}", self.gauge(SHARE), self.gauge(gauge)),
            Formula::ShareIfIdle => return self.idle_without_overlap(hazards),
        };
        format!("sum by ({}) ({})", self.groups(), self.rows(&series, hazards))
    }

    /// It is several times slower than a plain sum, because the store must compare timestamps.
    fn of_newest_scrapes(&self, measure: Measure, hazards: Hazards) -> String {
        let share = self.gauge(SHARE);
        let series = match measure.formula() {
            Formula::Value(gauge) => format!("{} and {}", self.gauge(gauge), newest(gauge)),
            Formula::ShareWith(gauge) => format!("{share} and {}", newest(gauge)),
            Formula::ShareIfIdle => {
                let is_quiet = format!("{} < {IDLE_BELOW} * {share} and {}", select(BUSY), newest(BUSY));
                let plays_video =
                    format!("{} >= {IDLE_BELOW} * {share} and {}", select(VIDEO_BUSY), newest(VIDEO_BUSY));
                unless_video(format!("{share} and ({is_quiet})"), &plays_video, hazards)
            }
        };
        // `max by` makes one row of two proxies' that were scraped at the same instant.
        let row_labels = list(&self.labels, &ROW_LABELS);
        let rows = self.rows(&series, hazards);
        format!("sum by ({}) (max by ({row_labels}, {HAS_POD}) ({rows}))", self.groups())
    }

    fn idle_without_overlap(&self, hazards: Hazards) -> String {
        let groups = self.groups();

        // The share of a card that is not shared is 1, so its rows need only be counted.
        let of_whole = |gauge| select(&self.cards.of(gauge, &[r#"sharing="none""#, r#"pod!="""#]));
        let is_quiet = format!("{} < {IDLE_BELOW}", of_whole(BUSY));
        let plays_video = format!("{} >= {IDLE_BELOW}", of_whole(VIDEO_BUSY));
        let whole = self.rows(&unless_video(is_quiet, &plays_video, hazards), hazards);

        // No share is over 1, so a cheap comparison can drop most rows before the join.
        let of_shared = |gauge| select(&self.cards.of(gauge, &[r#"sharing!="none""#, r#"pod!="""#]));
        let threshold = format!("{IDLE_BELOW} * {}", of_shared(SHARE));
        let is_quiet = format!("{threshold} > ({} < {IDLE_BELOW})", of_shared(BUSY));
        let plays_video = format!("{} >= {threshold}", of_shared(VIDEO_BUSY));
        let thresholds = self.rows(&unless_video(is_quiet, &plays_video, hazards), hazards);

        format!("(count by ({groups}) ({whole}) or sum by ({groups}) ({thresholds}) / {IDLE_BELOW})")
    }

    fn groups(&self) -> String {
        list(&self.labels, &["modelName", "sharing", HAS_POD])
    }

    /// What containers were granted and no row shows, by the selection's labels and `resource`.
    pub(super) fn unseen(&self) -> String {
        let unplaced = select(UNPLACED);
        let share = select(&format!(r#"{SHARE}{{node!=""}}"#));
        let outdated = format!(
            "timestamp({unplaced}) < on (cluster, node) group_left () max by (cluster, node) (timestamp({share}))"
        );
        let grants = list(&self.labels, &["cluster", "namespace", "pod", "container", "resource"]);
        let groups = list(&self.labels, &["resource"]);
        format!("sum by ({groups}) (max by ({grants}) ({unplaced} unless {outdated}))")
    }
}

/// The state of a series in the answer to [`Queries::measure`].
pub(super) fn state(labels: &Labels) -> State {
    State::of_row(labels.get("sharing"), labels.get(HAS_POD) == "yes")
}

/// The number of cards.
pub(super) fn fleet() -> String {
    format!("count(count by (cluster, UUID) ({}))", select(SHARE))
}

/// The number of a gauge's series with a sample in the minute before the time of evaluation.
pub(super) fn scraped(gauge: &str) -> String {
    format!("count(count_over_time({}))", select(&format!("{gauge}[1m]")))
}

/// The number of a gauge's samples in the last so many minutes.
pub(super) fn samples(gauge: &str, minutes: i64) -> String {
    format!("sum(count_over_time({}))", select(&format!("{gauge}[{minutes}m]")))
}

/// The number of a gauge's series that the store gives.
pub(super) fn given(gauge: &str) -> String {
    format!("count({})", select(gauge))
}

/// Has a value where a card's shares sum to more than one scrape's, which sum to 1.
pub(super) fn excess_shares() -> String {
    format!("max(sum by (cluster, UUID) ({})) > 1.0001", select(SHARE))
}

/// Has a value where a reading has outlasted its scrape, as it does where the store has no staleness marker.
pub(super) fn lingering(gauge: &str) -> String {
    format!("{} > ({} or vector(0))", given(gauge), scraped(gauge))
}

/// Has a value where the store may give series of more than one scrape of a card.
pub(super) fn overlap() -> String {
    format!("{} or {}", excess_shares(), [BUSY, VIDEO_BUSY, WATTS].map(lingering).join(" or "))
}

/// Has a value if any row had video activity in the last so many minutes.
pub(super) fn any_video(minutes: i64) -> String {
    format!("max(max_over_time({})) > 0", select(&format!("{VIDEO_BUSY}[{minutes}m]")))
}

/// Has a value if any grant was unseen in the last so many minutes.
pub(super) fn any_unseen(minutes: i64) -> String {
    format!("count(count_over_time({}))", select(&format!("{UNPLACED}[{minutes}m]")))
}

/// The number of energy counters that did not change in the last so many minutes. Prometheus is much quicker
/// with a filter that few series pass.
pub(super) fn still_meters(minutes: i64) -> String {
    format!("count(changes({}) == 0)", select(&format!("{ENERGY}[{minutes}m]")))
}

/// The number of those that stayed at 0.
pub(super) fn meters_at_zero(minutes: i64) -> String {
    format!("count(max_over_time({}) == 0)", select(&format!("{ENERGY}[{minutes}m]")))
}

/// The number of ledger rows whose `pod` the scraper has renamed.
pub(super) fn rows_with_exported_pod() -> String {
    format!("count({})", select(&format!(r#"{SHARE}{{exported_pod!=""}}"#)))
}

/// The recorded price of a GPU-hour, by `modelName`.
pub(super) fn prices() -> String {
    format!("max by (modelName) ({})", select("model:labelgraft_price:per_gpu_hour"))
}
