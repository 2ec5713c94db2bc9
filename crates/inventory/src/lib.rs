//! Keeps slim records of a cluster's pods, nodes and namespaces, and hands out snapshots of them.
//!
//! An [`Inventory`] is filled by watches on an API server ([`Inventory::watch`]) or from the output of
//! `kubectl get` ([`Inventory::fixed`]). Taking a snapshot never calls the API server.
//!
//! ```
//! use labelgraft_inventory::{Inventory, Manifests, Scope};
//!
//! let mut manifests = Manifests::default();
//! manifests.add("{kind: Node, metadata: {name: gpu-1}}")?;
//! let inventory = Inventory::fixed(manifests, Scope::default());
//! assert!(inventory.snapshot().is_ok_and(|cluster| cluster.node("gpu-1").is_some()));
//! # Ok::<(), labelgraft_inventory::ManifestError>(())
//! ```

mod api;
mod backoff;
mod gpu;
mod inventory;
mod manifests;
mod object;
mod project;
mod store;
mod watch;

pub use api::{Api, ApiError, ConnectError};
pub use inventory::{Inventory, NotSynced, Resource, ResourceStatus, Scope};
pub use manifests::{ManifestError, Manifests};
pub use watch::WatchStatus;
