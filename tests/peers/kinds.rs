//! Kinds beyond the core three, read by the inventory from a real API server.

use std::path::Path;
use std::time::Duration;

use labelgraft_enrich::{LeftOut, NamespaceLimit, Reads};
use labelgraft_inventory::{Api, Inventory, Scope};
use labelgraft_ledger::dra::{ClaimIndex, SliceIndex};
use labelgraft_tests::{ApiServer, eventually, objects};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

const CLAIMS: &str = "resourceclaims.resource.k8s.io";
const SLICES: &str = "resourceslices.resource.k8s.io";

/// An inventory that reads claims, with the runtime that keeps it current.
struct Cache {
    inventory: Inventory,
    _runtime: Runtime,
}

impl Cache {
    fn start(kubeconfig: &Path, node: Option<&str>) -> Self {
        let mut reads = Reads::default();
        reads.claims = true;
        reads.ledger = true;
        let scope = Scope { node: node.map(str::to_owned), reads, deleted_grace: Duration::ZERO };
        let runtime = Runtime::new().unwrap();
        let api = runtime.block_on(Api::connect(Some(kubeconfig))).unwrap();
        let inventory = runtime.block_on(async { Inventory::watch(&api, scope) });
        eventually("the cache has synced", || inventory.check_synced().is_ok());
        Self { inventory, _runtime: runtime }
    }

    /// The UUID of the first device of a claim in `default`.
    fn gpu_of(&self, claim: &str) -> Option<String> {
        let cluster = self.inventory.snapshot().unwrap();
        let device = cluster.index::<ClaimIndex>()?.get("default", claim)?.devices.first()?;
        cluster.index::<SliceIndex>()?.device(device).map(|device| device.uuid.to_string())
    }

    fn errors(&self) -> Vec<String> {
        let kinds = self.inventory.kinds();
        kinds.iter().filter_map(|kind| kind.watch.as_ref()?.error.as_ref()).map(ToString::to_string).collect()
    }
}

/// Gives `node` the one GPU `GPU-of-NODE`, and a pod that has it through a claim. Both are named as the node.
fn add_gpu_user(api: &ApiServer, version: &str, node: &str) -> Value {
    let api_version = format!("resource.k8s.io/{version}");
    let attributes = json!({"uuid": {"string": format!("GPU-of-{node}")}, "index": {"int": 0}});
    let class = "gpu.nvidia.com";
    let (device, request) = match version {
        "v1beta1" => (
            json!({"name": "gpu-0", "basic": {"attributes": attributes}}),
            json!({"name": "gpu", "deviceClassName": class}),
        ),
        _ => (
            json!({"name": "gpu-0", "attributes": attributes}),
            json!({"name": "gpu", "exactly": {"deviceClassName": class}}),
        ),
    };
    api.create(&json!({
        "apiVersion": api_version, "kind": "ResourceSlice", "metadata": {"name": node},
        "spec": {
            "driver": class, "nodeName": node, "devices": [device],
            "pool": {"name": node, "generation": 1, "resourceSliceCount": 1},
        },
    }));
    let claim = api.create(&json!({
        "apiVersion": api_version, "kind": "ResourceClaim", "metadata": {"namespace": "default", "name": node},
        "spec": {"devices": {"requests": [request]}},
    }));
    let result = json!({"request": "gpu", "driver": class, "pool": node, "device": "gpu-0"});
    api.patch_status(&claim, &json!({"allocation": {"devices": {"results": [result]}}}));
    let mut pod = objects::pod("default", node, node, &[]);
    pod["spec"]["resourceClaims"] = json!([{"name": "gpu", "resourceClaimName": node}]);
    api.create(&pod)
}

