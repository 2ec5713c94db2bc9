//! A sample in its strict spelling, `name{a="b",c="d"} value timestamp`, with the place of each part.

use crate::grammar::next_quote_or_backslash;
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

/// Where a label's value is in its line. The name stands before it, after the label before.
#[derive(Clone, Copy, Debug)]
struct Span {
    start: usize,
    end: usize,
}

#[derive(Clone, Debug, Default)]
struct Layout {
    name_end: usize,
    values: Vec<Span>,
}

impl Layout {
    /// Where the last label's closing quote, or else the metric's name, ends.
    #[inline]
    fn labels_end(&self) -> usize {
        self.values.last().map_or(self.name_end, |span| span.end + 1)
    }

    /// Where the blank before the sample's value is.
    #[inline]
    fn series_end(&self) -> usize {
        self.labels_end() + usize::from(!self.values.is_empty())
    }
}

/// One sample, borrowed from the body.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    line: &'a str,
    layout: &'a Layout,
    /// Where it repeats the shape of the sample before: how many of its first labels have not changed.
    unchanged: Option<usize>,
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

    /// True only where the sample before this one had the same name and the same label names in the
    /// same order, so that whatever was worked out from those still holds.
    #[inline]
    pub fn repeats_shape(&self) -> bool {
        self.unchanged.is_some()
    }

    /// True only where the shape is repeated, and the first `count` labels have their last values too.
    #[inline]
    pub fn repeats_labels(&self, count: usize) -> bool {
        self.unchanged.is_some_and(|unchanged| unchanged >= count)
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
    pub fn place_of(&self, name: &str) -> Option<usize> {
        let mut name_start = self.layout.name_end + 1;
        self.layout.values.iter().position(|value| {
            // After a value come its quote and a comma.
            let own = std::mem::replace(&mut name_start, value.end + 2)..value.start - 2;
            own.len() == name.len() && self.line.as_bytes()[own] == *name.as_bytes()
        })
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
        Sample { line: &self.line, layout: &self.layout, unchanged: None }
    }

    /// Whether `line` starts as this sample does, up to the character after the name.
    #[inline]
    pub(crate) fn shares_name_with(&self, line: &str) -> bool {
        line.as_bytes().starts_with(&self.line.as_bytes()[..=self.layout.name_end])
    }

    /// Becomes `line` if that is this very sample with other numbers and label values, none of the new
    /// values escaped. Most lines of a body are such. The numbers are not checked, and after `None` this
    /// sample is of no further use.
    #[inline]
    pub(crate) fn follow<'a>(&'a mut self, line: &'a str) -> Option<Sample<'a>> {
        let before = self.line.as_bytes();
        let bytes = line.as_bytes();
        let series_end = self.layout.series_end();
        let mut unchanged = self.layout.values.len();
        // The lines agree up to `same_until` in the old one, which is `shift` further on in the new.
        let mut same_until = common_prefix(before, bytes);
        let mut shift = 0;
        for (index, span) in self.layout.values.iter_mut().enumerate() {
            let old = *span;
            span.start = old.start.wrapping_add(shift);
            if same_until <= old.end {
                if same_until < old.start {
                    return None;
                }
                // A backslash stops the search too, and then fails to be the quote that must follow.
                let end = span.start + next_quote_or_backslash(&bytes[span.start..])?;
                same_until = old.end + common_prefix(&before[old.end..], &bytes[end..]);
                shift = end.wrapping_sub(old.end);
                unchanged = unchanged.min(index);
            }
            span.end = old.end.wrapping_add(shift);
        }
        if same_until <= series_end {
            return None;
        }
        self.line.clear();
        self.line.push_str(line);
        Some(Sample { line, layout: &self.layout, unchanged: Some(unchanged) })
    }
}
