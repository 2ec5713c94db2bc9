//! How each kind of single value is written.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::time::Duration;

use labelgraft_aggregate::Op;
use labelgraft_enrich::{ExporterKind, Source};
use labelgraft_exposition::{is_label_name, is_metric_name};
use reqwest::Url;
use schemars::{Schema, json_schema};
use strum::VariantNames;

use crate::yaml::{Character, FromText, Scalar, one_of, suggestion};

/// An environment variable may stand in for any value.
fn or_variable(schema: &Schema) -> Schema {
    json_schema!({"anyOf": [schema, {"type": "string", "pattern": r"\$\{"}]})
}

impl FromText for String {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(text.to_owned())
    }

    fn schema() -> Schema {
        json_schema!({"type": ["string", "number", "boolean"]})
    }
}

/// A text that would be a mistake if it were empty.
#[derive(Clone, Debug)]
pub(crate) struct Word(pub String);

impl Word {
    pub(super) fn text(Scalar(Self(text)): Scalar<Self>) -> String {
        text
    }
}

impl FromText for Word {
    fn from_text(text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Err("it is empty; give a value or leave the key out".to_owned());
        }
        if text.contains(char::is_whitespace) {
            return Err("it cannot have blanks in it".to_owned());
        }
        Ok(Self(text.to_owned()))
    }

    fn schema() -> Schema {
        String::schema()
    }
}

impl FromText for PathBuf {
    fn from_text(text: &str) -> Result<Self, String> {
        if text.is_empty() { Err("the path is empty".to_owned()) } else { Ok(text.into()) }
    }
}

impl FromText for bool {
    fn from_text(text: &str) -> Result<Self, String> {
        text.to_lowercase().parse().map_err(|_| format!("`{text}` is neither true nor false"))
    }

    fn schema() -> Schema {
        or_variable(&json_schema!({"type": "boolean"}))
    }
}

impl FromText for NonZeroU32 {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| format!("`{text}` is not a whole number from 1 to {}", Self::MAX))
    }

    fn schema() -> Schema {
        or_variable(&json_schema!({"type": "integer", "minimum": 1}))
    }
}

impl FromText for NonZeroU16 {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| format!("`{text}` is not a port number"))
    }

    fn schema() -> Schema {
        or_variable(&json_schema!({"type": "integer", "minimum": 1, "maximum": 65535}))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Watts(pub f64);

impl FromText for Watts {
    fn from_text(text: &str) -> Result<Self, String> {
        let watts = text.parse().ok().filter(|watts| (0.0..f64::INFINITY).contains(watts));
        watts.map(Self).ok_or_else(|| format!("`{text}` is not a number of watts, such as 28 or 61.5"))
    }

    fn schema() -> Schema {
        or_variable(&json_schema!({"type": "number", "minimum": 0}))
    }
}

impl FromText for Duration {
    fn from_text(text: &str) -> Result<Self, String> {
        match humantime::parse_duration(text) {
            // This also catches `2M`, which is two months.
            Ok(duration) if duration > Self::from_secs(7 * 24 * 60 * 60) => {
                Err(format!("`{text}` is more than a week"))
            }
            Ok(duration) => Ok(duration),
            Err(_) => Err(format!("`{text}` is not a duration, such as 30s or 2m")),
        }
    }
}

/// A number of bytes above zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size(usize);

impl Size {
    pub(super) fn bytes(Scalar(Self(bytes)): Scalar<Self>) -> usize {
        bytes
    }
}

impl FromText for Size {
    fn from_text(text: &str) -> Result<Self, String> {
        let bytes =
            text.parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64()).filter(|&bytes| bytes > 0);
        let bytes =
            bytes.ok_or_else(|| format!("`{text}` is not a size above zero, such as 512MiB or 4096"))?;
        Ok(Self(bytes.try_into().unwrap_or(usize::MAX)))
    }

    fn schema() -> Schema {
        json_schema!({"type": ["string", "integer"], "minimum": 1})
    }
}

