//! The interface of version 0.1, which knows three kinds only.

use crate::{Inventory, KindStatus, WatchStatus};

/// A kind of version 0.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Resource {
    /// Pods.
    Pods,
    /// Nodes.
    Nodes,
    /// Namespaces.
    Namespaces,
}

/// A [`KindStatus`] with open fields.
#[derive(Clone, Debug)]
pub struct ResourceStatus {
    /// The kind.
    pub resource: Resource,
    /// The number of objects that exist.
    pub live: usize,
    /// The number of deleted objects that are still kept.
    pub deleted: usize,
    /// `None` where the objects came from files.
    pub watch: Option<WatchStatus>,
}

impl Inventory {
    /// [`Inventory::kinds`] for pods, nodes and namespaces alone.
    #[doc(hidden)]
    pub fn status(&self) -> Vec<ResourceStatus> {
        self.kinds().into_iter().filter_map(resource_status).collect()
    }
}

fn resource_status(KindStatus { resource, live, deleted, watch, .. }: KindStatus) -> Option<ResourceStatus> {
    let all = [Resource::Pods, Resource::Nodes, Resource::Namespaces];
    let resource = all.into_iter().find(|known| known.to_string() == resource)?;
    Some(ResourceStatus { resource, live, deleted, watch })
}
