//! Keeps slim records of a cluster's objects, and hands out snapshots of them.
//!
//! An [`Inventory`] is filled by watches on an API server ([`Inventory::watch`]) or from the output of
//! `kubectl get` ([`Inventory::fixed`]). Taking a snapshot never calls the API server. A [`Scope`] says
//! which kinds are read, and what is kept of each object.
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

mod allowance;
mod api;
mod by_name;
mod cache;
mod deletions;
mod documents;
mod inventory;
mod kind;
mod kinds;
mod lookups;
mod manifests;
mod one_pod;
mod quantity;
mod scope;
mod status;
mod store;
mod supervise;
mod table;
mod watch;
mod wire;

pub use api::{Api, ApiError, ConnectError};
pub use documents::ManifestError;
pub use inventory::Inventory;
pub use manifests::Manifests;
pub use scope::Scope;
pub use status::{KindStatus, NotSynced, WatchStatus};
