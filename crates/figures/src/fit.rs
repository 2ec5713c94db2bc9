//! Which nodes could take a pod of some whole GPUs, now or once idle pods have gone.

use std::collections::BTreeMap;

use crate::definitions::{CARD, CARD_KEY, NODE_KEY, WORKLOAD, whole_gpu_resources};
use crate::facts::NODE_FREE;
use crate::{Answers, Group, Labels, Row, Selection, State};

/// A node on which the pod would fit.
#[derive(Debug)]
pub struct Fit<'a> {
    /// Its labels [`NODE_KEY`].
    pub node: Labels,
    /// Its rows.
    pub rows: Group<'a>,
    /// The whole cards that a pod could have now.
    pub free_cards: usize,
    /// The idle pods that would have to go first, each with the cards that it would free. The largest is first.
    pub in_the_way: Vec<(Labels, usize)>,
}

/// The nodes that pass the filters and have room, those that need the fewest pods to go first.
/// With a `resource`, they must offer that.
pub fn fits<'a>(
    gpus: usize,
    resource: Option<&str>,
    answers: &'a Answers,
    selection: &Selection,
) -> Vec<Fit<'a>> {
    // A pod may go where its person or team has none yet, so only the filters on nodes and cards count.
    let free = answers.present.fleet().in_state(State::Free);
    let is_of_cards =
        |label: &str| CARD.contains(&label) || free.rows().any(|row| !row.labels.get(label).is_empty());
    let of_cards =
        Selection::from_iter(selection.filters().iter().filter(|it| is_of_cards(it.label())).cloned());
    let chosen = answers.now(&of_cards).by(NODE_KEY);
    let offers =
        |node: &Labels| resource.is_none_or(|resource| free_devices(node, resource, answers).is_some());
    let nodes = answers
        .present
        .fleet()
        .by(NODE_KEY)
        .into_iter()
        .filter(|(node, _)| chosen.contains_key(node) && offers(node));
    let mut fits = Vec::from_iter(nodes.filter_map(|(node, rows)| fit(gpus, node, rows, answers)));
    fits.sort_by_key(|fit| (fit.in_the_way.len(), fit.free_cards));
    fits
}

fn free_devices(node: &Labels, resource: &str, answers: &Answers) -> Option<f64> {
    answers.facts.get(NODE_FREE, &node.iter().chain([("resource", resource)]).collect())
}

fn fit<'a>(gpus: usize, node: Labels, rows: Group<'a>, answers: &Answers) -> Option<Fit<'a>> {
    let usability = &answers.usability;
    // Instances and replicas are not what a pod of whole GPUs asks for.
    let can_be_whole = |row: &Row| !["mig", "replicas", "partitions"].contains(&row.labels.get("sharing"));
    let cards = rows.by(CARD_KEY);
    let cards = cards
        .values()
        .filter(|card| card.rows().all(|row| can_be_whole(row) && usability.of_card(&row.labels).is_none()));
    // A pod goes whole, so it is in the way only if all that it holds is idle. Other people's pods have no
    // names, and so count as one.
    let pod_of = |row: &Row| row.labels.only(&[WORKLOAD, &["pod"]].concat());
    let is_idle = |row: &Row| row.figures.idle_gpus() > Some(0.0);
    let working = Vec::from_iter(rows.held().rows().filter(|row| !is_idle(row)).map(pod_of));

    let mut free_cards = 0;
    let mut idle_pods = BTreeMap::<Labels, usize>::new();
    for card in cards.filter(|card| !card.has_unknown() && card.unusable_gpus() == Some(0.0)) {
        match Vec::from_iter(card.in_state(State::Held).rows().map(pod_of))[..] {
            [] => free_cards += 1,
            [ref pod] if !working.contains(pod) => *idle_pods.entry(pod.clone()).or_default() += 1,
            _ => {}
        }
    }
    // The scheduler also knows of pods that have yet to start, and of devices that the plugin has withdrawn.
    let offered = whole_gpu_resources().filter_map(|resource| free_devices(&node, &resource, answers));
    free_cards = offered.reduce(|a, b| a + b).map_or(free_cards, |devices| free_cards.min(devices as usize));

    let mut idle_pods = Vec::from_iter(idle_pods);
    idle_pods.sort_by_key(|&(_, cards)| std::cmp::Reverse(cards));
    let mut room = free_cards;
    idle_pods.retain(|(_, cards)| {
        let is_needed = room < gpus;
        room += if is_needed { *cards } else { 0 };
        is_needed
    });
    (room >= gpus).then_some(Fit { node, rows, free_cards, in_the_way: idle_pods })
}
