//! Nodes by GPUs, from the ledgers of the last scrapes.

use std::collections::BTreeMap;

use labelgraft_aggregate::Summary;
use labelgraft_exposition::unescape;
use labelgraft_figures::definitions::OWNER;
use labelgraft_figures::{CardCondition, Figures, Group, Labels, Readings, Row, State};
use labelgraft_ledger::{Card, Doubt, Holder, Portion, Sharing};
use labelgraft_views::in_words;

const MAX_NODES: usize = 200;

pub(super) struct HeatMap {
    pub nodes: Vec<NodeRow>,
    pub nodes_left_out: usize,
    /// How many cards are in each condition.
    pub counts: BTreeMap<CardCondition, usize>,
}

#[derive(Default)]
pub(super) struct NodeRow {
    pub name: String,
    pub model: String,
    pub cells: Vec<Cell>,
    pub suspects: Vec<String>,
    pub unplaced: Vec<String>,
}

pub(super) struct Cell {
    pub gpu: String,
    pub uuid: String,
    pub condition: CardCondition,
    /// Why it is unknown, if it is.
    pub doubt: Option<&'static str>,
    /// How the card is shared, where it is.
    pub sharing: Option<&'static str>,
    pub percent: Option<u8>,
    pub watts: Option<u32>,
    pub holders: Vec<HoldingPod>,
}

pub(super) struct HoldingPod {
    pub namespace: String,
    pub name: String,
    /// Its team and person, where the config gives them.
    pub owner: Vec<String>,
    /// Its share of the card, if that can be told.
    pub percent: Option<u8>,
}

impl HeatMap {
    pub(super) fn of<'a>(summaries: impl Iterator<Item = &'a Summary>) -> Self {
        let mut nodes = BTreeMap::<&str, NodeRow>::new();
        let mut counts = BTreeMap::new();
        for summary in summaries {
            for card in summary.cards() {
                let row = nodes.entry(&card.node).or_default();
                if row.cells.iter().all(|cell| cell.uuid != unescape(&card.uuid)) {
                    let cell = cell(card);
                    *counts.entry(cell.condition).or_default() += 1;
                    row.name = card.node.to_string();
                    row.model = unescape(&card.model).into_owned();
                    row.cells.push(cell);
                }
            }
            for suspect in summary.suspects() {
                let Holder { namespace, pod, .. } = &suspect.holder;
                let line = format!("{}/{} ({})", unescape(namespace), unescape(pod), suspect.access);
                if let Some(row) = nodes.get_mut(&*suspect.node).filter(|row| !row.suspects.contains(&line)) {
                    row.suspects.push(line);
                }
            }
            for unplaced in summary.unplaced().filter(|unplaced| !unplaced.is_new) {
                let Holder { namespace, pod, .. } = &unplaced.holder;
                let grant = format!("{} of {}", unplaced.amount, unescape(&unplaced.resource));
                let line = format!("{}/{} ({grant})", unescape(namespace), unescape(pod));
                if let Some(row) = nodes.get_mut(&*unplaced.node).filter(|row| !row.unplaced.contains(&line))
                {
                    row.unplaced.push(line);
                }
            }
        }
        Self {
            nodes_left_out: nodes.len().saturating_sub(MAX_NODES),
            nodes: nodes.into_values().take(MAX_NODES).collect(),
            counts,
        }
    }
}

fn cell(card: &Card) -> Cell {
    let percent = |fraction: f64| (fraction * 100.0).round() as u8;
    let rows = Vec::from_iter(card.portions.iter().map(row));
    let group = Group::from_iter(&rows);
    let pod = |(labels, group): (Labels, Group<'_>)| HoldingPod {
        namespace: labels.get("namespace").to_owned(),
        name: labels.get("pod").to_owned(),
        owner: labels.only(OWNER).iter().map(|(_, name)| name.to_owned()).collect(),
        percent: group.held().total().gpus().map(percent),
    };
    let pods = group.by(&[&["namespace", "pod"], OWNER].concat()).into_iter().map(pod);
    Cell {
        gpu: unescape(&card.gpu).into_owned(),
        uuid: unescape(&card.uuid).into_owned(),
        condition: group.card_condition(),
        doubt: card.portions.iter().find_map(|portion| portion.doubt).map(Doubt::cause),
        sharing: (!matches!(card.sharing, Sharing::None | Sharing::Unknown)).then(|| card.sharing.into()),
        percent: group.card_activity().map(percent),
        watts: group.total().watts().map(|watts| watts.round() as u32),
        holders: pods.filter(|pod| !pod.name.is_empty()).collect(),
    }
}

/// A portion as the row that was served for it.
fn row(portion: &Portion) -> Row {
    let mut labels =
        vec![("sharing", portion.sharing.into()), ("team", &*portion.team), ("user", &portion.user)];
    labels.push(("mig_profile", &portion.mig_profile));
    if let Some(Holder { namespace, pod, .. }) = &portion.holder {
        labels.extend([("namespace", &**namespace), ("pod", pod)]);
    }
    let labels = labels.into_iter().map(|(name, value)| (name, unescape(value))).collect();
    let state = State::of_row(&labels);
    let readings = Readings {
        share: portion.share,
        busy: portion.work.busy,
        video_busy: portion.work.video,
        watts: portion.watts,
        ..Readings::default()
    };
    Row { labels, state, figures: Figures::of_row(state, &readings) }
}

/// The class that draws a card in this condition.
pub(super) fn class(condition: &CardCondition) -> String {
    in_words(*condition).replace(' ', "-")
}
