//! Lists, watches and gets the objects of one kind.
//!
//! Bodies are decoded here and not by kube, which logs a whole response that it cannot decode, pod
//! environments included, and which hides the bookmarks and reconnects that show a watch to be alive.

use std::marker::PhantomData;
use std::time::Duration;

use futures_util::AsyncBufReadExt;
use kube::core::Request;
use kube::core::params::{GetParams, ListParams, WatchParams};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::timeout;
use tracing::info;

use super::backoff::Backoff;
use super::error::{ApiError, Cause};
use super::list_reader::{ListMeta, read_list};
use super::pace;
use super::request::{fetch, in_time, open, refusal};
use crate::kind::{ApiResource, Kind, Object};

/// The API server holds a page whole while it sends it.
const PAGE_SIZE: u32 = 250;
/// How often one page is asked for before its list is given up. That takes a minute or two.
const TRIES_PER_PAGE: usize = 10;
/// The room for one event that a watch keeps. A larger one is rare, and frees its own.
const EVENT_BYTES: usize = 64 << 10;
/// A namespace that has nothing but leases.
const SMALL_NAMESPACE: &str = "kube-node-lease";
/// The server ends each watch after a time in this range, in seconds. One that it has not ended well
/// after that has gone silent.
const WATCH_SECONDS: std::ops::Range<u32> = 45..60;
const SILENT_AFTER: Duration = Duration::from_secs(15);

/// The objects of one kind on one API server, in a version that both sides know.
pub(crate) struct Collection<K> {
    client: kube::Client,
    /// The path of the API version, such as `/api/v1`.
    root: String,
    field_selector: Option<String>,
    kind: PhantomData<fn() -> K>,
}

/// What a watch tells.
pub(crate) enum Change<K: Kind> {
    Applied(Object<K>),
    Deleted(Object<K>),
    /// Nothing has changed, and the watch is alive.
    Alive,
}

#[derive(Deserialize)]
struct Event<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

impl<K: Kind> Collection<K> {
    pub(super) async fn find(client: kube::Client) -> Result<Self, ApiError> {
        let root = find_root(&client, &K::RESOURCE).await.map_err(|cause| Self::error("find", cause))?;
        Ok(Self { client, root, field_selector: None, kind: PhantomData })
    }

    /// Narrows lists and watches to the objects that a field selector matches.
    pub(crate) fn selecting(self, field_selector: String) -> Self {
        Self { field_selector: Some(field_selector), ..self }
    }

    /// One object of a namespace, or `None` if there is none of that name.
    pub(crate) async fn get(&self, namespace: &str, name: &str) -> Result<Option<Object<K>>, ApiError> {
        pace::BY_NAME.wait().await;
        let get =
            async { fetch(&self.client, self.request_in(namespace).get(name, &GetParams::default())?).await };
        match get.await {
            Ok(object) => Ok(Some(object)),
            Err(Cause::Refused { code: 404, .. }) => Ok(None),
            Err(cause) => Err(Self::error("get", cause)),
        }
    }

