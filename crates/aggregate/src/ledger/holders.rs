//! Decides how a card is shared, and who holds which part of it.

use labelgraft_enrich::Node;

use super::readings::{Activity, CardReadings, Device};
use super::{Holder, Ignored, Model, REPLICAS_LABEL, STRATEGY_LABEL, Sharing};
use crate::Tally;

/// A card cut into the parts whose activity is measured: itself, or its MIG instances.
pub(super) struct Holding<'a> {
    pub sharing: Sharing,
    /// The size of the card, in the unit of its parts and their holders: slices, replicas or percent.
    pub size: f64,
    pub parts: Vec<Part<'a>>,
}

pub(super) struct Part<'a> {
    pub size: f64,
    /// From 0 to 1, of this part.
    pub activity: Option<f64>,
    /// Where each pod's own activity may be found.
    pub by_pod: Option<&'a Activity>,
    /// By name, each with the size that it holds.
    pub holders: Vec<(&'a Holder, f64)>,
}

/// `allocated` is there where a vGPU scheduler has registered the card: its holders, in percent.
pub(super) fn decide<'a>(
    card: &'a CardReadings,
    node: Option<&Node>,
    allocated: Option<&'a [(Holder, f64)]>,
    model: Model,
    tally: &mut Tally,
) -> Holding<'a> {
    let mig = (!card.instances.is_empty()).then(|| mig(card, model, tally));
    if let Some(allocated) = allocated {
        if card.holders().next().is_none() {
            let holders = allocated.iter().map(|(holder, percent)| (holder, *percent)).collect();
            let mut holding = undivided(card, Sharing::Vgpu, 100.0, holders);
            if let Some(mig) = mig {
                holding.parts[0].activity =
                    mig.parts.iter().map(|part| Some(part.activity? * part.size / mig.size)).sum();
            }
            return holding;
        }
        for _ in allocated
            .iter()
            .filter(|(claimant, _)| !card.holders().any(|named| named.shares_pod_with(claimant)))
        {
            tally.ignore(Ignored::HeldByOther);
        }
    }
    if let Some(mig) = mig {
        return mig;
    }

    let node_label = |key| node?.metadata.labels.get(key);
    let holders = replicas_held(&card.whole);
    if card.has_replicas || holders.len() > 1 {
        let replicas = node_label(REPLICAS_LABEL).and_then(|count| count.parse::<u32>().ok());
        return undivided(card, Sharing::Replicas, replicas.map_or(1.0, f64::from), holders);
    }
    let hides_sharers =
        !holders.is_empty() && matches!(node_label(STRATEGY_LABEL), Some("time-slicing" | "mps"));
    undivided(card, if hides_sharers { Sharing::Unknown } else { Sharing::None }, 1.0, holders)
}

/// Containers of one pod that name the same replica hold it between them.
fn replicas_held(device: &Device) -> Vec<(&Holder, f64)> {
    let holds: Vec<_> = device.holds.values().collect();
    let mut holders = Vec::with_capacity(holds.len());
    for pod in holds.chunk_by(|a, b| a.holder.shares_pod_with(&b.holder)) {
        let part = |replica| 1.0 / pod.iter().filter(|hold| hold.replicas.contains(replica)).count() as f64;
        holders.extend(pod.iter().map(|hold| {
            (&hold.holder, if hold.replicas.is_empty() { 1.0 } else { hold.replicas.iter().map(part).sum() })
        }));
    }
    holders
}

/// Where more is held than `size`, the card is taken to be that large, which scales all shares down.
fn undivided<'a>(
    card: &'a CardReadings,
    sharing: Sharing,
    size: f64,
    holders: Vec<(&'a Holder, f64)>,
) -> Holding<'a> {
    let size = holders.iter().map(|(_, held)| held).sum::<f64>().max(size).max(1.0);
    let fields = [&card.whole.utilisation, &card.whole.utilisation_ratio, &card.whole.engine];
    let field = fields.into_iter().find(|field| field.value().is_some());
    let part = Part { size, activity: field.and_then(Activity::value), by_pod: field, holders };
    Holding { sharing, size, parts: vec![part] }
}

fn mig<'a>(card: &'a CardReadings, model: Model, tally: &mut Tally) -> Holding<'a> {
    let part = |instance: &'a Device| {
        let size = compute_slices(&instance.profile).unwrap_or_else(|| {
            tally.ignore(Ignored::MalformedProfile);
            1
        });
        let holders: Vec<_> = instance.holders().collect();
        let pods: Vec<_> = holders.chunk_by(|a, b| a.shares_pod_with(b)).collect();
        let each = |containers: &[_]| f64::from(size) / (pods.len() * containers.len()) as f64;
        let holders = pods.iter().flat_map(|&pod| pod.iter().map(|&holder| (holder, each(pod)))).collect();
        // GPU_UTIL is absent or a false 0 under MIG.
        Part {
            size: f64::from(size),
            activity: instance.engine.value(),
            by_pod: Some(&instance.engine),
            holders,
        }
    };
    let parts: Vec<_> = card.instances.values().map(part).collect();
    let slices = model.mig_slices.unwrap_or_else(|| default_slices(&card.model));
    let size = parts.iter().map(|part| part.size).sum::<f64>().max(f64::from(slices));
    Holding { sharing: Sharing::Mig, size, parts }
}

/// The 3 of `3g.40gb`.
fn compute_slices(profile: &str) -> Option<u8> {
    profile.split('.').find_map(|word| word.strip_suffix('g')?.parse().ok()).filter(|&slices| slices > 0)
}

fn default_slices(model: &str) -> u32 {
    // The exporter can be told to write dashes for blanks.
    let words = format!(" {} ", model.replace('-', " "));
    if [" A30 ", " RTX PRO 6000"].iter().any(|name| words.contains(name)) { 4 } else { 7 }
}
