//! Reads a body line by line, and remembers just enough to keep the output valid as a whole.

use foldhash::HashSet;

use crate::family::SeenFamilies;
use crate::grammar::{self, SampleLine};
use crate::lines::{Lines, TooLong};
use crate::metadata::{self, Declaration, Header};
use crate::{BadLine, BodyError, Family, Fault, Label, MetricType, Sample, SampleBuf, number};

/// The format of the input. What comes out is always text 0.0.4.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Prometheus' text format 0.0.4.
    #[default]
    Text,
    /// OpenMetrics 1.0.
    OpenMetrics,
}

/// One line of the body. Comments, and metadata that is repeated or late, give no event.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A help text, still escaped.
    Help(&'a Family, &'a str),
    /// A family's type.
    Type(&'a Family, MetricType),
    /// A sample, with its family.
    Sample(&'a Family, Sample<'a>),
    /// A line that cannot be read.
    Dropped(BadLine),
}

/// The answer to an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// The parser is to go on with the next line.
    Continue,
    /// The samples that follow this one under the same name are of no use and need not be read.
    SkipName,
}

/// A streaming parser. Its events do not depend on how the body is cut into chunks.
pub struct Parser {
    lines: Lines,
    reader: Reader,
}

impl Parser {
    /// A parser that drops lines longer than `line_limit` bytes.
    pub fn new(format: Format, line_limit: usize) -> Self {
        Self { lines: Lines::new(line_limit), reader: Reader { format, ..Reader::default() } }
    }

