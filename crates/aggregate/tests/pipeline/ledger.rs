//! On random nodes with every kind of sharing, each card's rows sum to the card.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use labelgraft_aggregate::{Limits, Recipe};
use labelgraft_enrich::{Metadata, Node, Patterns, Pod, Snapshot};
use labelgraft_ledger::vendors::NVIDIA;
use labelgraft_ledger::{ContainerSpec, GpuPodIndex, Ledger, Model, PodSpec, Role};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;

use crate::{parse, scrape, seeded};

/// A pod and a container, from so few that they often recur.
type Holder = (u8, u8);

#[derive(Clone, Debug)]
enum Use {
    Whole(Option<Holder>),
    /// Each instance's slices, holders and activity.
    Mig(Vec<(u8, Vec<Holder>, u8)>),
    /// Holders with their own utilisation, and whether they have `vgpu` (not under DRA) and a device total.
    Replicas(Vec<(Holder, u8)>, bool, bool),
    Registered,
}

#[derive(Clone, Debug)]
struct Card {
    usage: Use,
    utilisation: u8,
    watts: f64,
}

fn card() -> impl Strategy<Value = Card> {
    let holder = || (0..4u8, 0..2u8);
    let usage = prop_oneof![
        option::of(holder()).prop_map(Use::Whole),
        vec((1..5u8, vec(holder(), 0..3), 0..=100u8), 1..4).prop_map(Use::Mig),
        (vec((holder(), prop_oneof![Just(0), 0..120u8]), 1..6), any::<bool>(), any::<bool>())
            .prop_map(|(holders, has_vgpu, has_total)| Use::Replicas(holders, has_vgpu, has_total)),
        Just(Use::Registered),
    ];
    (usage, prop_oneof![Just(0), 0..=100u8], 0.0..700.0).prop_map(|(usage, utilisation, watts)| Card {
        usage,
        utilisation,
        watts,
    })
}

/// The annotations of a pod and of a node under each scheduler.
const VOLCANO: [&str; 2] = ["volcano.sh/vgpu-ids-new", "volcano.sh/node-vgpu-register"];
const HAMI: [&str; 2] = ["hami.io/vgpu-devices-allocated", "hami.io/node-nvidia-register"];

/// A vGPU annotation, sound or not.
const RECORD: &str =
    "((GPU-[0-8],NVIDIA,([0-9]{1,2}|[0-9]{1,2}|-1|9{25}),[0-9]{1,2}:){0,2};|,,0,0:;|[,:;x]){0,3}";

