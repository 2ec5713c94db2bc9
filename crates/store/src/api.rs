//! The query API on the wire, with retries.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use labelgraft_figures::{Labels, Period, Point, Series, Steps};
use reqwest::Url;
use serde::Deserialize;

use crate::endpoint::read_body;
use crate::selector::Selector;
use crate::{SourceError, Store};

/// The most time that one query is about.
pub(crate) const DAY_MINUTES: i64 = 24 * 60;

pub(crate) const ANSWER_BYTES: usize = 16 << 20;
const FIRST_RETRY: Duration = Duration::from_millis(250);
const RETRIES: usize = 4;

/// These ask Thanos and VictoriaMetrics for raw and whole data, at the very times that are asked for.
/// Other stores ignore them.
const EXACT: [(&str, &str); 4] = [
    ("partial_response", "false"),
    ("max_source_resolution", "0s"),
    ("deny_partial_response", "1"),
    ("nocache", "1"),
];

#[derive(Deserialize)]
struct Answer<'a> {
    #[serde(borrow)]
    data: Data<'a>,
    warnings: Option<Vec<String>>,
    #[serde(default, rename = "isPartial")]
    is_partial: bool,
}

#[derive(Deserialize)]
struct Data<'a> {
    #[serde(borrow)]
    result: Vec<WireSeries<'a>>,
}

/// It has `value` in an instant vector, and `values` in a range.
#[derive(Deserialize)]
struct WireSeries<'a> {
    metric: BTreeMap<String, String>,
    #[serde(borrow)]
    value: Option<WirePoint<'a>>,
    #[serde(borrow, default)]
    values: Vec<WirePoint<'a>>,
}

/// A time in seconds, and a value.
#[derive(Deserialize)]
struct WirePoint<'a>(f64, #[serde(borrow)] Cow<'a, str>);

impl Store {
    /// The store's own time, in seconds since 1970. It may differ from this machine's.
    pub(crate) async fn clock(&self) -> Result<f64, SourceError> {
        let answer = values(self.call("query", &[("query", "vector(time())")]).await?);
        let (_, now) = answer.first().ok_or_else(|| SourceError::Malformed("it gives no time".to_owned()))?;
        Ok(*now)
    }

    /// The value of each series of a query at a time, in seconds since 1970.
    pub(crate) async fn query(&self, query: &str, time: f64) -> Result<Vec<(Labels, f64)>, SourceError> {
        Ok(values(self.call("query", &[("query", query), ("time", &format!("{time:.3}"))]).await?))
    }

    /// The samples of a metric as they are stored, in the minutes up to a time.
    pub(crate) async fn query_samples(
        &self,
        metric: &str,
        selector: &Selector,
        minutes: i64,
        time: f64,
    ) -> Result<Vec<Series>, SourceError> {
        let query = format!("{metric}{selector}[{minutes}m]");
        self.call("query", &[("query", &query), ("time", &format!("{time:.3}"))]).await
    }

    /// A query's values at the end of each step.
    pub(crate) async fn query_steps(&self, query: &str, steps: Steps) -> Result<Vec<Series>, SourceError> {
        let Steps { period, minutes } = steps;
        let [start, end, step] =
            [period.start + minutes, period.end, minutes].map(|it| (it * 60).to_string());
        self.call("query_range", &[("query", query), ("start", &start), ("end", &end), ("step", &step)]).await
    }

    /// A query's values at the end of each minute, in order of time. A series may come in several parts.
    pub(crate) async fn query_minutes(
        &self,
        query: &str,
        period: Period,
    ) -> Result<Vec<Series>, SourceError> {
        within_limits(period, |period| self.query_steps(query, Steps { period, minutes: 1 })).await
    }

    /// The URL of one of the API's routes.
    pub(crate) fn url(&self, route: &str) -> Url {
        let mut url = self.endpoint.url().clone();
        url.set_path(&format!("{}/api/v1/{route}", url.path().trim_end_matches('/')));
        url
    }

    async fn call(&self, route: &str, parameters: &[(&str, &str)]) -> Result<Vec<Series>, SourceError> {
        let mut waits = ExponentialBuilder::new().with_min_delay(FIRST_RETRY).with_max_times(RETRIES).build();
        loop {
            match (self.call_once(route, parameters).await, waits.next()) {
                (Err(error), Some(wait)) if error.is_transient() => tokio::time::sleep(wait).await,
                (outcome, _) => return outcome,
            }
        }
    }

    async fn call_once(&self, route: &str, parameters: &[(&str, &str)]) -> Result<Vec<Series>, SourceError> {
        let mut url = self.url(route);
        url.query_pairs_mut().extend_pairs(parameters).extend_pairs(EXACT);
        let body = read_body(self.endpoint.get(url, "application/json").await?, ANSWER_BYTES).await?;
        let answer: Answer<'_> = serde_json::from_slice(&body).map_err(|error| {
            SourceError::Malformed(format!("it is not of Prometheus' query API ({error})"))
        })?;

        // Prometheus 2 puts its advice on a query among the warnings. Any other is about missing data.
        let mut warnings = answer.warnings.into_iter().flatten();
        if let Some(warning) = warnings.find(|warning| !warning.starts_with("PromQL info")) {
            return Err(SourceError::Partial(warning));
        }
        if answer.is_partial {
            return Err(SourceError::Partial("some of its storage nodes did not answer".to_owned()));
        }
        answer.data.result.into_iter().map(series).collect()
    }
}

/// A value that is not finite is no reading. VictoriaMetrics gives its staleness markers so.
fn series(mut wire: WireSeries<'_>) -> Result<Series, SourceError> {
    let mut points = Vec::with_capacity(wire.values.len());
    for WirePoint(seconds, text) in wire.value.into_iter().chain(wire.values) {
        let malformed = |_| SourceError::Malformed(format!("a value is `{text:.40}`, not a number"));
        let value: f64 = text.parse().map_err(malformed)?;
        if value.is_finite() {
            points.push(Point { millis: (seconds * 1000.0).round() as i64, value });
        }
    }
    wire.metric.remove("__name__");
    Ok(Series { labels: wire.metric.into_iter().collect(), points })
}

fn values(answer: Vec<Series>) -> Vec<(Labels, f64)> {
    answer.into_iter().filter_map(|Series { labels, points }| Some((labels, points.first()?.value))).collect()
}

/// The time at which a period ends, in seconds since 1970.
pub(crate) fn end_of(period: Period) -> f64 {
    (period.end * 60) as f64
}

/// Asks about a period piece by piece, and halves the pieces whenever the store finds one too large.
pub(crate) async fn within_limits<T, F: Future<Output = Result<Vec<T>, SourceError>>>(
    period: Period,
    ask: impl Fn(Period) -> F,
) -> Result<Vec<T>, SourceError> {
    let mut answers = Vec::new();
    let mut start = period.start;
    // A day with its margins is still one piece.
    let mut minutes = DAY_MINUTES + 60;
    while start < period.end {
        let piece = Period { start, end: period.end.min(start + minutes) };
        match ask(piece).await {
            Ok(answer) => {
                answers.extend(answer);
                start = piece.end;
            }
            Err(error) if error.is_over_limit() && piece.minutes() > 1 => minutes = piece.minutes() / 2,
            Err(error) => return Err(error),
        }
    }
    Ok(answers)
}
