//! The GPU ledger: who holds each card, in numbers that are safe to sum. This crate does no I/O.
//!
//! An exporter's own series are not safe to sum. Under MIG it repeats the board's power on each
//! instance, under time-slicing it copies the whole card's value to each sharer, and under Volcano vGPU or
//! HAMi it names no one.
//!
//! All that differs between the makers of GPUs is in [`vendors`].
//!
//! [`Observations`] gathers what one exporter's scrape says of each card. [`Ledger::settle`] holds that
//! against the cluster and gives a [`Statement`], whose [`Card`]s have a [`Portion`] for each holder.
//!
//! What was measured and who holds it stay apart until the end. Each *source* of holders gives *grants*. A
//! node's grants are *weighed*, and *reconciled* with what its containers have asked for. What is left over
//! is [`Unplaced`], and casts [`Doubt`] on the cards where it may be. Only then are a card's readings
//! *split* among its holders.
//!
//! ```
//! use labelgraft_enrich::{Join, Joiner, Policy, Snapshot};
//! use labelgraft_exposition::{Label, SampleBuf};
//! use labelgraft_ledger::vendors::NVIDIA;
//! use labelgraft_ledger::{Ledger, Observations};
//!
//! let cluster = Snapshot::default();
//! let policy = Policy::default();
//! let join = Join::of(NVIDIA.exporter);
//! let mut joiner = Joiner::new(&cluster, &policy, &join, Some("gpu-1"));
//!
//! let labels = [Label { name: "UUID", value: "GPU-0" }, Label { name: "pod", value: "train-0" }];
//! let sample = SampleBuf::new("DCGM_FI_DEV_GPU_UTIL", labels, "87");
//! let sample = sample.as_sample();
//! joiner.join_next(sample);
//! let mut observations = Observations::new(&NVIDIA);
//! observations.observe(sample, &joiner.subject(sample));
//!
//! let statement = Ledger::default().settle(observations, &cluster, &mut joiner);
//! let portion = &statement.cards[0].portions[0];
//! assert_eq!(portion.holder.as_ref().map(|holder| holder.pod.as_str()), Some("train-0"));
//! assert_eq!((portion.share, portion.work.busy), (1.0, Some(0.87)));
//! ```

mod allocation;
mod board;
mod card;
mod card_nodes;
mod detail;
mod device_labels;
mod devices;
mod doubt;
mod entry;
mod fields;
mod grant;
mod holder;
mod ignored;
mod mig;
mod models;
mod named;
pub mod names;
mod node_view;
mod observations;
mod partitions;
mod passed_cards;
mod profile_names;
mod readings;
mod reconcile;
mod records;
mod replicas;
mod resources;
mod schedulers;
mod settle;
mod sources;
mod split;
mod suspects;
mod unplaced;
pub mod vendors;
mod weigh;
mod work;

pub use card::{Card, Portion, Sharing};
pub use doubt::Doubt;
pub use entry::{Entry, families};
pub use grant::HolderSource;
pub use holder::Holder;
pub use ignored::Ignored;
pub use observations::Observations;
pub use records::{
    Binding, BindingIndex, ClaimUse, ContainerSpec, GpuNode, GpuNodeIndex, GpuPod, GpuPodIndex, Offered,
    PodSpec, Role, dra,
};
pub use resources::{add_built_in_resources, counts_devices, counts_slots, is_gpu_class, is_gpu_driver};
pub use schedulers::vgpu::registered_cards;
pub use settle::{Ledger, Model, Statement};
pub use suspects::Suspect;
pub use unplaced::{Unplaced, is_in_devices};
pub use work::Work;
