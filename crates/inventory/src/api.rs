//! Lists and watches on the API server.
//!
//! Bodies are decoded here and not by kube, which logs a whole response that it cannot decode, pod
//! environments included, and which hides the bookmarks and reconnects that show a watch to be alive.

use std::error::Error as _;
use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use futures_util::AsyncBufReadExt;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::core::params::{ListParams, WatchParams};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::timeout;

use crate::object::{Many, Object};
use crate::{Manifests, Resource};

/// A page is held whole while it is decoded, at about 10 KB a pod.
const PAGE_SIZE: u32 = 250;
const PAGE_TIMEOUT: Duration = Duration::from_secs(65);
/// The server ends each watch after a time in this range, in seconds. One that it has not ended well
/// after that has gone silent.
const WATCH_SECONDS: std::ops::Range<u32> = 45..60;
const SILENT_AFTER: Duration = Duration::from_secs(15);

#[derive(Debug, thiserror::Error)]
#[error("cannot set up a Kubernetes client: {0}")]
pub struct ConnectError(String);

#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot {verb} {resource}: {cause}")]
pub struct ApiError {
    verb: &'static str,
    resource: Resource,
    pub(crate) cause: Cause,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("RBAC forbids it ({0})")]
    Forbidden(String),
    /// The server cannot go on from the resource version that it was given.
    #[error("{0}")]
    Expired(String),
    #[error("the API server answered {0}: {1}")]
    Refused(u16, String),
    #[error("{0}")]
    Transport(String),
    #[error("the API server went silent")]
    Silent,
    /// serde's own message may quote a value, and is left out.
    #[error("the answer cannot be decoded, at byte {0}")]
    Undecodable(usize),
}

impl Cause {
    fn of_status(code: u16, message: String) -> Self {
        match code {
            403 => Self::Forbidden(message),
            410 => Self::Expired(message),
            // As after a restore of etcd from a backup.
            504 if message.contains("Too large resource version") => Self::Expired(message),
            _ => Self::Refused(code, message),
        }
    }
}

impl From<kube::Error> for Cause {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::of_status(status.code, status.message),
            other => {
                let root = std::iter::successors(other.source(), |&error| error.source()).last();
                Self::Transport(root.map_or_else(|| other.to_string(), ToString::to_string))
            }
        }
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        Self::Transport(format!("the connection broke: {error}"))
    }
}

impl From<kube::core::request::Error> for Cause {
    fn from(error: kube::core::request::Error) -> Self {
        Self::Transport(error.to_string())
    }
}

impl From<serde_json::Error> for Cause {
    fn from(error: serde_json::Error) -> Self {
        Self::Undecodable(error.column())
    }
}

pub(crate) enum Change {
    Applied(Object),
    Deleted(Object),
    /// Nothing has changed, and the watch is alive.
    Alive,
}

/// The objects that are listed and watched.
pub(crate) struct Selection {
    pub resource: Resource,
    pub fields: Option<String>,
}

/// A connection to an API server. It is cheap to clone.
#[derive(Clone)]
pub struct Api(kube::Client);

impl Api {
    /// Without a file: `$KUBECONFIG`, `~/.kube/config`, then the pod's service account. Nothing is sent yet.
    pub async fn connect(kubeconfig: Option<&Path>) -> Result<Self, ConnectError> {
        let named = match kubeconfig {
            Some(path) => Some(Kubeconfig::read_from(path)),
            None => Kubeconfig::from_env().transpose(),
        };
        let mut config = match named {
            Some(file) => {
                let file = file.map_err(|error| ConnectError(describe(&error)))?;
                let config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
                config.map_err(|error| ConnectError(describe(&error)))?
            }
            None => kube::Config::infer().await.map_err(|_| {
                let hint = "set kubernetes.kubeconfig or kubernetes.objects";
                ConnectError(format!(
                    "there is no usable ~/.kube/config and no service account token; {hint}"
                ))
            })?,
        };
        config.default_retry = false;
        config.connect_timeout = Some(Duration::from_secs(10));
        kube::Client::try_from(config).map(Self).map_err(|error| ConnectError(error.to_string()))
    }

