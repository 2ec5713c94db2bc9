//! Which family each name belongs to, and what has been said of it.

use foldhash::HashMap;

use crate::BodyError;

/// A metric type of text 0.0.4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum MetricType {
    /// A value that only grows, but for resets.
    Counter,
    /// A value that goes up and down.
    Gauge,
    /// Buckets with a sum and a count.
    Histogram,
    /// Quantiles with a sum and a count.
    Summary,
    /// A value of no declared meaning.
    Untyped,
}

impl MetricType {
    /// What a family's samples may add to its name.
    pub fn suffixes(self) -> &'static [&'static str] {
        match self {
            Self::Histogram => &["_bucket", "_sum", "_count"],
            Self::Summary => &["_sum", "_count"],
            Self::Counter | Self::Gauge | Self::Untyped => &[],
        }
    }

    /// The label that tells a family's buckets or quantiles apart.
    pub fn bound_label(self) -> Option<&'static str> {
        match self {
            Self::Histogram => Some("le"),
            Self::Summary => Some("quantile"),
            Self::Counter | Self::Gauge | Self::Untyped => None,
        }
    }
}

/// The samples under one HELP and TYPE. They need not be neighbours in the body.
#[derive(Debug)]
pub struct Family {
    /// The family's name, without any suffix of its samples.
    pub name: Box<str>,
    /// Its type. `None` while the body has given no TYPE.
    pub metric_type: Option<MetricType>,
    pub(crate) suffixes: &'static [&'static str],
    pub(crate) has_help: bool,
    pub(crate) has_samples: bool,
}

impl Family {
    /// The label that tells its buckets or quantiles apart. A gauge histogram has one, though it leaves untyped.
    pub fn bound_label(&self) -> Option<&'static str> {
        if self.suffixes.contains(&"_bucket") { Some("le") } else { self.metric_type?.bound_label() }
    }
}

/// The families are the one thing that is remembered of a body, so their memory has a ceiling. It
/// leaves room for about 100,000; a large exporter has 1,000.
const MEMORY_LIMIT: usize = 20 << 20;
const MEMORY_PER_FAMILY: usize = 160;

#[derive(Default)]
pub(crate) struct SeenFamilies {
    pub all: Vec<Family>,
    by_name: HashMap<Box<str>, usize>,
    pub memory: usize,
}

impl SeenFamilies {
    /// The index of the family that `name` belongs to, which is made if it is new.
    pub(crate) fn resolve(&mut self, name: &str) -> Result<usize, BodyError> {
        if let Some(index) = self.find(name) {
            return Ok(index);
        }
        self.memory += MEMORY_PER_FAMILY + 2 * name.len();
        if self.memory > MEMORY_LIMIT {
            return Err(BodyError::TooManyFamilies(self.all.len()));
        }
        self.by_name.insert(name.into(), self.all.len());
        let family = Family {
            name: name.into(),
            metric_type: None,
            suffixes: &[],
            has_help: false,
            has_samples: false,
        };
        self.all.push(family);
        Ok(self.all.len() - 1)
    }

    /// As in promtool, a family of the very name comes before a histogram or summary of the stem.
    fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied().or_else(|| {
            let (stem, suffix) = name.split_at(name.rfind('_')?);
            self.by_name.get(stem).copied().filter(|&index| self.all[index].suffixes.contains(&suffix))
        })
    }
}
