//! The thresholds, lists of labels and names that the figures share with the recording rules.
//!
//! The rules and the dashboards are generated from `deploy/views/definitions.json`, which the test
//! `tests/figures/definitions.rs` writes from this module.

use labelgraft_jobs::spell_resource;
use labelgraft_ledger::vendors;

/// A row is at rest while its activity is under this part of its share.
pub const IDLE_BELOW: f64 = 0.05;

/// The share of the smallest MIG instance. A card's unheld instances of one profile are one row, so that row is at
/// work as soon as it has the activity of one such instance at work. The same goes for unheld partitions.
pub const SMALLEST_INSTANCE: f64 = 1.0 / 7.0;

/// A card is frozen when its energy counter has stood still for this long.
pub const FROZEN_MINUTES: i64 = 10;

/// Each `resource` of whole GPUs, of any vendor, as the series about jobs spell it.
pub fn whole_gpu_resources() -> impl Iterator<Item = String> {
    vendors::ALL.iter().flat_map(|vendor| vendor.whole_card_resources).map(|name| spell_resource(name))
}

/// Whether a `resource` is one of those.
pub fn is_whole_gpu(resource: &str) -> bool {
    whole_gpu_resources().any(|whole| whole == resource)
}

/// The same for any `resource` that does not speak of parts, such as a renamed one or a claim's device class.
pub(crate) fn may_be_whole_gpu(resource: &str) -> bool {
    let mut words = vendors::ALL.iter().flat_map(|vendor| vendor.words_of_parts);
    let is_of_parts = words.any(|word| resource.contains(word));
    is_whole_gpu(resource) || (labelgraft_ledger::is_in_devices(resource) && !is_of_parts)
}

/// Whether a scheduler's message in lower case names GPUs, or any vendor's resource.
pub fn speaks_of_gpus(message: &str) -> bool {
    message.contains("gpu") || vendors::ALL.iter().any(|vendor| message.contains(vendor.domain))
}

/// The labels that say whose a row is.
pub const OWNER: &[&str] = &["team", "user"];

/// The values of those labels that name no one. The shipped config gives them to pods with no owner.
pub const NO_ONE: &[&str] = &["", "unassigned", "unknown"];

/// The labels that tell one card from another.
pub const CARD_KEY: &[&str] = &["cluster", "UUID"];

/// The labels that tell one node from another.
pub const NODE_KEY: &[&str] = &["cluster", "node"];

/// The labels that tell one workload from another.
pub const WORKLOAD_KEY: &[&str] = &["cluster", "namespace", "workload", "workload_kind"];

/// The labels that describe a node's cards of one model.
pub const NODE: &[&str] = &["cluster", "node", "node_pool", "modelName"];

/// The labels that describe a card.
pub const CARD: &[&str] = &["cluster", "node", "node_pool", "UUID", "gpu", "modelName"];

/// The labels that describe a workload.
pub const WORKLOAD: &[&str] = &["cluster", "namespace", "workload", "workload_kind", "queue", "team", "user"];

/// The labels that describe a ledger row. Series that agree in them are one row, whichever proxy served them.
pub const ROW: &[&str] = &[
    "cluster",
    "node",
    "node_pool",
    "UUID",
    "gpu",
    "modelName",
    "sharing",
    "mig_profile",
    "namespace",
    "pod",
    "container",
    "workload",
    "workload_kind",
    "queue",
    "team",
    "user",
];

/// The recorded series that `report` and the pages read. docs/figures.md defines each.
#[expect(missing_docs, reason = "the names say it")]
pub mod recorded {
    pub const ALLOCATION: &str = "cluster:labelgraft_allocation:ratio";
    pub const FATAL_XID: &str = "card:labelgraft_fatal_xid:active";
    pub const MEMORY_FAULT: &str = "card:labelgraft_memory_fault:active";
    pub const PRICE: &str = "model:labelgraft_price:per_gpu_hour";
    pub const HELD_AND_MEASURED: &str = "node:labelgraft_allocated_gpus:measured";
    pub const VACANT: &str = "node:labelgraft_allocated_gpus:vacant";
    pub const NODE_FAULT: &str = "node:labelgraft_fault:active";
    pub const NODE_FAULTY: &str = "node:labelgraft_faulty:bool";
    pub const MIG_ADVICE: &str = "pod:labelgraft_mig_advice:info";
    pub const HUNG: &str = "workload:labelgraft_whole_cards:hung";
    pub const FAULT_HIT: &str = "workload_card:labelgraft_fault_hit:timestamp_seconds";
    pub const STRAGGLER: &str = "workload_card:labelgraft_straggler:ratio10m";

    pub const ALL: &[&str] = &[
        ALLOCATION,
        FATAL_XID,
        MEMORY_FAULT,
        PRICE,
        HELD_AND_MEASURED,
        VACANT,
        NODE_FAULT,
        NODE_FAULTY,
        MIG_ADVICE,
        HUNG,
        FAULT_HIT,
        STRAGGLER,
    ];
}