    /// One pod with its node, and with its namespace if `with_namespace`.
    pub async fn fetch_pod(
        &self,
        namespace: &str,
        name: &str,
        with_namespace: bool,
    ) -> Result<Manifests, ApiError> {
        let fetch = async |resource, fields| {
            let mut objects = Vec::new();
            let selection = Selection { resource, fields: Some(fields) };
            self.list(&selection, None, |object| objects.push(object)).await.map(|_| objects)
        };
        let mut manifests = Manifests::default();
        manifests.pods =
            fetch(Resource::Pods, format!("metadata.namespace={namespace},metadata.name={name}")).await?;
        if let Some(pod) = manifests.pods.first().filter(|pod| !pod.spec.node_name.is_empty()) {
            manifests.nodes =
                fetch(Resource::Nodes, format!("metadata.name={}", pod.spec.node_name.0)).await?;
        }
        if with_namespace {
            manifests.namespaces = fetch(Resource::Namespaces, format!("metadata.name={namespace}")).await?;
        }
        Ok(manifests)
    }

    /// Shows `each` every object, and gives the resource version to watch from. With `not_older_than`,
    /// the server answers from its cache in one page; without, from etcd's present state in several.
    pub(crate) async fn list(
        &self,
        selection: &Selection,
        not_older_than: Option<&str>,
        mut each: impl FnMut(Object),
    ) -> Result<String, ApiError> {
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
        let mut params = ListParams { field_selector: selection.fields.clone(), ..ListParams::default() };
        params = match not_older_than {
            Some(version) => params.at(version),
            None => params.limit(PAGE_SIZE),
        };
        let pages = async {
            let mut body = Vec::new();
            loop {
                body.clear();
                let read = async {
                    let stream = self.0.request_stream(selection.request().list(&params)?).await?;
                    // Not `read_to_end`, which zeroes all the spare room again at each poll.
                    Ok::<_, Cause>(futures_util::io::copy_buf(stream, &mut body).await?)
                };
                timeout(PAGE_TIMEOUT, read).await.map_err(|_| Cause::Silent)??;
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
        pages.await.map_err(|cause| ApiError { verb: "list", resource: selection.resource, cause })
    }

    /// Shows `each` the changes after `version`, which it keeps current, until the server ends the watch.
    pub(crate) async fn watch(
        &self,
        selection: &Selection,
        version: &mut String,
        mut each: impl FnMut(Change),
    ) -> Result<(), ApiError> {
        #[derive(Deserialize)]
        struct Event<'a> {
            r#type: &'a str,
            #[serde(borrow)]
            object: &'a RawValue,
        }
        let seconds = fastrand::u32(WATCH_SECONDS);
        let params = WatchParams { field_selector: selection.fields.clone(), ..WatchParams::default() }
            .timeout(seconds);
        let events = async {
            let opened =
                timeout(SILENT_AFTER, self.0.request_stream(selection.request().watch(&params, version)?));
            let mut stream = pin!(opened.await.map_err(|_| Cause::Silent)??);
            each(Change::Alive);
            let mut line = String::new();
            while stream.read_line(&mut line).await? > 0 {
                let event: Event<'_> = serde_json::from_str(&line)?;
                if event.r#type == "ERROR" {
                    let status: kube::core::Status = serde_json::from_str(event.object.get())?;
                    return Err(Cause::of_status(status.code, status.message));
                }
                let object: Object = serde_json::from_str(event.object.get())?;
                *version = object.metadata.resource_version.to_owned();
                each(match event.r#type {
                    "ADDED" | "MODIFIED" => Change::Applied(object),
                    "DELETED" => Change::Deleted(object),
                    _ => Change::Alive,
                });
                line.clear();
            }
            Ok(())
        };
        (timeout(Duration::from_secs(seconds.into()) + SILENT_AFTER, events)
            .await
            .unwrap_or(Err(Cause::Silent)))
        .map_err(|cause| ApiError { verb: "watch", resource: selection.resource, cause })
    }
}

impl Selection {
    fn request(&self) -> kube::core::Request {
        kube::core::Request::new(format!("/api/v1/{}", self.resource))
    }
}

/// A YAML error may quote the file, tokens and keys included.
fn describe(error: &kube::config::KubeconfigError) -> String {
    match error {
        kube::config::KubeconfigError::Parse(_) => "the kubeconfig is not valid YAML of that form".to_owned(),
        other => other.to_string(),
    }
}
