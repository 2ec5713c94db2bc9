//! What can be wrong with a line, and with a whole body.

/// Why a line was dropped. As a `&'static str` it is a value for a metric's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Fault {
    #[error("it is not of the form `name{{label=\"value\"}} number`")]
    Syntax,
    #[error("its value, `le` or `quantile` is not a number that it may have")]
    Value,
    #[error("its timestamp is malformed or out of range")]
    Timestamp,
    #[error("it has a label name twice")]
    RepeatedLabel,
    #[error("it is longer than limits.line_bytes")]
    TooLong,
    #[error("it ends with a bare carriage return; lines must end with LF or CRLF")]
    LineEnding,
    #[error("it is not a valid HELP or TYPE line")]
    Metadata,
}

/// A dropped line. It holds none of the line's text, which may be anything and ends up in logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {number}: {fault}")]
pub struct BadLine {
    /// Counted from 1.
    pub number: u64,
    pub fault: Fault,
}

/// Why a body cannot be served at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BodyError {
    #[error("the body has no sample, only lines that are not metrics ({0})")]
    NoSample(BadLine),
    #[error("the body is UTF-16; it must be UTF-8")]
    Utf16,
    #[error("the body is gzip data, not text")]
    Gzip,
    #[error("the body has too many metric families ({0} so far)")]
    TooManyFamilies(usize),
}
