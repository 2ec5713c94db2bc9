//! Where the parts of a strictly spelled line are, and two short cuts to finding them.
//!
//! Each short cut gives up on anything unusual. The line then goes through the grammar, which has the last word.

use crate::escape::is_word;
use crate::grammar::next_quote_or_backslash;
use crate::scan::common_prefix;

/// Each label's name is compared with all before it, which is quick only while they are few.
const FEW_LABELS: usize = 64;

/// [`is_word`] of each byte.
const IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = is_word(byte as u8 as char);
        byte += 1;
    }
    table
};

/// Where a label's value is in its line. The name stands before it, after the label before.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub name_end: usize,
    pub values: Vec<Span>,
}

impl Layout {
    /// Where the last label's closing quote, or else the metric's name, ends.
    #[inline]
    pub(crate) fn labels_end(&self) -> usize {
        self.values.last().map_or(self.name_end, |span| span.end + 1)
    }

    /// Where the blank before the sample's value is.
    #[inline]
    pub(crate) fn series_end(&self) -> usize {
        self.labels_end() + usize::from(!self.values.is_empty())
    }

    /// The index of the label `name` in `line`.
    #[inline]
    pub(crate) fn place_of(&self, line: &[u8], name: &[u8]) -> Option<usize> {
        let mut name_start = self.name_end + 1;
        self.values.iter().position(|value| {
            // After a value come its quote and a comma.
            let own = std::mem::replace(&mut name_start, value.end + 2)..value.start - 2;
            // Most names of one length differ in their first byte, which is found out without a call.
            own.len() == name.len() && line[own].iter().eq(name)
        })
    }

    /// Fits the layout of `before` to `line`, if they differ only in numbers and in label values, and no new
    /// value is escaped. Tells how many of the first labels have not changed. `None` spoils the values' places.
    #[inline]
    pub(crate) fn move_values(&mut self, before: &[u8], line: &[u8]) -> Option<usize> {
        let series_end = self.series_end();
        let mut unchanged = self.values.len();
        // The lines agree up to `same_until` in the old one, which is `shift` further on in the new.
        let mut same_until = common_prefix(before, line);
        let mut shift = 0;
        for (index, span) in self.values.iter_mut().enumerate() {
            let old = *span;
            span.start = old.start.wrapping_add(shift);
            if same_until <= old.end {
                if same_until < old.start {
                    return None;
                }
                // A backslash stops the search too, and then fails to be the quote that must follow.
                let end = span.start + next_quote_or_backslash(&line[span.start..])?;
                same_until = old.end + common_prefix(&before[old.end..], &line[end..]);
                shift = end.wrapping_sub(old.end);
                unchanged = unchanged.min(index);
            }
            span.end = old.end.wrapping_add(shift);
        }
        (same_until > series_end).then_some(unchanged)
    }

    /// Reads the labels after the name anew. Tells whether they are strictly spelled, with no escape.
    pub(crate) fn read_labels(&mut self, line: &[u8]) -> bool {
        self.values.clear();
        let mut separator = b'{';
        while line.get(self.labels_end()) == Some(&separator) && self.values.len() < FEW_LABELS {
            let Some(value) = self.next_value(line) else { return false };
            self.values.push(value);
            separator = b',';
        }
        !self.values.is_empty() && line[self.labels_end()..].starts_with(b"} ")
    }

    /// The value of the label after those that have been read, if the label is valid and its name is new.
    #[inline]
    fn next_value(&self, line: &[u8]) -> Option<Span> {
        let name_start = self.labels_end() + 1;
        let rest = &line[name_start..];
        let (name, rest) = rest.split_at(rest.iter().position(|&byte| !IS_WORD[usize::from(byte)])?);
        let is_name = !name.first()?.is_ascii_digit() && name != b"__name__";
        if !is_name || !rest.starts_with(b"=\"") || self.place_of(line, name).is_some() {
            return None;
        }
        let start = name_start + name.len() + 2;
        let end = start + next_quote_or_backslash(&line[start..])?;
        (line[end] == b'"').then_some(Span { start, end })
    }
}
