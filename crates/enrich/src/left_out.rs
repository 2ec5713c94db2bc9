//! The count of what was left out because a namespace is past one of its limits.

use std::collections::BTreeMap;

use crate::Text;

/// A limit on what one namespace's objects can make the proxy keep, serve or ask for. As a `&'static str` it
/// is the value of the label `limit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum NamespaceLimit {
    /// The memory of its records in the cache.
    Cache,
    /// The objects that wait to be asked for by name.
    Requests,
    /// The series of its jobs and of its pods' demand.
    Jobs,
    /// The series of its LocalQueues.
    Queues,
    /// The series of its suspects on one node.
    Suspects,
    /// The series of its unplaced containers on one node.
    Unplaced,
    /// Its groups in one rollup.
    Rollups,
}

/// For each namespace that is past a limit, the number of objects whose detail is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeftOut(BTreeMap<(Text, NamespaceLimit), usize>);

impl LeftOut {
    /// The gauge that serves these counts.
    pub const METRIC: &'static str = "labelgraft_namespace_over_limit";

    /// Counts more objects. A count of none leaves no entry.
    pub fn add(&mut self, namespace: &str, limit: NamespaceLimit, objects: usize) {
        if objects > 0 {
            *self.0.entry((namespace.into(), limit)).or_default() += objects;
        }
    }

    /// Adds all the counts of another.
    pub fn add_all(&mut self, other: &Self) {
        for (namespace, limit, objects) in other.iter() {
            self.add(namespace, limit, objects);
        }
    }

    /// Each namespace and limit with its count, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, NamespaceLimit, usize)> {
        self.0.iter().map(|((namespace, limit), &objects)| (namespace.as_str(), *limit, objects))
    }
}
