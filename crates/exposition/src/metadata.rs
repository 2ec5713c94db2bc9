//! HELP and TYPE lines.

use crate::escape::respell_help;
use crate::grammar::{self, Keyword};
use crate::{Fault, Format, MetricType};

/// Appends a HELP line, whose `text` is already escaped.
pub fn write_help(out: &mut Vec<u8>, prefix: &str, name: &str, text: &str) {
    write_line(out, ["# HELP ", prefix, name, " ", text, "\n"]);
}

/// Appends a TYPE line.
pub fn write_type(out: &mut Vec<u8>, prefix: &str, name: &str, metric_type: MetricType) {
    write_line(out, ["# TYPE ", prefix, name, " ", metric_type.into(), "\n"]);
}

fn write_line(out: &mut Vec<u8>, parts: [&str; 6]) {
    for part in parts {
        out.extend_from_slice(part.as_bytes());
    }
}

/// What one line says of a family.
pub(crate) enum Declaration {
    Help(String),
    Type(Declared),
}

/// A type as a body declares it, in the terms of text 0.0.4.
#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub metric_type: MetricType,
    /// What the family's samples may add to its name.
    pub suffixes: &'static [&'static str],
    /// What OpenMetrics leaves off the name in metadata, and text 0.0.4 does not.
    implied_suffix: &'static str,
}

impl Declared {
    fn parse(word: &str, format: Format) -> Option<Self> {
        let (metric_type, implied_suffix, suffixes): (_, _, &[_]) = match &*word.to_ascii_lowercase() {
            "counter" => (MetricType::Counter, "_total", &[]),
            "gauge" | "stateset" => (MetricType::Gauge, "", &[]),
            "info" => (MetricType::Gauge, "_info", &[]),
            "histogram" => (MetricType::Histogram, "", &["_bucket", "_sum", "_count", "_created"]),
            "summary" => (MetricType::Summary, "", &["_sum", "_count", "_created"]),
            "gaugehistogram" => (MetricType::Untyped, "", &["_bucket", "_gsum", "_gcount"]),
            "untyped" | "unknown" => (MetricType::Untyped, "", &[]),
            _ => return None,
        };
        Some(match format {
            Format::OpenMetrics => Self { metric_type, suffixes, implied_suffix },
            Format::Text => Self { metric_type, suffixes: metric_type.suffixes(), implied_suffix: "" },
        })
    }
}

/// Reads a line that starts with `#`. A plain comment, `# UNIT` and `# EOF` say nothing.
pub(crate) fn parse(comment: &str, format: Format) -> Result<Option<(String, Declaration)>, Fault> {
    // Where every line ends with CR alone, the first comment would swallow the whole body.
    if comment.contains('\r') {
        return Err(Fault::LineEnding);
    }
    let Some((keyword, after)) = grammar::keyword(comment) else { return Ok(None) };
    let (name, text) = grammar::metadata(after).ok_or(Fault::Metadata)?;
    let statement = match keyword {
        Keyword::Help => Declaration::Help(respell_help(text, format == Format::OpenMetrics)),
        Keyword::Type => Declaration::Type(Declared::parse(text.trim_end(), format).ok_or(Fault::Metadata)?),
    };
    Ok(Some((name.into_owned(), statement)))
}

/// A family's metadata, held until the line after it shows what name its samples have.
#[derive(Default)]
pub(crate) struct Header {
    pub name: String,
    pub statements: Vec<Declaration>,
}

impl Header {
    pub(crate) fn push(&mut self, statement: Declaration) {
        let kind = std::mem::discriminant(&statement);
        if !self.statements.iter().any(|held| std::mem::discriminant(held) == kind) {
            self.statements.push(statement);
        }
    }

    /// The family's name in text 0.0.4, given the name of the sample that follows, if one does.
    pub(crate) fn family_name(&self, next_sample: Option<&str>) -> String {
        let suffix = self.statements.iter().find_map(|statement| match statement {
            Declaration::Type(declared) => Some(declared.implied_suffix),
            Declaration::Help(_) => None,
        });
        let name = &self.name;
        let suffix = suffix.unwrap_or("");
        let suffixed = [name, suffix].concat();
        // kube-state-metrics calls its plain text OpenMetrics, with the suffix already in place.
        let is_whole =
            next_sample == Some(name) || (name.ends_with(suffix) && next_sample != Some(&suffixed));
        if is_whole { name.clone() } else { suffixed }
    }
}