fn body(cards: &[Card]) -> String {
    let mut body = String::new();
    for (index, Card { usage, utilisation, watts }) in cards.iter().enumerate() {
        let mut series = |metric: &str, holder: Option<&Holder>, more: &str, value: f64| {
            let of_device =
                if matches!(usage, Use::Mig(_)) { value } else { f64::from(*utilisation) / 100.0 };
            let holder = holder
                .map(|(pod, container)| format!(r#",namespace="ml",pod="p{pod}",container="c{container}""#));
            let others = [
                ("DCGM_FI_DEV_POWER_USAGE", *watts),
                ("DCGM_FI_PROF_SM_ACTIVE", of_device * 0.8),
                ("DCGM_FI_PROF_PIPE_TENSOR_ACTIVE", of_device * 0.4),
                ("DCGM_FI_PROF_DRAM_ACTIVE", of_device * 0.3),
                ("DCGM_FI_DEV_ENC_UTIL", of_device * 10.0),
                ("DCGM_FI_DEV_DEC_UTIL", of_device * 20.0),
                // A pod's own memory follows its own utilisation.
                ("DCGM_FI_DEV_FB_USED", value),
            ];
            for (metric, value) in [(metric, value)].into_iter().chain(others) {
                writeln!(
                    body,
                    r#"{metric}{{UUID="GPU-{index}",modelName="M"{}{more}}} {value}"#,
                    holder.as_deref().unwrap_or("")
                )
                .unwrap();
            }
        };
        let util = "DCGM_FI_DEV_GPU_UTIL";
        let whole = f64::from(*utilisation);
        match usage {
            Use::Whole(holder) => series(util, holder.as_ref(), "", whole),
            Use::Registered => series(util, None, "", whole),
            Use::Mig(instances) => {
                for (id, (slices, holders, percent)) in instances.iter().enumerate() {
                    let more = format!(r#",GPU_I_ID="{id}",GPU_I_PROFILE="{slices}g.10gb""#);
                    for holder in holders.iter().map(Some).chain(holders.is_empty().then_some(None)) {
                        series("DCGM_FI_PROF_GR_ENGINE_ACTIVE", holder, &more, f64::from(*percent) / 100.0);
                    }
                }
            }
            Use::Replicas(holders, has_vgpu, has_total) => {
                for (replica, (holder, own)) in holders.iter().enumerate() {
                    let more = if *has_vgpu { format!(r#",vgpu="{replica}""#) } else { String::new() };
                    series(util, Some(holder), &more, if *has_total { f64::from(*own) } else { whole });
                }
                if *has_total {
                    series(util, None, "", whole);
                }
            }
        }
    }
    body
}

fn activity(card: &Card) -> f64 {
    let Use::Mig(instances) = &card.usage else { return f64::from(card.utilisation) / 100.0 };
    let slices = instances.iter().map(|(slices, ..)| f64::from(*slices)).sum::<f64>().max(7.0);
    instances.iter().map(|(own, _, percent)| f64::from(*own) * f64::from(*percent) / 100.0 / slices).sum()
}

fn mebibytes(card: &Card) -> f64 {
    let Use::Mig(instances) = &card.usage else { return f64::from(card.utilisation) };
    instances.iter().map(|(.., percent)| f64::from(*percent) / 100.0).sum()
}

fn cluster(
    cards: &[Card],
    replicas: u8,
    [allocation_key, registration_key]: [&str; 2],
    records: &[String],
) -> Snapshot {
    let is_registered = |card: &Card| matches!(card.usage, Use::Registered | Use::Whole(Some(_)));
    let registered = cards.iter().enumerate().filter(|(_, card)| is_registered(card));
    let registration: String = registered.map(|(index, _)| format!("GPU-{index},10,80,NVIDIA:")).collect();
    let mut node = Node { name: "n1".into(), ..Node::default() };
    node.metadata.annotations = [(registration_key, registration)].into_iter().collect();
    let strategy = if replicas > 1 { "time-slicing" } else { "none" };
    node.metadata.labels =
        [("nvidia.com/gpu.replicas", &*replicas.to_string()), ("nvidia.com/gpu.sharing-strategy", strategy)]
            .into_iter()
            .collect();

    let pod = |(index, record): (usize, &String)| {
        let container = |name| ContainerSpec {
            name,
            role: Role::Regular,
            is_running: true,
            is_privileged: false,
            limits: vec![("volcano.sh/vgpu-number", 2.0), ("nvidia.com/gpu", 2.0)],
            visible_devices: None,
            device_ids: Vec::new(),
            claims: Vec::new(),
        };
        let spec = PodSpec {
            metadata: &Metadata {
                annotations: [(allocation_key, record)].into_iter().collect(),
                ..Metadata::default()
            },
            controller_kind: "",
            containers: vec![container("c0"), container("c1")],
            claims: Vec::new(),
            admitted: None,
            is_initialising: false,
            gpu_resources: &Patterns::everything(),
        };
        let pod = Pod {
            namespace: "ml".into(),
            name: format!("p{index}").into(),
            node: "n1".into(),
            ..Pod::default()
        };
        Arc::new(spec.gpu_pod(&Arc::new(pod)).unwrap())
    };
    let mut cluster = Snapshot::new([], [Arc::new(node)], []);
    cluster.set_index(GpuPodIndex::new(records.iter().enumerate().map(pod)));
    cluster
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_cards_rows_sum_to_the_card(
        cards in vec(card(), 1..8),
        replicas in 0..6u8,
        scheduler in prop_oneof![Just(VOLCANO), Just(HAMI)],
        records in vec(RECORD, 0..12),
        idle_watts in option::of(0.0..200.0),
    ) {
        let ledger = Ledger { models: [("M".to_owned(), Model { mig_slices: None, idle_watts })].into(), ..Ledger::default() };
        let recipe = Recipe { keep: Default::default(), ledger: Some(ledger), ..Recipe::new("u", NVIDIA.exporter) };
        let cluster = cluster(&cards, replicas, scheduler, &records);
        let (text, summary) = scrape(&cluster, &recipe, Limits::default(), &[Some(&body(&cards))], 4096).unwrap();
        let rows = parse(&text);

        prop_assert!(rows.iter().all(|(_, value)| *value >= 0.0), "{text}");
        prop_assert_eq!(rows.iter().map(|(labels, _)| labels).collect::<BTreeSet<_>>().len(), rows.len());
        prop_assert!(summary.tally.dropped.is_empty());
        for (index, card) in cards.iter().enumerate() {
            let busy = activity(card);
            for (gauge, expected) in [
                ("share", 1.0),
                ("busy", busy),
                ("power_watts", card.watts),
                ("sm_busy", busy * 0.8),
                ("tensor_busy", busy * 0.4),
                ("dram_busy", busy * 0.3),
                ("video_busy", busy * 0.2),
                ("memory_used_bytes", mebibytes(card) * f64::from(1 << 20)),
            ] {
                let name = format!("labelgraft_gpu_{gauge}");
                let uuid = format!("GPU-{index}");
                let own = rows.iter().filter(|(labels, _)| labels["__name__"] == name && labels["UUID"] == uuid);
                let sum: f64 = own.map(|(_, value)| value).sum();
                prop_assert!((sum - expected).abs() < 1e-9 * expected.max(1.0), "{name} of {uuid} sums to {sum}, not {expected}:\n{text}");
            }
        }
    }
}