/// `host:port`, where a missing host is every address.
#[derive(Clone, Debug)]
pub(crate) struct Listen(pub String);

impl FromText for Listen {
    fn from_text(text: &str) -> Result<Self, String> {
        let is_host = |host: &str| host.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'));
        match text.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()) {
            Some((host, _)) if is_host(host) || text.parse::<std::net::SocketAddr>().is_ok() => {
                Ok(Self(text.to_owned()))
            }
            _ => Err(format!("`{text}` is not an address, such as 0.0.0.0:9401, :9401 or [::]:9401")),
        }
    }
}

/// The errors do not quote the URL, which may have a password in it.
impl FromText for Url {
    fn from_text(text: &str) -> Result<Self, String> {
        if !["http://", "https://"].iter().any(|scheme| text.to_lowercase().starts_with(scheme)) {
            return Err("a URL must start with http:// or https://".to_owned());
        }
        text.parse().map_err(|error| format!("it is not a URL: {error}"))
    }
}

impl FromText for Source {
    fn from_text(text: &str) -> Result<Self, String> {
        // Any other character that no key has gets a warning. This one may have swallowed a comment.
        if let Some(blank) = text.chars().find(|&character| character == '\u{a0}').map(Character) {
            return Err(format!("`{text}` has {blank}, which Kubernetes allows in no key"));
        }
        Self::parse(text).ok_or_else(|| {
            if !text.contains('.') && !text.is_empty() {
                return format!(
                    "unknown source `{text}`; for that fixed text write `{{value: {text}}}`, \
                     and for the pod's label `pod.labels.{text}`"
                );
            }
            let key = text.splitn(3, '.').nth(2).filter(|key| !key.is_empty()).unwrap_or("KEY");
            let known: Vec<_> = Self::all(key).map(|source| source.to_string()).collect();
            format!("unknown source `{text}`; {}", suggestion(text, &known))
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct LabelName(pub String);

impl FromText for LabelName {
    fn from_text(text: &str) -> Result<Self, String> {
        let is_valid = is_label_name(text) && text != "__name__";
        is_valid.then(|| Self(text.to_owned())).ok_or_else(|| format!("`{text}` is not a label name"))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct MetricName(pub String);

impl FromText for MetricName {
    fn from_text(text: &str) -> Result<Self, String> {
        is_metric_name(text)
            .then(|| Self(text.to_owned()))
            .ok_or_else(|| format!("`{text}` is not a metric name"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Scheme {
    #[default]
    Http,
    Https,
}

/// A group of kinds that is read only if the config asks for it.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Watched {
    Claims,
    Jobs,
}

macro_rules! enumerations {
    ($($enumeration:ty: $what:literal),*) => {$(
        impl FromText for $enumeration {
            fn from_text(text: &str) -> Result<Self, String> {
                one_of($what, text)
            }

            fn schema() -> Schema {
                or_variable(&json_schema!({"enum": Self::VARIANTS}))
            }
        }
    )*};
}

impl FromText for &'static ExporterKind {
    fn from_text(text: &str) -> Result<Self, String> {
        let known = kinds().find(|kind| kind.name == text);
        known.ok_or_else(|| format!("unknown kind `{text}`; {}", suggestion(text, &exporter_names())))
    }

    fn schema() -> Schema {
        or_variable(&json_schema!({"enum": exporter_names()}))
    }
}

fn exporter_names() -> Vec<&'static str> {
    kinds().map(|kind| kind.name).collect()
}

fn kinds() -> impl Iterator<Item = &'static ExporterKind> {
    let of_gpus = labelgraft_ledger::vendors::ALL.iter().map(|vendor| vendor.exporter);
    of_gpus.chain(ExporterKind::OTHERS.iter().copied())
}

enumerations!(Op: "op", Scheme: "scheme", Watched: "group of kinds");
