//! The table of the kinds that the inventory can read.

use std::sync::Arc;

use labelgraft_enrich::Reads;

use crate::Scope;
use crate::allowance::Allowances;
use crate::cache::{AnyCache, Cache};
use crate::kind::{ApiResource, Kind};
use crate::kinds::controllers::Controllers;
use crate::kinds::jobs::{self, Jobs};
use crate::kinds::{BindRequests, ClaimTemplates, Claims, Namespaces, Nodes, Pods, Slices, Sparse, queues};
use crate::manifests::{Manifests, Undecodable};

/// Every kind, in the order in which the status page lists them.
pub(crate) const KINDS: &[AnyKind] = &[
    AnyKind::of::<Pods>(),
    AnyKind::of::<Nodes>(),
    AnyKind::of::<Namespaces>(),
    AnyKind::of::<Slices>(),
    AnyKind::of::<Claims>(),
    AnyKind::of::<BindRequests>(),
    AnyKind::of::<Sparse<ClaimTemplates>>(),
    AnyKind::of::<Jobs<jobs::BatchJobs>>(),
    AnyKind::of::<Jobs<jobs::JobSets>>(),
    AnyKind::of::<Jobs<jobs::VolcanoJobs>>(),
    AnyKind::of::<Jobs<jobs::PyTorchJobs>>(),
    AnyKind::of::<Jobs<jobs::TfJobs>>(),
    AnyKind::of::<Jobs<jobs::XgBoostJobs>>(),
    AnyKind::of::<Jobs<jobs::PaddleJobs>>(),
    AnyKind::of::<Jobs<jobs::JaxJobs>>(),
    AnyKind::of::<Jobs<jobs::MpiJobs>>(),
    AnyKind::of::<Jobs<jobs::TrainJobs>>(),
    AnyKind::of::<Jobs<jobs::RayJobs>>(),
    AnyKind::of::<Sparse<queues::VolcanoQueues>>(),
    AnyKind::of::<queues::PodGroups>(),
    AnyKind::of::<Sparse<queues::Cohorts>>(),
    AnyKind::of::<Sparse<queues::ClusterQueues>>(),
    AnyKind::of::<Sparse<queues::LocalQueues>>(),
    AnyKind::of::<Sparse<jobs::KueueWorkloads>>(),
    AnyKind::of::<Controllers<0>>(),
    AnyKind::of::<Controllers<1>>(),
    AnyKind::of::<Controllers<2>>(),
    AnyKind::of::<Controllers<3>>(),
    AnyKind::of::<Controllers<4>>(),
    AnyKind::of::<Controllers<5>>(),
    AnyKind::of::<Controllers<6>>(),
    AnyKind::of::<Controllers<7>>(),
    AnyKind::of::<Controllers<8>>(),
    AnyKind::of::<Controllers<9>>(),
    AnyKind::of::<Controllers<10>>(),
    AnyKind::of::<Controllers<11>>(),
    AnyKind::of::<Controllers<12>>(),
    AnyKind::of::<Controllers<13>>(),
    AnyKind::of::<Controllers<14>>(),
    AnyKind::of::<Controllers<15>>(),
    AnyKind::of::<Controllers<16>>(),
    AnyKind::of::<Controllers<17>>(),
    AnyKind::of::<Controllers<18>>(),
    AnyKind::of::<Controllers<19>>(),
    AnyKind::of::<Controllers<20>>(),
    AnyKind::of::<Controllers<21>>(),
    AnyKind::of::<Controllers<22>>(),
];

/// A [`Kind`] as a value, so that all of them fit in one list.
pub(crate) struct AnyKind {
    pub resource: ApiResource,
    pub is_read: fn(&Reads) -> bool,
    pub new_cache: fn(&Scope, &Arc<Allowances>) -> Arc<dyn AnyCache>,
    /// Adds one object, given as JSON.
    pub decode: fn(&mut Manifests, &str) -> Result<(), Undecodable>,
}

impl AnyKind {
    const fn of<K: Kind>() -> Self {
        Self {
            resource: K::RESOURCE,
            is_read: K::is_read,
            new_cache: |scope, allowances| Arc::new(Cache::<K>::new(scope, allowances)),
            decode: Manifests::decode::<K>,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::controllers::RESOURCES;

    #[test]
    fn each_kind_of_controller_has_its_row() {
        let rows = KINDS.iter().map(|row| row.resource).filter(|it| it.name_as_controller.is_some());
        assert!(rows.eq(RESOURCES.iter().copied()));
    }
}
