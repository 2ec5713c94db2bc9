//! A strict reader of the text format. It shares no code with the product, so that one mistake
//! cannot hide itself.

use std::collections::BTreeMap;

/// One sample of an exposition or of a query's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The metric's name; empty where a query has dropped it.
    pub name: String,
    /// Its labels, unescaped.
    pub labels: BTreeMap<String, String>,
    /// Its value.
    pub value: f64,
    /// Its timestamp in milliseconds, if the exposition gave one.
    pub timestamp: Option<i64>,
}

impl Sample {
    /// A label's value; as in PromQL, a missing label is the empty text.
    pub fn label(&self, name: &str) -> &str {
        self.labels.get(name).map_or("", String::as_str)
    }

    /// Its name and labels as Prometheus stores them, which is without the empty labels.
    pub fn series(&self) -> String {
        let labels = self.labels.iter().filter(|(_, value)| !value.is_empty());
        let labels: Vec<_> = labels.map(|(name, value)| format!("{name}={value:?}")).collect();
        format!("{}{{{}}}", self.name, labels.join(","))
    }

    fn parse(line: &str) -> Option<Self> {
        let (name, mut rest) = line.split_at(line.find(['{', ' '])?);
        let mut labels = BTreeMap::new();
        if let Some(inside) = rest.strip_prefix('{') {
            rest = inside;
            while !rest.starts_with('}') {
                let (key, quoted) = rest.split_once("=\"")?;
                let (value, after) = unquote(quoted)?;
                if !is_name(key) || labels.insert(key.to_owned(), value).is_some() {
                    return None;
                }
                rest = after.strip_prefix(',').unwrap_or(after);
            }
            rest = &rest[1..];
        }
        let mut fields = rest.strip_prefix(' ')?.split(' ');
        let value = fields.next()?.parse().ok()?;
        let timestamp = fields.next().map(str::parse).transpose().ok()?;
        (is_name(name) && fields.next().is_none()).then(|| Self {
            name: name.to_owned(),
            labels,
            value,
            timestamp,
        })
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':'))
}

/// The value up to the closing quote, and what follows that quote.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut characters = text.chars();
    loop {
        value.push(match characters.next()? {
            '"' => return Some((value, characters.as_str())),
            '\\' => match characters.next()? {
                'n' => '\n',
                escaped @ ('\\' | '"') => escaped,
                _ => return None,
            },
            other => other,
        });
    }
}

/// The samples of an exposition, in order.
#[derive(Clone, Debug)]
pub struct Metrics {
    /// The exposition as it came.
    pub text: String,
    /// Its samples.
    pub samples: Vec<Sample>,
}

impl Metrics {
    /// Reads an exposition, and fails on any line that is not in the plainest form.
    #[track_caller]
    pub fn parse(text: &str) -> Self {
        assert!(text.is_empty() || text.ends_with('\n'), "the exposition has no final newline");
        let samples = text
            .split('\n')
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(|line| {
                Sample::parse(line).unwrap_or_else(|| panic!("not a well-formed sample: {line:.400}"))
            })
            .collect();
        Self { text: text.to_owned(), samples }
    }

    /// The samples with this name and these labels.
    pub fn select(&self, name: &str, labels: &[(&str, &str)]) -> Vec<&Sample> {
        let matches = |sample: &&Sample| labels.iter().all(|(key, value)| sample.label(key) == *value);
        self.samples.iter().filter(|sample| sample.name == name).filter(matches).collect()
    }

    /// The only sample with this name and these labels.
    #[track_caller]
    pub fn one(&self, name: &str, labels: &[(&str, &str)]) -> &Sample {
        match self.select(name, labels)[..] {
            [sample] => sample,
            ref found => panic!("{} samples match {name}{labels:?} in\n{:.4000}", found.len(), self.text),
        }
    }

    /// The sum of the samples with this name and these labels; 0 if there is none.
    pub fn sum(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        self.select(name, labels).iter().map(|sample| sample.value).sum()
    }
}
