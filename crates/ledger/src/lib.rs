//! The GPU ledger: who holds each card, in numbers that are safe to sum. This crate does no I/O.
//!
//! dcgm-exporter's own series are not safe to sum. Under MIG it repeats the board's power on each
//! instance, under time-slicing it copies the whole card's value to each sharer, and under Volcano vGPU or
//! HAMi it names no one.
//!
//! [`Observations`] gathers what one exporter's scrape says of each card. [`Ledger::settle`] holds that
//! against the cluster and gives a [`Statement`], whose [`Card`]s have a row for each holder.
//!
//! What was measured and who holds it stay apart until the end. Each *source* of holders gives *grants*,
//! one function *reconciles* a card's grants, and only then are its readings *split* among the holders.
//!
//! ```
//! use labelgraft_enrich::{Join, Joiner, Kind, Policy, Snapshot};
//! use labelgraft_exposition::{Label, SampleBuf};
//! use labelgraft_ledger::{Ledger, Observations};
//!
//! let cluster = Snapshot::default();
//! let policy = Policy::default();
//! let join = Join::of(Kind::Dcgm);
//! let mut joiner = Joiner::new(&cluster, &policy, &join, Some("gpu-1"));
//!
//! let labels = [Label { name: "UUID", value: "GPU-0" }, Label { name: "pod", value: "train-0" }];
//! let sample = SampleBuf::new("DCGM_FI_DEV_GPU_UTIL", labels, "87");
//! let sample = sample.as_sample();
//! joiner.join_next(sample);
//! let mut observations = Observations::default();
//! observations.observe(sample, &joiner.subject(sample));
//!
//! let statement = Ledger::default().settle(observations, &cluster, &mut joiner);
//! let row = &statement.cards()[0].rows[0];
//! assert_eq!(row.holder.as_ref().map(|holder| holder.pod.as_str()), Some("train-0"));
//! assert_eq!((row.share, row.busy), (1.0, Some(0.87)));
//! ```

mod card;
mod dcgm;
pub mod dra;
mod entry;
mod grant;
mod holder;
mod ignored;
mod mig;
mod observations;
mod pod;
mod readings;
mod reconcile;
mod settle;
mod sources;
mod split;
mod suspects;

pub use card::{Card, Row, Sharing};
pub use entry::{Entry, families};
pub use holder::Holder;
pub use ignored::Ignored;
pub use observations::Observations;
pub use pod::{ContainerSpec, PodSpec};
pub use settle::{Ledger, Model, Statement};
pub use suspects::Suspect;
