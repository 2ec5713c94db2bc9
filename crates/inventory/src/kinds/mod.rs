//! The kinds that the inventory can read, one to a module.

mod bind_requests;
mod claim_templates;
mod claims;
mod conditions;
pub(crate) mod controllers;
pub(crate) mod jobs;
mod namespaces;
mod nodes;
mod offers;
mod pods;
pub(crate) mod queues;
mod slices;
mod sparse;

pub(crate) use self::bind_requests::BindRequests;
pub(crate) use self::claim_templates::ClaimTemplates;
pub(crate) use self::claims::Claims;
pub(crate) use self::namespaces::Namespaces;
pub(crate) use self::nodes::Nodes;
#[cfg(test)]
pub(crate) use self::pods::PodRecord;
pub(crate) use self::pods::Pods;
pub(crate) use self::slices::Slices;
pub(crate) use self::sparse::Sparse;
