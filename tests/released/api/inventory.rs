//! The released items of the crate `labelgraft-inventory`.

use std::fmt::{Debug, Display};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use labelgraft_enrich::{Reads, Snapshot};
use labelgraft_inventory::{
    Api, ApiError, ConnectError, Inventory, ManifestError, Manifests, NotSynced, Resource, ResourceStatus,
    Scope, WatchStatus,
};

use super::AutoTraits;

open_structs! {
    ResourceStatus { resource: Resource, live: usize, deleted: usize, watch: Option<WatchStatus> }
    Scope { node: Option<String>, reads: Reads, deleted_grace: Duration }
    WatchStatus {
        is_synced: bool,
        is_up: bool,
        last_contact: Option<SystemTime>,
        error: Option<ApiError>,
        errors: u64,
        lists: u64,
    }
}

unit_enums! {
    Resource { Pods, Nodes, Namespaces }
}

enums! {
    ManifestError { Syntax(String), NoKind(usize), NoName(usize, String), WrongType(usize, String, String) }
}

signatures! {
    fn Api::connect(kubeconfig: Option<&Path>) -> impl Future<Output = Result<Api, ConnectError>> + Send;
    fn Api::fetch_pod(
        this: &Api,
        namespace: &str,
        name: &str,
        with_namespace: bool,
    ) -> impl Future<Output = Result<Manifests, ApiError>> + Send;
    fn Inventory::watch(api: &Api, scope: Scope) -> Inventory;
    fn Inventory::fixed(manifests: Manifests, scope: Scope) -> Inventory;
    fn Inventory::replace(this: &Inventory, value: Manifests);
    fn Inventory::inherit(this: &Inventory, earlier: &Inventory);
    fn Inventory::covers(this: &Inventory, scope: &Scope) -> bool;
    fn Inventory::check_synced(this: &Inventory) -> Result<(), NotSynced>;
    fn Inventory::snapshot(this: &Inventory) -> Result<Arc<Snapshot>, NotSynced>;
    fn Inventory::status(this: &Inventory) -> Vec<ResourceStatus>;
    fn Manifests::add(this: &mut Manifests, text: &str) -> Result<usize, ManifestError>;
}

implements! {
    Api: Clone, Send, Sync, Unpin;
    ApiError: Clone, Debug, Display, std::error::Error, AutoTraits;
    ConnectError: Debug, Display, std::error::Error, AutoTraits;
    Inventory: Send, Sync, Unpin;
    ManifestError: Debug, Display, std::error::Error, AutoTraits;
    Manifests: Default, AutoTraits;
    NotSynced: Debug, Display, std::error::Error, AutoTraits;
    Resource: Clone, Copy, Debug, Display, Eq, PartialEq, AutoTraits;
    ResourceStatus: Clone, Debug, AutoTraits;
    Scope: Clone, Debug, Default, AutoTraits;
    WatchStatus: Clone, Debug, Default, AutoTraits;
}
