//! Finds the pod, node and namespace behind a series, and grafts their labels onto it.
//! This crate does no I/O: it works on a [`Snapshot`] of slim records.
//!
//! A [`Policy`] says which labels objects give. A [`Joiner`] finds a sample's objects and renders
//! their labels, once per scrape. A [`Splicer`] settles name clashes and gives the finished [`Series`].
//!
//! ```
//! use std::sync::Arc;
//! use labelgraft_enrich::{Allow, Join, Joiner, ExporterKind, List, Liveness, Pod, Policy, Snapshot, Splicer};
//! use labelgraft_exposition::{Label, SampleBuf};
//!
//! let mut pod = Pod { namespace: "ml".into(), name: "train-0".into(), ..Pod::default() };
//! pod.metadata.labels = [("team", "vision")].into_iter().collect();
//! let snapshot = Snapshot::new([(Arc::new(pod), Liveness::Live(0))], [], []);
//!
//! let mut allow = Allow::default();
//! allow.add(List::PodLabels, ["team"]);
//! let policy = Policy { allow, ..Policy::default() };
//! let join = Join::of(ExporterKind::GENERIC);
//!
//! let labels = [Label { name: "namespace", value: "ml" }, Label { name: "pod", value: "train-0" }];
//! let sample = SampleBuf::new("steps", labels, "7");
//! let sample = sample.as_sample();
//!
//! let mut joiner = Joiner::new(&snapshot, &policy, &join, None);
//! let mut out = Vec::new();
//! Splicer::new(&policy, &join, &[]).splice(sample, joiner.join_next(sample).added(), true).write(&mut out, "");
//! assert_eq!(out, b"steps{namespace=\"ml\",pod=\"train-0\",pod_label_team=\"vision\"} 7\n");
//! ```

mod added;
mod allow;
mod constants;
mod controllers;
mod entries;
mod evaluation;
mod forecast;
mod join;
mod joiner;
mod keep;
mod kind;
mod later;
mod left_out;
mod memo;
mod pattern;
mod policy;
mod prefetch;
mod reads;
mod records;
mod rule;
mod search;
mod series;
mod snapshot;
mod source;
mod splice;
mod workload;

pub use added::Added;
pub use allow::{Allow, List};
pub use constants::Constants;
pub use controllers::{Controller, ControllerRef};
pub use entries::Entries;
pub use evaluation::Evaluation;
pub use join::{Objects, Outcome, Subject};
pub use joiner::{Joiner, Limited};
pub use kind::{ExporterKind, Join};
pub use later::LaterSnapshots;
pub use left_out::{LeftOut, NamespaceLimit};
pub use memo::Joined;
pub use pattern::Patterns;
pub use policy::{Graft, Origin, Policy};
pub use reads::Reads;
pub use records::{Metadata, Namespace, Node, Pod, Text};
pub use rule::{Condition, Miss, Rule, RuleNameError, Step, Value, ValueMap};
pub use search::Search;
pub use series::Series;
pub use snapshot::{Liveness, Snapshot};
pub use source::{Field, Source};
pub use splice::Splicer;
pub use workload::{Owner, Workload};
