//! The released items of the crate `labelgraft-simulator`.

use std::fmt::Debug;
use std::time::SystemTime;

use labelgraft_simulator::{Cluster, Fleet};

use super::AutoTraits;

signatures! {
    fn Cluster::demo(start: SystemTime) -> Cluster;
    fn Cluster::objects(this: &Cluster, at: SystemTime) -> serde_json::Value;
    fn Cluster::gpu_nodes(this: &Cluster) -> Vec<String>;
    fn Cluster::physical_gpus(this: &Cluster) -> usize;
    fn Cluster::dcgm(this: &Cluster, node: &str, at: SystemTime) -> Option<String>;
    fn Cluster::kube_state_metrics(this: &Cluster, shard: usize, shards: usize, at: SystemTime) -> String;
    fn Cluster::volcano(this: &Cluster, at: SystemTime) -> String;
    fn Fleet::new(nodes: usize, pods: usize) -> Fleet;
    fn Fleet::nodes<'this>(this: &'this Fleet) -> impl Iterator<Item = &'this str>;
    fn Fleet::objects(this: &Fleet) -> impl Iterator<Item = serde_json::Value>;
    fn Fleet::adopt_uids(this: &mut Fleet, uid_of: impl FnMut(&str, &str) -> Option<String>);
    fn Fleet::kube_state_metrics(this: &Fleet) -> String;
    fn Fleet::dcgm(this: &Fleet, node: &str) -> Option<String>;
}

implements! {
    Cluster: Clone, Debug, AutoTraits;
    Fleet: Clone, Debug, AutoTraits;
}
