//! The released items of the crate `labelgraft-exposition`.

use std::borrow::Cow;
use std::fmt::{Debug, Display};

use labelgraft_exposition::{
    BadLine, BodyError, Event, Family, Fault, Format, Label, MetricType, Next, Parser, Places, Sample,
    SampleBuf, escape, escape_into, format_value, is_label_name, is_metric_name, unescape, write_help,
    write_type,
};
use strum::VariantArray;

use super::AutoTraits;

open_structs! {
    BadLine { number: u64, fault: Fault }
    Label<'a> { name: &'a str, value: &'a str }
}

public_fields! {
    Family { name: Box<str>, metric_type: Option<MetricType> }
}

unit_enums! {
    Fault { Syntax, Value, Timestamp, RepeatedLabel, TooLong, LineEnding, Metadata }
    Format { Text, OpenMetrics }
    MetricType { Counter, Gauge, Histogram, Summary, Untyped }
    Next { Continue, SkipName }
}

enums! {
    BodyError { NoSample(BadLine), Utf16, Gzip, TooManyFamilies(usize) }
    Event<'a> {
        Help(&'a Family, &'a str),
        Type(&'a Family, MetricType),
        Sample(&'a Family, Sample<'a>),
        Dropped(BadLine),
    }
}

signatures! {
    fn Family::bound_label(this: &Family) -> Option<&'static str>;
    fn Label::write(this: &Label<'_>, out: &mut Vec<u8>);
    fn MetricType::suffixes(this: MetricType) -> &'static [&'static str];
    fn MetricType::bound_label(this: MetricType) -> Option<&'static str>;
    fn Parser::new(format: Format, line_limit: usize) -> Parser;
    fn Parser::feed(
        this: &mut Parser,
        chunk: &[u8],
        sink: &mut impl FnMut(Event<'_>) -> Next,
    ) -> Result<(), BodyError>;
    fn Parser::finish(this: Parser, sink: &mut impl FnMut(Event<'_>) -> Next) -> Result<bool, BodyError>;
    fn Places::find(sample: Sample<'_>, names: &[impl AsRef<str>]) -> Places;
    fn Places::extent(this: &Places) -> usize;
    fn Places::first_with_value<'a>(this: &Places, sample: Sample<'a>) -> Option<(usize, &'a str)>;
    fn Places::read<'a>(this: &Places, sample: Sample<'a>) -> &'a str;
    fn Sample::as_str<'a>(this: &Sample<'a>) -> &'a str;
    fn Sample::name<'a>(this: &Sample<'a>) -> &'a str;
    fn Sample::repeats_shape<'a>(this: &Sample<'a>) -> bool;
    fn Sample::repeats_labels<'a>(this: &Sample<'a>, count: usize) -> bool;
    fn Sample::labels<'a>(this: &Sample<'a>) -> impl ExactSizeIterator<Item = Label<'a>> + Clone + use<'a>;
    fn Sample::label<'a>(this: &Sample<'a>, index: usize) -> Label<'a>;
    fn Sample::label_value<'a>(this: &Sample<'a>, index: usize) -> &'a str;
    fn Sample::place_of<'a>(this: &Sample<'a>, name: &str) -> Option<usize>;
    fn Sample::head<'a>(this: &Sample<'a>) -> &'a str;
    fn Sample::tail<'a>(this: &Sample<'a>) -> &'a str;
    fn Sample::value<'a>(this: &Sample<'a>) -> f64;
    fn SampleBuf::new<'a>(name: &str, labels: impl IntoIterator<Item = Label<'a>>, value: &str) -> SampleBuf;
    fn SampleBuf::as_sample<'this>(this: &'this SampleBuf) -> Sample<'this>;
    fn escape(value: &str) -> Cow<'_, str>;
    fn escape_into(out: &mut String, value: &str);
    fn format_value(value: f64) -> String;
    fn is_label_name(name: &str) -> bool;
    fn is_metric_name(name: &str) -> bool;
    fn unescape(escaped: &str) -> Cow<'_, str>;
    fn write_help(out: &mut Vec<u8>, prefix: &str, name: &str, text: &str);
    fn write_type(out: &mut Vec<u8>, prefix: &str, name: &str, metric_type: MetricType);
}

implements! {
    BadLine: Clone, Copy, Debug, Display, Eq, PartialEq, std::error::Error, AutoTraits;
    BodyError: Clone, Copy, Debug, Display, Eq, PartialEq, std::error::Error, AutoTraits;
    Event<'static>: Clone, Copy, Debug, AutoTraits;
    Family: Debug, AutoTraits;
    &'static str: From<&'static Fault>;
    Fault: Clone, Copy, Debug, Display, Eq, Into<&'static str>, PartialEq, VariantArray, std::error::Error,
        AutoTraits;
    Format: Clone, Copy, Debug, Default, Eq, PartialEq, AutoTraits;
    Label<'static>: Clone, Copy, Debug, Eq, PartialEq, AutoTraits;
    &'static str: From<&'static MetricType>;
    MetricType: Clone, Copy, Debug, Eq, Into<&'static str>, PartialEq, AutoTraits;
    Next: Clone, Copy, Debug, Eq, PartialEq, AutoTraits;
    Parser: AutoTraits;
    Places: Debug, Default, AutoTraits;
    Sample<'static>: Clone, Copy, Debug, AutoTraits;
    SampleBuf: Clone, Debug, Default, AutoTraits;
}