    /// Shows `each` every object, and gives the resource version to watch from. With `not_older_than`,
    /// the server answers from its cache in one page; without, from etcd's present state in several.
    pub(crate) async fn list(
        &self,
        not_older_than: Option<&str>,
        mut each: impl FnMut(Object<K>),
    ) -> Result<String, ApiError> {
        let mut params = match not_older_than {
            Some(version) => self.list_params().at(version),
            None => self.list_params().limit(PAGE_SIZE),
        };
        loop {
            let page = match params.continue_token {
                None => self.page(&self.request(), &params, &mut each).await,
                Some(_) => self.later_page(&params, &mut each).await,
            };
            let page = page.map_err(|cause| Self::error("list", cause))?;
            params.continue_token = page.r#continue.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(page.resource_version);
            }
        }
    }

    /// Checks that etcd has reached `version`. A watch from the future would only be silent.
    ///
    /// A list that is "not older than" the version cannot tell. It is refused too where the server's cache
    /// is merely behind, as that of a quiet kind is.
    pub(crate) async fn check_version(&self, version: &str) -> Result<(), ApiError> {
        // Any list has the present version. With a selector, etcd may search all of a kind for one object.
        let request =
            if K::RESOURCE.is_namespaced { self.request_in(SMALL_NAMESPACE) } else { self.request() };
        let page = self.page(&request, &self.list_params().limit(1), drop).await;
        let present = page.map_err(|cause| Self::error("list", cause))?.resource_version;
        match (present.parse::<u64>(), version.parse::<u64>()) {
            (Ok(present), Ok(version)) if present < version => {
                let cause = format!("the cluster has gone back from version {version} to {present}");
                Err(Self::error("watch", Cause::Expired(cause)))
            }
            _ => Ok(()),
        }
    }

    async fn page(
        &self,
        request: &Request,
        params: &ListParams,
        each: impl FnMut(Object<K>),
    ) -> Result<ListMeta, Cause> {
        in_time(async { read_list(open(&self.client, request.list(params)?).await?, each).await }).await
    }

    /// A page that is worth asking for again, since a failure would waste those before it.
    async fn later_page(
        &self,
        params: &ListParams,
        mut each: impl FnMut(Object<K>),
    ) -> Result<ListMeta, Cause> {
        let mut backoff = Backoff::new();
        for _ in 1..TRIES_PER_PAGE {
            match self.page(&self.request(), params, &mut each).await {
                Err(cause) if cause.is_outage() || cause.is_throttling() => {
                    info!("asking again for a page of {}: {cause}", K::RESOURCE.plural);
                    tokio::time::sleep(backoff.after(&cause)).await;
                }
                result => return result,
            }
        }
        self.page(&self.request(), params, each).await
    }

    fn list_params(&self) -> ListParams {
        ListParams { field_selector: self.field_selector.clone(), ..ListParams::default() }
    }

    /// Shows `each` the changes after `version`, which it keeps current, until the server ends the watch.
    pub(crate) async fn watch(
        &self,
        version: &mut String,
        mut each: impl FnMut(Change<K>),
    ) -> Result<(), ApiError> {
        let seconds = fastrand::u32(WATCH_SECONDS);
        let params = WatchParams { field_selector: self.field_selector.clone(), ..WatchParams::default() };
        let events = async {
            let request = self.request().watch(&params.timeout(seconds), version)?;
            let opened = timeout(SILENT_AFTER, open(&self.client, request)).await;
            let mut stream = opened.map_err(|_| Cause::Silent)??;
            each(Change::Alive);
            let mut line = String::new();
            while stream.read_line(&mut line).await? > 0 {
                each(decode_event(&line, version)?);
                line.clear();
                line.shrink_to(EVENT_BYTES);
            }
            Ok(())
        };
        let ended = timeout(Duration::from_secs(seconds.into()) + SILENT_AFTER, events).await;
        ended.unwrap_or(Err(Cause::Silent)).map_err(|cause| Self::error("watch", cause))
    }

    fn request(&self) -> Request {
        Request::new(format!("{}/{}", self.root, K::RESOURCE.plural))
    }

    fn request_in(&self, namespace: &str) -> Request {
        Request::new(format!("{}/namespaces/{namespace}/{}", self.root, K::RESOURCE.plural))
    }

    fn error(verb: &'static str, cause: Cause) -> ApiError {
        ApiError { verb, resource: K::RESOURCE.name(), cause }
    }
}

/// One object as JSON, or `None` if the cluster has no such object or kind.
pub(super) async fn get_text(
    client: &kube::Client,
    resource: &ApiResource,
    namespace: &str,
    name: &str,
) -> Result<Option<String>, ApiError> {
    let get = async {
        let root = find_root(client, resource).await?;
        let request = Request::new(format!("{root}/namespaces/{namespace}/{}", resource.plural));
        fetch::<Box<RawValue>>(client, request.get(name, &GetParams::default())?).await
    };
    match get.await {
        Ok(json) => Ok(Some(json.get().to_owned())),
        Err(cause) if cause.is_not_served() => Ok(None),
        Err(cause) => Err(ApiError { verb: "get", resource: resource.name(), cause }),
    }
}

/// The path of the best version of a kind that the server has.
async fn find_root(client: &kube::Client, resource: &ApiResource) -> Result<String, Cause> {
    #[derive(Deserialize)]
    struct Group {
        versions: Vec<Version>,
    }
    #[derive(Deserialize)]
    struct Version {
        version: String,
    }
    let ApiResource { group, versions, .. } = *resource;
    if group.is_empty() {
        return Ok("/api/v1".to_owned());
    }
    let served = match fetch::<Group>(client, Request::new("/apis").get(group, &GetParams::default())?).await
    {
        Ok(group) => group.versions,
        Err(Cause::Refused { code: 404, .. }) => Vec::new(),
        Err(cause) => return Err(cause),
    };
    let best = versions.iter().find(|&&version| served.iter().any(|served| served.version == version));
    best.map(|version| format!("/apis/{group}/{version}")).ok_or(Cause::NotServed(group))
}

/// Decodes one line of a watch, and moves `version` on to it.
fn decode_event<K: Kind>(line: &str, version: &mut String) -> Result<Change<K>, Cause> {
    let event: Event<'_> = serde_json::from_str(line)?;
    if event.r#type == "ERROR" {
        return Err(refusal(serde_json::from_str(event.object.get())?, None));
    }
    let object: Object<K> = serde_json::from_str(event.object.get())?;
    *version = object.metadata.resource_version.to_owned();
    Ok(match event.r#type {
        "ADDED" | "MODIFIED" => Change::Applied(object),
        "DELETED" => Change::Deleted(object),
        _ => Change::Alive,
    })
}
