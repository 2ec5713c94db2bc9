//! The query API on the wire, with retries. Only instant queries are used, which no store moves in time.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use labelgraft_figures::{Labels, Period, Point, Series};
use reqwest::Url;
use serde::{Deserialize, Deserializer};
use tokio::time::Instant;

use crate::endpoint::read_body;
use crate::selector::Selector;
use crate::{SourceError, Store};

pub(crate) const ANSWER_BYTES: usize = 16 << 20;
const FIRST_RETRY: Duration = Duration::from_millis(250);
const RETRIES: usize = 5;
const LONGEST_OUTAGE: Duration = Duration::from_secs(8);

/// These ask Thanos and VictoriaMetrics for raw and whole data, at the very times that are asked for.
const EXACT: [(&str, &str); 4] = [
    ("partial_response", "false"),
    ("max_source_resolution", "0s"),
    ("deny_partial_response", "1"),
    ("nocache", "1"),
];

/// What a store has been found to refuse.
#[derive(Debug, Default)]
pub(crate) struct Habits {
    /// Google's refuses any parameter that it does not know.
    refuses_exact: AtomicBool,
    /// Google's and Azure's take only one metric's name at a time.
    refuses_several_names: AtomicBool,
}

/// Tries one way of asking, and a plainer one if the store does not understand that. `is_refused` remembers.
async fn or_plainer<T, F: Future<Output = Result<T, SourceError>>>(
    is_refused: &AtomicBool,
    ask: impl Fn(bool) -> F,
) -> Result<T, SourceError> {
    if !is_refused.load(Relaxed) {
        match ask(false).await {
            Err(error) if error.is_not_understood() => {}
            outcome => return outcome,
        }
    }
    ask(true).await.inspect(|_| is_refused.store(true, Relaxed))
}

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
    #[serde(deserialize_with = "labels")]
    metric: Labels,
    #[serde(borrow)]
    value: Option<WirePoint<'a>>,
    #[serde(borrow, default)]
    values: Vec<WirePoint<'a>>,
}

/// As a map, the labels of a whole answer would take five times the memory.
fn labels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Labels, D::Error> {
    BTreeMap::<String, String>::deserialize(deserializer).map(Labels::from_iter)
}

/// A time in seconds, and a value.
#[derive(Deserialize)]
struct WirePoint<'a>(f64, #[serde(borrow)] Cow<'a, str>);

impl Store {
    /// The store's own time, in seconds since 1970. It may differ from this machine's.
    pub(crate) async fn clock(&self) -> Result<f64, SourceError> {
        let answer = values(self.call(&[("query", "vector(time())")], ANSWER_BYTES).await?);
        let (_, now) = answer.first().ok_or_else(|| SourceError::Malformed("it gives no time".to_owned()))?;
        Ok(*now)
    }

    /// The value of each series of a query at a time, in seconds since 1970.
    pub(crate) async fn query(&self, query: &str, time: f64) -> Result<Vec<(Labels, f64)>, SourceError> {
        self.query_up_to(ANSWER_BYTES, query, time).await
    }

    /// The same, unless the answer has more than so many bytes.
    pub(crate) async fn query_up_to(
        &self,
        bytes: usize,
        query: &str,
        time: f64,
    ) -> Result<Vec<(Labels, f64)>, SourceError> {
        Ok(values(self.call(&[("query", query), ("time", &format!("{time:.3}"))], bytes).await?))
    }

    /// The samples of some metrics as they are stored, each with its label `__name__`.
    ///
    /// They come in one answer where the store allows, so that they are all from one of its replicas.
    pub(crate) async fn query_samples(
        &self,
        metrics: &[&str],
        selector: &Selector,
        period: Period,
    ) -> Result<Vec<Series>, SourceError> {
        let time = end_of(period).to_string();
        let ask = |one_by_one: bool| {
            let time = &time;
            async move {
                let mut series = Vec::new();
                for names in metrics.chunks(if one_by_one { 1 } else { metrics.len() }) {
                    let query = match names {
                        [name] => format!("{name}{selector}[{}m]", period.minutes()),
                        _ => format!("{}[{}m]", selector.and_any_of("__name__", names), period.minutes()),
                    };
                    series.extend(self.call(&[("query", &query), ("time", time)], ANSWER_BYTES).await?);
                }
                Ok(series)
            }
        };
        or_plainer(&self.habits.refuses_several_names, ask).await
    }

    /// The URL of one of the API's routes.
    pub(crate) fn url(&self, route: &str) -> Url {
        let mut url = self.endpoint.url().clone();
        url.set_path(&format!("{}/api/v1/{route}", url.path().trim_end_matches('/')));
        url
    }

    async fn call(&self, parameters: &[(&str, &str)], bytes: usize) -> Result<Vec<Series>, SourceError> {
        let once =
            || or_plainer(&self.habits.refuses_exact, |is_plain| self.call_once(parameters, bytes, is_plain));
        let waits = ExponentialBuilder::new().with_min_delay(FIRST_RETRY).with_max_times(RETRIES);
        // An outage can sound like a limit. Only once that has lasted is the query taken to be too large.
        let start = Instant::now();
        let may_pass = |error: &SourceError| {
            error.is_transient() || (error.may_be_outage() && start.elapsed() < LONGEST_OUTAGE)
        };
        once.retry(waits).sleep(tokio::time::sleep).when(may_pass).await
    }

    async fn call_once(
        &self,
        parameters: &[(&str, &str)],
        bytes: usize,
        is_plain: bool,
    ) -> Result<Vec<Series>, SourceError> {
        let mut url = self.url("query");
        url.query_pairs_mut().extend_pairs(parameters).extend_pairs(if is_plain { &[] } else { &EXACT[..] });
        let body = read_body(self.endpoint.get(url, "application/json").await?, bytes).await?;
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
fn series(wire: WireSeries<'_>) -> Result<Series, SourceError> {
    let mut points = Vec::with_capacity(wire.values.len());
    for WirePoint(seconds, text) in wire.value.into_iter().chain(wire.values) {
        let malformed = |_| SourceError::Malformed(format!("a value is `{text:.40}`, not a number"));
        let value: f64 = text.parse().map_err(malformed)?;
        if value.is_finite() {
            points.push(Point { millis: (seconds * 1000.0).round() as i64, value });
        }
    }
    Ok(Series { labels: wire.metric, points })
}

fn values(answer: Vec<Series>) -> Vec<(Labels, f64)> {
    answer.into_iter().filter_map(|Series { labels, points }| Some((labels, points.first()?.value))).collect()
}

/// The time at which a period ends, in seconds since 1970.
pub(crate) fn end_of(period: Period) -> f64 {
    (period.end * 60) as f64
}

/// Asks about a period piece by piece. The pieces grow from `minutes` until the store finds one too large, and
/// are then halved until it does not.
pub(crate) async fn within_limits<T, F: Future<Output = Result<Vec<T>, SourceError>>>(
    period: Period,
    mut minutes: i64,
    ask: impl Fn(Period) -> F,
) -> Result<Vec<T>, SourceError> {
    let mut answers = Vec::new();
    let mut start = period.start;
    let mut growth = 4;
    while start < period.end {
        let piece = Period { start, end: period.end.min(start + minutes) };
        match ask(piece).await {
            Ok(answer) => {
                answers.extend(answer);
                start = piece.end;
                minutes *= growth;
            }
            Err(error) if error.is_over_limit() && piece.minutes() > 1 => {
                minutes = piece.minutes() / 2;
                growth = 1;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(answers)
}
