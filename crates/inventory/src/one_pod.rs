//! Reads the objects behind one pod's labels, without a watch.

use crate::kind::{Kind, Object};
use crate::kinds::{Namespaces, Nodes, Pods};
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

    /// A list and not a get, because the proxy's role has only `list` and `watch` for these kinds.
    async fn select<K: Kind>(&self, fields: String) -> Result<Vec<Object<K>>, ApiError> {
        let collection = self.collection::<K>().await?.selecting(fields);
        let mut objects = Vec::new();
        collection.list(None, |object| objects.push(object)).await?;
        Ok(objects)
    }
}
