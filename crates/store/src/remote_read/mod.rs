//! Prometheus' streamed remote read. It gives samples as they are stored, for a third of the CPU that the
//! same samples cost the store in JSON.

mod wire;
mod xor;

use std::collections::BTreeMap;

use bytes::BytesMut;
use labelgraft_figures::{MINUTE_MILLIS, Period, Series};
use prost::Message;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE};
use reqwest::{Method, Url};
use serde::Deserialize;

use crate::api::ANSWER_BYTES;
use crate::endpoint::read_body;
use crate::selector::{Operator, Selector};
use crate::{Endpoint, SourceError, Store};

/// Each external label doubles the queries of a request.
const MAX_EXTERNAL_LABELS: usize = 6;

/// The way to one Prometheus' samples.
pub(crate) struct RemoteRead {
    endpoint: Endpoint,
    url: Url,
    /// Remote read adds these to the series that lack them. The query API does not.
    external_labels: Vec<String>,
}

#[derive(Deserialize)]
struct Config {
    global: Global,
}

#[derive(Deserialize)]
struct Global {
    #[serde(default)]
    external_labels: BTreeMap<String, serde::de::IgnoredAny>,
}

impl Store {
    /// The store's remote read, if the store is a Prometheus that shows its config.
    pub(crate) async fn remote_read(&self) -> Option<RemoteRead> {
        let response = self.endpoint.get(self.url("status/config"), "application/json").await.ok()?;
        let answer: serde_json::Value =
            serde_json::from_slice(&read_body(response, ANSWER_BYTES).await.ok()?).ok()?;
        let config: Config = serde_yaml::from_str(answer["data"]["yaml"].as_str()?).ok()?;
        let external_labels = Vec::from_iter(config.global.external_labels.into_keys());
        let is_worth_it = external_labels.len() <= MAX_EXTERNAL_LABELS;
        is_worth_it.then(|| RemoteRead {
            endpoint: self.endpoint.clone(),
            url: self.url("read"),
            external_labels,
        })
    }
}

impl RemoteRead {
    /// What `keep` makes of each series that the query API would give for a period. They are kept as they come,
    /// so that the whole answer is never in memory.
    pub(crate) async fn samples<T>(
        &self,
        selector: &Selector,
        period: Period,
        keep: impl Fn(Series) -> Result<T, SourceError>,
    ) -> Result<Vec<T>, SourceError> {
        let parts = self.by_external_labels(selector.clone());
        let millis = period.start * MINUTE_MILLIS + 1..=period.end * MINUTE_MILLIS;
        let request = wire::Request::streamed(parts.iter().map(|(selector, _)| selector), &millis);
        let body = snap::raw::Encoder::new().compress_vec(&request.encode_to_vec()).map_err(malformed)?;
        let request = self.endpoint.request(Method::POST, self.url.clone()).body(body);
        let request =
            request.header(CONTENT_TYPE, "application/x-protobuf").header(CONTENT_ENCODING, "snappy");
        let mut response = self.endpoint.send(request).await?;
        let media_type = response.headers().get(CONTENT_TYPE).map(|value| value.as_bytes());
        if !media_type.is_some_and(|it| it.starts_with(b"application/x-streamed-protobuf")) {
            return Err(malformed("it is no stream of chunks"));
        }

        let mut kept = Vec::new();
        let mut unread = BytesMut::new();
        while let Some(chunk) = response.chunk().await? {
            unread.extend_from_slice(&chunk);
            while let Some(frame) = wire::next_frame(&mut unread).map_err(malformed)? {
                let (_, added) =
                    parts.get(frame.query_index as usize).ok_or_else(|| malformed("it was not asked"))?;
                for series in frame.series {
                    kept.push(keep(
                        decode(&series, added).ok_or_else(|| malformed("a chunk cannot be read"))?,
                    )?);
                }
            }
        }
        if unread.is_empty() { Ok(kept) } else { Err(malformed("it ends within a frame")) }
    }

    /// Divides a selector by which of the external labels the series have of their own. Each part comes with
    /// the labels that remote read will add to its series.
    fn by_external_labels(&self, selector: Selector) -> Vec<(Selector, Vec<&str>)> {
        let mut parts: Vec<(Selector, Vec<&str>)> = vec![(selector, Vec::new())];
        for label in &self.external_labels {
            for (selector, added) in std::mem::take(&mut parts) {
                parts.push((selector.and(label, Operator::Is, ""), [&added[..], &[label]].concat()));
                parts.push((selector.and(label, Operator::IsNot, ""), added));
            }
        }
        parts
    }
}

fn decode(series: &wire::Series, added_labels: &[&str]) -> Option<Series> {
    let mut points = Vec::new();
    for chunk in &series.chunks {
        if chunk.encoding != wire::XOR {
            return None;
        }
        xor::decode(&chunk.data, &mut points)?;
    }
    // A staleness marker is a NaN.
    points.retain(|point| point.value.is_finite());
    points.shrink_to_fit();
    let own = series.labels.iter().filter(|label| !added_labels.contains(&&*label.name));
    Some(Series { labels: own.map(|label| (&label.name, &label.value)).collect(), points })
}

fn malformed(cause: impl std::fmt::Display) -> SourceError {
    SourceError::Malformed(cause.to_string())
}
