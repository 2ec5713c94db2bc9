//! A sample in its strict spelling, `name{a="b",c="d"} value timestamp`, with the place of each part.

use crate::layout::{Layout, Span};
use crate::number;
use crate::scan::common_prefix;

/// A label whose value is still escaped, as it stands between the quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its value, escaped.
    pub value: &'a str,
}

impl Label<'_> {
    /// Appends `name="value"`.
    pub fn write(&self, out: &mut Vec<u8>) {
        for part in [self.name, "=\"", self.value, "\""] {
            out.extend_from_slice(part.as_bytes());
        }
    }
}

/// One sample, borrowed from the body.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    line: &'a str,
    layout: &'a Layout,
    repeats: Repeats,
}

/// What a sample is known to have in common with the one before it.
#[derive(Clone, Copy, Debug)]
enum Repeats {
    Nothing,
    Name,
    /// The name and the label names. Its first `unchanged` labels have their last values too.
    Shape {
        unchanged: usize,
    },
}

impl<'a> Sample<'a> {
    /// The whole line, without a line feed.
    #[inline]
    pub fn as_str(&self) -> &'a str {
        self.line
    }

    /// The name of its metric, with any suffix.
    #[inline]
    pub fn name(&self) -> &'a str {
        &self.line[..self.layout.name_end]
    }

    /// True only where the sample before this one had the same name.
    #[inline]
    pub fn repeats_name(&self) -> bool {
        !matches!(self.repeats, Repeats::Nothing)
    }

    /// True only where the sample before this one had the same name and the same label names in the
    /// same order, so that whatever was worked out from those still holds.
    #[inline]
    pub fn repeats_shape(&self) -> bool {
        matches!(self.repeats, Repeats::Shape { .. })
    }

    /// True only where the shape is repeated, and the first `count` labels have their last values too.
    #[inline]
    pub fn repeats_labels(&self, count: usize) -> bool {
        matches!(self.repeats, Repeats::Shape { unchanged } if unchanged >= count)
    }

    /// Its labels, in the order of the line.
    #[inline]
    pub fn labels(&self) -> impl ExactSizeIterator<Item = Label<'a>> + Clone + use<'a> {
        let sample = *self;
        (0..self.layout.values.len()).map(move |index| sample.label(index))
    }

    /// The label at `index`, which must be below the number of labels.
    #[inline(always)]
    pub fn label(&self, index: usize) -> Label<'a> {
        let values = &self.layout.values;
        let after = index.checked_sub(1).map_or(self.layout.name_end, |before| values[before].end + 1);
        Label { name: &self.line[after + 1..values[index].start - 2], value: self.label_value(index) }
    }

    /// The escaped value of the label at `index`.
    #[inline]
    pub fn label_value(&self, index: usize) -> &'a str {
        let Span { start, end } = self.layout.values[index];
        &self.line[start..end]
    }

    /// The index of the label `name`.
    #[inline]
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.layout.place_of(self.line.as_bytes(), name.as_bytes())
    }

    /// The line up to where a further label would go: `name{a="b"`, or `name` alone.
    #[inline]
    pub fn head(&self) -> &'a str {
        &self.line[..self.layout.labels_end()]
    }

    /// The value and any timestamp, with the blank before them.
    #[inline]
    pub fn tail(&self) -> &'a str {
        &self.line[self.layout.series_end()..]
    }

    /// Its value.
    pub fn value(&self) -> f64 {
        self.tail().split(' ').nth(1).and_then(number::value).unwrap_or(f64::NAN)
    }
}

/// One sample that owns its text.
#[derive(Clone, Debug, Default)]
pub struct SampleBuf {
    line: String,
    layout: Layout,
}

impl SampleBuf {
    /// Spells a sample out of valid parts.
    pub fn new<'a>(name: &str, labels: impl IntoIterator<Item = Label<'a>>, value: &str) -> Self {
        // Room for a line of dcgm-exporter's.
        let mut line = String::with_capacity(512);
        let mut values = Vec::with_capacity(16);
        line.push_str(name);
        for label in labels {
            line.push(if values.is_empty() { '{' } else { ',' });
            line.push_str(label.name);
            line.push_str("=\"");
            values.push(Span { start: line.len(), end: line.len() + label.value.len() });
            line.push_str(label.value);
            line.push('"');
        }
        line.extend([if values.is_empty() { " " } else { "} " }, value]);
        Self { line, layout: Layout { name_end: name.len(), values } }
    }

    pub(crate) fn push_timestamp(&mut self, millis: &str) {
        self.line.extend([" ", millis]);
    }

    /// The sample, borrowed.
    pub fn as_sample(&self) -> Sample<'_> {
        Sample { line: &self.line, layout: &self.layout, repeats: Repeats::Nothing }
    }

    /// Whether `line` starts as this sample does, up to the character after the name.
    #[inline]
    pub(crate) fn shares_name_with(&self, line: &str) -> bool {
        common_prefix(line.as_bytes(), self.line.as_bytes()) > self.layout.name_end
    }

    /// Becomes `line` if that has this sample's name and needs no respelling, as most lines of a body do.
    /// The numbers are not checked, and after `None` this sample is of no further use.
    #[inline]
    pub(crate) fn follow<'a>(&'a mut self, line: &'a str) -> Option<Sample<'a>> {
        let repeats = match self.layout.move_values(self.line.as_bytes(), line.as_bytes()) {
            Some(unchanged) => Repeats::Shape { unchanged },
            None if self.shares_name_with(line) && self.layout.read_labels(line.as_bytes()) => Repeats::Name,
            None => return None,
        };
        self.line.clear();
        self.line.push_str(line);
        Some(Sample { line, layout: &self.layout, repeats })
    }
}