    /// Reports each line that ends in `chunk`.
    pub fn feed(&mut self, chunk: &[u8], sink: &mut impl FnMut(Event<'_>) -> Next) -> Result<(), BodyError> {
        self.lines.feed(
            chunk,
            #[inline(always)]
            |line| self.reader.take(line, sink),
        )
    }

    /// About how many bytes it keeps of the body so far.
    pub fn memory(&self) -> usize {
        self.lines.memory() + self.reader.families.memory
    }

    /// Reports what is left. Tells whether the body had any sample.
    pub fn finish(mut self, sink: &mut impl FnMut(Event<'_>) -> Next) -> Result<bool, BodyError> {
        self.lines.flush(&mut |line| self.reader.take(line, sink))?;
        self.reader.release_header(None, sink)?;
        match self.reader.error_if_no_sample {
            Some(error) if !self.reader.has_samples => Err(error),
            _ => Ok(self.reader.has_samples),
        }
    }
}

#[derive(Default)]
struct Reader {
    format: Format,
    line_number: u64,
    families: SeenFamilies,
    header: Header,
    model: Option<Model>,
    has_samples: bool,
    /// What the first bad line says of the body, should no sample come.
    error_if_no_sample: Option<BodyError>,
}

/// The last sample that was read, as a pattern for the next line. Only a line of another name or an unusual
/// spelling goes through the grammar.
struct Model {
    sample: SampleBuf,
    family: usize,
    /// Whether its family asks more of a sample than the grammar does.
    is_distribution: bool,
    next: Next,
}

impl Reader {
    /// Small, so that skipping a line costs no call.
    #[inline(always)]
    fn take(
        &mut self,
        line: Result<&str, TooLong>,
        sink: &mut impl FnMut(Event<'_>) -> Next,
    ) -> Result<(), BodyError> {
        self.line_number += 1;
        match (&self.model, line) {
            (Some(Model { next: Next::SkipName, sample, .. }), Ok(line)) if sample.shares_name_with(line) => {
                Ok(())
            }
            _ => self.read(line, sink),
        }
    }

    fn read(
        &mut self,
        line: Result<&str, TooLong>,
        sink: &mut impl FnMut(Event<'_>) -> Next,
    ) -> Result<(), BodyError> {
        if let (Some(model), Ok(line)) = (&mut self.model, &line) {
            let family = &self.families.all[model.family];
            if let Some(sample) = model.sample.follow(line)
                && are_strict(&sample.tail()[1..], self.format)
                && (!model.is_distribution || suits(family, sample))
            {
                model.next = sink(Event::Sample(family, sample));
                return Ok(());
            }
        }
        self.model = None;
        if let Err(fault) = self.parse(line, sink)? {
            let bad = BadLine { number: self.line_number, fault };
            self.error_if_no_sample.get_or_insert_with(|| BodyError::no_sample(bad, line.unwrap_or("")));
            sink(Event::Dropped(bad));
        }
        Ok(())
    }

    #[cold]
    fn parse(
        &mut self,
        line: Result<&str, TooLong>,
        sink: &mut dyn FnMut(Event<'_>) -> Next,
    ) -> Result<Result<(), Fault>, BodyError> {
        let Ok(line) = line else { return Ok(Err(Fault::TooLong)) };
        let line = line.trim_start_matches([' ', '\t', '\r', '\u{feff}']).trim_end_matches('\r');
        if line.is_empty() {
            return Ok(Ok(()));
        }
        if line.starts_with('#') {
            return match metadata::parse(line, self.format) {
                Ok(Some((name, statement))) => self.hold(name, statement, sink).map(Ok),
                other => Ok(other.map(drop)),
            };
        }
        let buffer = match grammar::sample(line).ok_or(Fault::Syntax).and_then(|it| respell(&it, self.format))
        {
            Ok(buffer) => buffer,
            Err(_) if line.contains('\r') => return Ok(Err(Fault::LineEnding)),
            Err(fault) => return Ok(Err(fault)),
        };
        let sample = buffer.as_sample();
        self.release_header(Some(sample.name()), sink)?;
        let index = self.families.resolve(sample.name())?;
        let family = &mut self.families.all[index];
        if !suits(family, sample) {
            return Ok(Err(Fault::Value));
        }
        family.has_samples = true;
        self.has_samples = true;
        let is_distribution = family.metric_type.and_then(MetricType::bound_label).is_some();
        let next = sink(Event::Sample(family, sample));
        self.model = Some(Model { sample: buffer, family: index, is_distribution, next });
        Ok(Ok(()))
    }

    fn hold(
        &mut self,
        name: String,
        statement: Declaration,
        sink: &mut dyn FnMut(Event<'_>) -> Next,
    ) -> Result<(), BodyError> {
        if self.header.name != name {
            self.release_header(None, sink)?;
            self.header.name = name;
        }
        self.header.push(statement);
        Ok(())
    }

    /// Reports the held metadata, less what promtool would refuse as repeated or late.
    fn release_header(
        &mut self,
        next_sample: Option<&str>,
        sink: &mut dyn FnMut(Event<'_>) -> Next,
    ) -> Result<(), BodyError> {
        if self.header.statements.is_empty() {
            return Ok(());
        }
        let name = self.header.family_name(next_sample);
        let index = self.families.resolve(&name)?;
        let family = &mut self.families.all[index];
        let is_in_place = *family.name == name && !family.has_samples;
        if !is_in_place {
            self.header.statements.clear();
        }
        for statement in self.header.statements.drain(..) {
            match statement {
                Declaration::Help(text) if !family.has_help => {
                    family.has_help = true;
                    sink(Event::Help(family, &text));
                }
                Declaration::Type(declared) if family.metric_type.is_none() => {
                    family.metric_type = Some(declared.metric_type);
                    family.suffixes = declared.suffixes;
                    sink(Event::Type(family, declared.metric_type));
                }
                Declaration::Help(_) | Declaration::Type(_) => {}
            }
        }
        Ok(())
    }
}

/// Whether what follows a series can be passed on as it is.
#[inline]
fn are_strict(numbers: &str, format: Format) -> bool {
    number::is_plain(numbers)
        || match numbers.split_once(' ') {
            None => number::is_value(numbers),
            Some((value, time)) => {
                format == Format::Text && number::is_value(value) && number::is_millis(time)
            }
        }
}

/// promtool refuses a bound that is no number, and a histogram that counts below zero.
fn suits(family: &Family, sample: Sample<'_>) -> bool {
    let Some(bound) = family.metric_type.and_then(MetricType::bound_label) else { return true };
    let counts =
        family.metric_type == Some(MetricType::Histogram) && &sample.name()[family.name.len()..] != "_sum";
    sample.labels().all(|label| label.name != bound || number::is_value(label.value))
        && !(counts && sample.value() < 0.0)
}

/// Checks a parsed line and spells it strictly.
fn respell(line: &SampleLine<'_>, format: Format) -> Result<SampleBuf, Fault> {
    if line.has_exemplar && format == Format::Text {
        return Err(Fault::Syntax);
    }
    if !number::is_value(line.value) {
        return Err(Fault::Value);
    }
    let mut names: HashSet<&str> = HashSet::with_capacity_and_hasher(line.labels.len(), Default::default());
    if !line.labels.iter().all(|(name, _)| name != "__name__" && names.insert(name)) {
        return Err(Fault::RepeatedLabel);
    }
    let labels = line.labels.iter().map(|(name, value)| Label { name, value });
    let mut sample = SampleBuf::new(&line.name, labels, line.value);
    match (line.timestamp, format) {
        (None, _) => {}
        (Some(millis), Format::Text) if number::is_millis(millis) => sample.push_timestamp(millis),
        (Some(_), Format::Text) => return Err(Fault::Timestamp),
        (Some(seconds), Format::OpenMetrics) => {
            sample.push_timestamp(&number::seconds_to_millis(seconds).ok_or(Fault::Timestamp)?.to_string());
        }
    }
    Ok(sample)
}
