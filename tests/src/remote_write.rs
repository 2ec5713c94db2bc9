//! Gives a store its history by remote write. Unlike a backfill, that is quick and keeps staleness markers.

use prost::Message;

use crate::{Dir, Prometheus, Sample};

/// The value that marks a series as gone.
pub const STALE: f64 = f64::from_bits(0x7ff0_0000_0000_0002);

impl Prometheus {
    /// Runs a `prometheus.yml`, and takes [`Self::write`]. `flags` are the server's.
    pub fn receiving(config: &str, flags: &[&str]) -> Self {
        Self::receiving_in(Dir::new(), config, flags)
    }

    /// The same in a folder, whose `data` may have history.
    pub fn receiving_in(dir: Dir, config: &str, flags: &[&str]) -> Self {
        let own = ["--web.enable-remote-write-receiver", "--storage.tsdb.retention.time=100y"];
        Self::start_in(dir, config, &[&own, flags].concat())
    }

    /// Stores the series that each sample names, with its times in milliseconds and its values. By default
    /// Prometheus refuses a time that is an hour before its newest.
    pub fn write<'a>(&self, series: impl IntoIterator<Item = (&'a Sample, Vec<(i64, f64)>)>) {
        write(&self.url(), series);
    }
}

pub(crate) fn write<'a>(url: &str, series: impl IntoIterator<Item = (&'a Sample, Vec<(i64, f64)>)>) {
    let request = Request { series: series.into_iter().map(Series::new).collect() };
    let body = snap::raw::Encoder::new().compress_vec(&request.encode_to_vec()).expect("it is small");
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let post = agent.post(format!("{url}/api/v1/write")).content_type("application/x-protobuf");
    post.send(body).expect("the store refused the history");
}

#[derive(Message)]
struct Request {
    #[prost(message, repeated, tag = "1")]
    series: Vec<Series>,
}

#[derive(Message)]
struct Series {
    #[prost(message, repeated, tag = "1")]
    labels: Vec<Label>,
    #[prost(message, repeated, tag = "2")]
    points: Vec<Point>,
}

#[derive(Message)]
struct Label {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    value: String,
}

#[derive(Message)]
struct Point {
    #[prost(double, tag = "1")]
    value: f64,
    #[prost(int64, tag = "2")]
    millis: i64,
}

impl Series {
    fn new((sample, points): (&Sample, Vec<(i64, f64)>)) -> Self {
        let mut labels = sample.labels.clone();
        labels.insert("__name__".to_owned(), sample.name.clone());
        labels.retain(|_, value| !value.is_empty());
        Self {
            labels: labels.into_iter().map(|(name, value)| Label { name, value }).collect(),
            points: points.into_iter().map(|(millis, value)| Point { value, millis }).collect(),
        }
    }
}
