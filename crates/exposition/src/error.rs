//! What can be wrong with a line, and with a whole body.

/// Why a line was dropped. As a `&'static str` it is a value for a metric's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Fault {
    /// It does not follow the grammar of a sample.
    #[error("it is not of the form `name{{label=\"value\"}} number`")]
    Syntax,
    /// A number in it is none, or is not allowed there.
    #[error("its value, `le` or `quantile` is not a number that it may have")]
    Value,
    /// Its timestamp cannot be read.
    #[error("its timestamp is malformed or out of range")]
    Timestamp,
    /// A label name comes twice.
    #[error("it has a label name twice")]
    RepeatedLabel,
    /// It is past the parser's limit.
    #[error("it is longer than limits.line_bytes")]
    TooLong,
    /// Its lines are separated by carriage returns alone.
    #[error("it ends with a bare carriage return; lines must end with LF or CRLF")]
    LineEnding,
    /// It is a HELP or TYPE line that cannot be read.
    #[error("it is not a valid HELP or TYPE line")]
    Metadata,
}

/// A dropped line. It holds none of the line's text, which may be anything and ends up in logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {number}: {fault}")]
pub struct BadLine {
    /// The number of the line, counted from 1.
    pub number: u64,
    /// What is wrong with it.
    pub fault: Fault,
}

/// Why a body cannot be served at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BodyError {
    /// It has no sample. This is its first bad line.
    #[error("the body has no sample, only lines that are not metrics ({0})")]
    NoSample(BadLine),
    /// It has no sample, and its first bad line is UTF-16.
    #[error("the body is UTF-16; it must be UTF-8")]
    Utf16,
    /// It has no sample, and its first bad line starts as gzip data does.
    #[error("the body is gzip data, not text")]
    Gzip,
    /// It has more families than the parser has room for. This many were read.
    #[error("the body has too many metric families ({0} so far)")]
    TooManyFamilies(usize),
}

impl BodyError {
    /// The error for a body that had no sample, named after its first bad line.
    pub(crate) fn no_sample(bad: BadLine, text: &str) -> Self {
        if text.starts_with('\u{1f}') {
            Self::Gzip
        } else if text.contains('\0') {
            Self::Utf16
        } else {
            Self::NoSample(bad)
        }
    }
}
