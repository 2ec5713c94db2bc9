//! Reads the objects behind one pod's labels and GPUs, without a watch.

use std::collections::{BTreeMap, BTreeSet};

use labelgraft_enrich::{Reads, Text};

use crate::kind::{Kind, Object};
use crate::kinds::queues::PodGroups;
use crate::kinds::{BindRequests, Claims, Namespaces, Nodes, Pods, Slices, controllers};
use crate::lookups::MAX_IN_LINE;
use crate::{Api, ApiError, Manifests};

impl Api {
    /// One pod with its node, and with its namespace if `with_namespace`.
    pub async fn fetch_pod(
        &self,
        namespace: &str,
        name: &str,
        with_namespace: bool,
    ) -> Result<Manifests, ApiError> {
        let mut manifests = Manifests::default();
        let pods =
            self.select::<Pods>(format!("metadata.namespace={namespace},metadata.name={name}")).await?;
        if let Some(node) = pods.first().map(|pod| &*pod.spec.node_name).filter(|node| !node.is_empty()) {
            *manifests.objects() = self.select::<Nodes>(format!("metadata.name={node}")).await?;
        }
        if with_namespace {
            *manifests.objects() = self.select::<Namespaces>(format!("metadata.name={namespace}")).await?;
        }
        *manifests.objects() = pods;
        Ok(manifests)
    }

    /// Adds the other pods on the node of the one that was fetched. They take part in who holds its cards.
    pub async fn fetch_neighbours(&self, manifests: &mut Manifests) -> Result<(), ApiError> {
        if let Some(selector) = node_selector(manifests) {
            *manifests.objects() = self.select::<Pods>(selector).await?;
        }
        Ok(())
    }

    /// Adds the claims of the pods that were fetched, and the slices of their node.
    pub async fn fetch_claims(&self, manifests: &mut Manifests) -> Result<(), ApiError> {
        let Some(selector) = node_selector(manifests) else { return Ok(()) };
        let names = claims_to_fetch(manifests.objects::<Pods>());
        if names.is_empty() {
            return Ok(());
        }
        let collection = self.collection::<Claims>().await?;
        for (namespace, name) in names {
            let claim = collection.get(&namespace, &name).await?;
            manifests.objects().extend(claim);
        }
        *manifests.objects() = self.select::<Slices>(selector).await?;
        Ok(())
    }

    /// Adds the BindRequests of the pods that were fetched, where the cluster has that kind.
    pub async fn fetch_bindings(&self, manifests: &mut Manifests, reads: &Reads) -> Result<(), ApiError> {
        let pods = manifests.objects::<Pods>().iter().filter(|pod| Pods::may_have_binding(pod, reads));
        let names: Vec<_> = pods.map(|pod| (pod.metadata.namespace(), pod.metadata.name.0.clone())).collect();
        if names.is_empty() {
            return Ok(());
        }
        let collection = match self.collection::<BindRequests>().await {
            Err(error) if error.cause.is_not_served() => return Ok(()),
            found => found?,
        };
        for (namespace, name) in names {
            let request = collection.get(&namespace, &name).await?;
            manifests.objects().extend(request);
        }
        Ok(())
    }

    /// Adds the PodGroup of the pod that was fetched, if that has to tell its queue.
    pub async fn fetch_pod_group(&self, manifests: &mut Manifests, reads: &Reads) -> Result<(), ApiError> {
        let pod = manifests.objects::<Pods>().first();
        let Some(group) = pod.and_then(|pod| Pods::pod_group_of(pod, reads)) else { return Ok(()) };
        let found = self.collection::<PodGroups>().await?.get(&group.namespace, &group.name).await?;
        manifests.objects().extend(found);
        Ok(())
    }

    /// Adds the controllers above the pod that was fetched.
    pub async fn fetch_controllers(&self, manifests: &mut Manifests, reads: &Reads) -> Result<(), ApiError> {
        let Some(pod) = manifests.objects::<Pods>().first() else { return Ok(()) };
        let namespace = pod.metadata.namespace();
        let mut wanted = Pods::controllers_of(pod, reads);
        for resource in controllers::RESOURCES {
            let references = wanted.iter().filter_map(|it| controllers::reference(&namespace, it, resource));
            let names: BTreeSet<_> = references.map(|reference| reference.name).collect();
            for name in names {
                let Some(json) = self.get_text(resource, &namespace, &name).await? else { continue };
                wanted.extend(controllers::above_json(&json));
                // The API server's own answer is always a sound object.
                let _ = manifests.add(&json);
            }
        }
        Ok(())
    }

    /// A list and not a get, because the proxy's role has only `list` and `watch` for these kinds.
    async fn select<K: Kind>(&self, fields: String) -> Result<Vec<Object<K>>, ApiError> {
        let collection = self.collection::<K>().await?.selecting(fields);
        let mut objects = Vec::new();
        collection.list(None, |object| objects.push(object)).await?;
        Ok(objects)
    }
}

/// Selects what is on the node of the first pod, if that has one.
fn node_selector(manifests: &mut Manifests) -> Option<String> {
    let node = &manifests.objects::<Pods>().first()?.spec.node_name;
    (!node.is_empty()).then(|| format!("spec.nodeName={}", node.0))
}

/// The namespace and name of these pods' claims. Of a namespace that names too many, they are those of the
/// pods that name the fewest.
fn claims_to_fetch(pods: &[Object<Pods>]) -> BTreeSet<(Text, Text)> {
    let mut of_pods: Vec<Vec<_>> = pods.iter().map(|pod| Pods::claims_of(pod).collect()).collect();
    of_pods.sort_by_key(Vec::len);
    let mut counts = BTreeMap::<Text, usize>::new();
    let has_room = |(namespace, _): &(Text, Text)| {
        let count = counts.entry(namespace.clone()).or_default();
        *count += 1;
        *count <= MAX_IN_LINE
    };
    of_pods.into_iter().flatten().filter(has_room).collect()
}
