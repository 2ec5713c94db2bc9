//! Nodes by GPUs, from the ledgers of the last scrapes.

use std::collections::BTreeMap;

use labelgraft_aggregate::Summary;
use labelgraft_exposition::unescape;
use labelgraft_ledger::{Card, Doubt, Holder, Sharing};

const MAX_NODES: usize = 200;
/// Below this activity a card counts as idle.
const IDLE_BELOW: f64 = 0.05;

pub(super) struct HeatMap {
    pub nodes: Vec<NodeRow>,
    pub nodes_left_out: usize,
    /// How many cards are in each state.
    pub counts: BTreeMap<State, usize>,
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
    pub state: State,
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
    /// Its share of the card.
    pub percent: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum State {
    Held,
    Shared,
    IdleButHeld,
    BusyButUnallocated,
    Unknown,
    Free,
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
                    *counts.entry(cell.state).or_default() += 1;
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
    let busy: Option<f64> = card.portions.iter().map(|row| row.work.busy).sum();
    let mut shares = BTreeMap::<_, f64>::new();
    for row in &card.portions {
        if let Some(holder) = &row.holder {
            *shares
                .entry(
                    [&holder.namespace, &holder.pod, &row.team, &row.user]
                        .map(|text| unescape(text).into_owned()),
                )
                .or_default() += row.share;
        }
    }
    let is_stray = card
        .portions
        .iter()
        .any(|row| row.holder.is_none() && row.work.busy.is_some_and(|busy| busy >= IDLE_BELOW));
    let video_busy: f64 = card.portions.iter().filter_map(|row| row.work.video).sum();
    let doubt = card.portions.iter().find_map(|row| row.doubt);
    let state = match card.sharing {
        _ if doubt.is_some() => State::Unknown,
        _ if is_stray => State::BusyButUnallocated,
        _ if shares.is_empty() => State::Free,
        _ if busy.is_some_and(|busy| busy.max(video_busy) < IDLE_BELOW) => State::IdleButHeld,
        Sharing::None => State::Held,
        _ => State::Shared,
    };
    Cell {
        gpu: unescape(&card.gpu).into_owned(),
        uuid: unescape(&card.uuid).into_owned(),
        state,
        doubt: doubt.map(Doubt::cause),
        sharing: (!matches!(card.sharing, Sharing::None | Sharing::Unknown)).then(|| card.sharing.into()),
        percent: busy.map(percent),
        watts: card
            .portions
            .iter()
            .map(|row| row.watts)
            .sum::<Option<f64>>()
            .map(|watts| watts.round() as u32),
        holders: shares
            .into_iter()
            .map(|([namespace, name, team, user], share)| {
                let owner = [team, user].into_iter().filter(|name| !name.is_empty()).collect();
                HoldingPod { namespace, name, owner, percent: percent(share) }
            })
            .collect(),
    }
}

impl State {
    pub(super) fn words(&self) -> String {
        self.to_string().replace('-', " ")
    }
}