#[test]
fn a_node_reads_the_claims_of_its_own_pods_by_name_and_only_once() {
    let api = ApiServer::start();
    add_gpu_user(&api, "v1", "other");
    let token = api.account("reader", &["pods", "nodes", SLICES]);
    api.grant("reader", &["get"], CLAIMS);
    let cache = Cache::start(&api.kubeconfig(&token), Some("own"));

    let pod = add_gpu_user(&api, "v1", "own");
    eventually("the claim is read", || cache.gpu_of("own").as_deref() == Some("GPU-of-own"));
    assert_eq!(cache.gpu_of("other"), None);
    api.delete(&pod);
    eventually("the claim goes with its pod", || cache.gpu_of("own").is_none());

    let requests = api.audit_log();
    let for_claims = requests.iter().filter(|event| event["objectRef"]["resource"] == "resourceclaims");
    let for_claims: Vec<_> = for_claims.map(|event| &event["requestURI"]).collect();
    assert_eq!(for_claims, ["/apis/resource.k8s.io/v1/namespaces/default/resourceclaims/own"]);
    assert_eq!(cache.errors(), [""; 0]);
}

#[test]
fn pods_that_name_thousands_of_claims_do_not_hold_up_another_namespaces() {
    let api = ApiServer::start();
    api.create(&objects::namespace("red", &[]));
    let token = api.account("reader", &["pods", "nodes", SLICES]);
    api.grant("reader", &["get"], CLAIMS);
    let cache = Cache::start(&api.kubeconfig(&token), Some("own"));
    let flood = |pod: usize| {
        let claim = |n| json!({"name": format!("c{n}"), "resourceClaimName": format!("missing-{pod}-{n}")});
        let mut pod = objects::pod("red", &format!("flood-{pod}"), "own", &[]);
        pod["spec"]["resourceClaims"] = (0..64).map(claim).collect();
        pod["status"].take();
        pod
    };
    api.create_all(&Vec::from_iter((0..100).map(flood)));
    let backlog = || {
        let cluster = cache.inventory.snapshot().unwrap();
        let counts = cluster.index::<LeftOut>().unwrap().iter();
        Vec::from_iter(
            counts.map(|(namespace, limit, objects)| (namespace.to_owned(), limit, objects > 3_200)),
        )
    };
    let most_of_the_flood = [("red".to_owned(), NamespaceLimit::Requests, true)];
    eventually("the flood is in line", || backlog() == most_of_the_flood);

    add_gpu_user(&api, "v1", "own");
    eventually("the claim is read", || cache.gpu_of("own").is_some());
    assert_eq!(backlog(), most_of_the_flood);
}

#[test]
fn a_central_cache_watches_them_in_the_version_that_the_cluster_has() {
    let api =
        ApiServer::start_with(&["--runtime-config=resource.k8s.io/v1=false,resource.k8s.io/v1beta1=true"]);
    add_gpu_user(&api, "v1beta1", "early");
    let cache = Cache::start(&api.admin_kubeconfig(), None);
    assert_eq!(cache.gpu_of("early").as_deref(), Some("GPU-of-early"));

    add_gpu_user(&api, "v1beta1", "late");
    eventually("the watches tell of it", || cache.gpu_of("late").as_deref() == Some("GPU-of-late"));
}

#[test]
fn a_forbidden_optional_kind_is_missing_and_is_tried_again() {
    let api = ApiServer::start();
    let token = api.account("reader", &["pods", "nodes"]);
    let cache = Cache::start(&api.kubeconfig(&token), None);
    let has_claims = || cache.inventory.snapshot().unwrap().index::<ClaimIndex>().is_some();
    assert!(!has_claims());
    let errors = cache.errors();
    assert!(errors[1].starts_with("cannot list resourceclaims: RBAC forbids it"), "{errors:?}");

    api.grant("reader", &["list", "watch"], CLAIMS);
    eventually("the claims are read, though there are none", has_claims);
}

#[test]
fn a_cluster_without_the_api_group_does_not_keep_the_cache_unready() {
    let api = ApiServer::start_with(&["--runtime-config=resource.k8s.io/v1=false"]);
    let cache = Cache::start(&api.admin_kubeconfig(), None);
    assert_eq!(
        cache.errors()[0],
        "cannot find resourceslices: the cluster does not serve them in the API group resource.k8s.io"
    );
}
