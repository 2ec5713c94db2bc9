//! Lists, watches and gets the objects of one kind.
//!
//! Bodies are decoded here and not by kube, which logs a whole response that it cannot decode, pod
//! environments included, and which hides the bookmarks and reconnects that show a watch to be alive.

use std::marker::PhantomData;
use std::pin::pin;
use std::time::Duration;

use futures_util::AsyncBufReadExt;
use kube::core::Request;
use kube::core::params::{GetParams, ListParams, WatchParams};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::timeout;

use super::error::{ApiError, Cause};
use crate::kind::{ApiResource, Kind, Object};
use crate::wire::Many;

/// A page is held whole while it is decoded, at about 10 KB a pod.
const PAGE_SIZE: u32 = 250;
const PAGE_TIMEOUT: Duration = Duration::from_secs(65);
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
struct Page<'a> {
    metadata: PageMeta,
    #[serde(borrow)]
    items: Many<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageMeta {
    resource_version: String,
    r#continue: Option<String>,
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
        let get = async {
            let path = format!("{}/namespaces/{namespace}/{}", self.root, K::RESOURCE.plural);
            let mut body = Vec::new();
            read_body(&self.client, Request::new(path).get(name, &GetParams::default())?, &mut body).await?;
            Ok(serde_json::from_slice(&body)?)
        };
        match get.await {
            Ok(object) => Ok(Some(object)),
            Err(Cause::Refused(404, _)) => Ok(None),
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
        let params = ListParams { field_selector: self.field_selector.clone(), ..ListParams::default() };
        let mut params = match not_older_than {
            Some(version) => params.at(version),
            None => params.limit(PAGE_SIZE),
        };
        let pages = async {
            let mut body = Vec::new();
            loop {
                body.clear();
                read_body(&self.client, self.request().list(&params)?, &mut body).await?;
                let page: Page<'_> = serde_json::from_slice(&body)?;
                for item in page.items.into_iter().flatten() {
                    each(serde_json::from_str(item.get())?);
                }
                params.continue_token = page.metadata.r#continue.filter(|token| !token.is_empty());
                if params.continue_token.is_none() {
                    return Ok(page.metadata.resource_version);
                }
            }
        };
        pages.await.map_err(|cause| Self::error("list", cause))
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
            let opened = timeout(SILENT_AFTER, self.client.request_stream(request)).await;
            let mut stream = pin!(opened.map_err(|_| Cause::Silent)??);
            each(Change::Alive);
            let mut line = String::new();
            while stream.read_line(&mut line).await? > 0 {
                each(decode_event(&line, version)?);
                line.clear();
            }
            Ok(())
        };
        let ended = timeout(Duration::from_secs(seconds.into()) + SILENT_AFTER, events).await;
        ended.unwrap_or(Err(Cause::Silent)).map_err(|cause| Self::error("watch", cause))
    }

    fn request(&self) -> Request {
        Request::new(format!("{}/{}", self.root, K::RESOURCE.plural))
    }

    fn error(verb: &'static str, cause: Cause) -> ApiError {
        ApiError { verb, resource: K::RESOURCE.plural, cause }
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
    let mut body = Vec::new();
    let served =
        match read_body(client, Request::new("/apis").get(group, &GetParams::default())?, &mut body).await {
            Ok(()) => serde_json::from_slice::<Group>(&body)?.versions,
            Err(Cause::Refused(404, _)) => Vec::new(),
            Err(cause) => return Err(cause),
        };
    let best = versions.iter().find(|&&version| served.iter().any(|served| served.version == version));
    best.map(|version| format!("/apis/{group}/{version}")).ok_or(Cause::NotServed(group))
}

async fn read_body(
    client: &kube::Client,
    request: http::Request<Vec<u8>>,
    body: &mut Vec<u8>,
) -> Result<(), Cause> {
    let read = async {
        let stream = client.request_stream(request).await?;
        // Not `read_to_end`, which zeroes all the spare room again at each poll.
        futures_util::io::copy_buf(stream, body).await?;
        Ok(())
    };
    timeout(PAGE_TIMEOUT, read).await.unwrap_or(Err(Cause::Silent))
}

/// Decodes one line of a watch, and moves `version` on to it.
fn decode_event<K: Kind>(line: &str, version: &mut String) -> Result<Change<K>, Cause> {
    let event: Event<'_> = serde_json::from_str(line)?;
    if event.r#type == "ERROR" {
        let status: kube::core::Status = serde_json::from_str(event.object.get())?;
        return Err(Cause::of_status(status.code, status.message));
    }
    let object: Object<K> = serde_json::from_str(event.object.get())?;
    *version = object.metadata.resource_version.to_owned();
    Ok(match event.r#type {
        "ADDED" | "MODIFIED" => Change::Applied(object),
        "DELETED" => Change::Deleted(object),
        _ => Change::Alive,
    })
}
