//! Measures a text as it would be with each alias replaced by what it stands for.

use std::collections::HashMap;

use libyaml_safer::{Event, EventData};

use crate::Error;
use crate::events::events;

/// How deep and how large a text may be once its aliases are expanded.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// How many lists and maps may be inside each other.
    pub depth: usize,
    /// The most keys, scalars, lists and maps.
    pub values: usize,
    /// The most bytes of all keys and scalars together. Each value counts as three bytes more, as in JSON.
    pub bytes: usize,
}

impl Bounds {
    /// Bounds that any text is within.
    pub const NONE: Self = Self { depth: usize::MAX, values: usize::MAX, bytes: usize::MAX };

    /// Reads the text up to its end, its first fault, or the place where it passes a limit.
    pub fn check(self, text: &str) -> Result<(), Error> {
        let mut meter = Meter::new(self);
        events(text).try_for_each(|event| meter.count(&event?))
    }
}

#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
    /// How many lists and maps are inside each other.
    depth: usize,
}

/// A list or a map whose end has not come.
struct Open {
    anchor: Option<String>,
    /// The meter's total before it.
    before: Size,
    /// The depth of its deepest part.
    inner_depth: usize,
}

pub(crate) struct Meter {
    limits: Bounds,
    total: Size,
    open: Vec<Open>,
    anchors: HashMap<String, Size>,
    /// The bytes of all lists and maps that have an anchor. A reader keeps a copy of each.
    anchored_bytes: usize,
}

impl Meter {
    pub(crate) fn new(limits: Bounds) -> Self {
        Self { limits, total: Size::default(), open: Vec::new(), anchors: HashMap::new(), anchored_bytes: 0 }
    }

    pub(crate) fn count(&mut self, event: &Event) -> Result<(), Error> {
        match &event.data {
            EventData::Scalar { anchor, tag, value, .. } => {
                let size = Size {
                    values: 1,
                    bytes: value.len() + 3 + tag.as_ref().map_or(0, String::len),
                    depth: 0,
                };
                self.anchors.extend(anchor.clone().map(|anchor| (anchor, size)));
                self.add(size, event)
            }
            EventData::Alias { anchor } => {
                if self.open.iter().any(|open| open.anchor.as_ref() == Some(anchor)) {
                    return Err(past(
                        event,
                        "an alias stands inside its own anchor, and so has no end".to_owned(),
                    ));
                }
                let size = self.anchors.get(anchor).ok_or_else(|| Error::syntax(event, "unknown anchor"))?;
                self.add(*size, event)
            }
            EventData::SequenceStart { anchor, tag, .. } | EventData::MappingStart { anchor, tag, .. } => {
                let before = self.total;
                self.add(
                    Size { values: 1, bytes: 3 + tag.as_ref().map_or(0, String::len), depth: 1 },
                    event,
                )?;
                self.open.push(Open { anchor: anchor.clone(), before, inner_depth: 0 });
                Ok(())
            }
            EventData::SequenceEnd | EventData::MappingEnd => {
                self.close();
                self.add(Size::default(), event)
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, size: Size, event: &Event) -> Result<(), Error> {
        let Bounds { depth, values, bytes } = self.limits;
        self.total.values = self.total.values.saturating_add(size.values);
        self.total.bytes = self.total.bytes.saturating_add(size.bytes);
        self.note_depth(size.depth);
        if self.open.len() + size.depth > depth {
            Err(past(event, format!("its lists and maps are nested more than {depth} deep")))
        } else if self.total.values > values {
            Err(past(event, format!("it has more than {values} values, with its aliases expanded")))
        } else if self.total.bytes.max(self.anchored_bytes) > bytes {
            Err(past(event, format!("it is larger than {} MiB, with its aliases expanded", bytes >> 20)))
        } else {
            Ok(())
        }
    }

    fn close(&mut self) {
        let Some(Open { anchor, before, inner_depth }) = self.open.pop() else { return };
        let values = self.total.values - before.values;
        let size = Size { values, bytes: self.total.bytes - before.bytes, depth: inner_depth + 1 };
        self.note_depth(size.depth);
        if let Some(anchor) = anchor {
            self.anchored_bytes = self.anchored_bytes.saturating_add(size.bytes);
            self.anchors.insert(anchor, size);
        }
    }

    fn note_depth(&mut self, depth: usize) {
        if let Some(parent) = self.open.last_mut() {
            parent.inner_depth = parent.inner_depth.max(depth);
        }
    }
}

fn past(event: &Event, cause: String) -> Error {
    Error::Refused { line: event.start_mark.line as usize + 1, cause }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_is_met_exactly_with_aliases_expanded() {
        let text = "a: &a [[xy]]\nb: [*a, *a]";
        let exact = Bounds { depth: 4, values: 13, bytes: 47 };
        assert!(exact.check(text).is_ok());
        for limits in
            [Bounds { depth: 3, ..exact }, Bounds { values: 12, ..exact }, Bounds { bytes: 46, ..exact }]
        {
            assert!(matches!(limits.check(text), Err(Error::Refused { line: 2, .. })), "{limits:?}");
        }
    }

    #[test]
    fn anchors_inside_each_other_and_long_tags_count() {
        let limits = Bounds { bytes: 1000, ..Bounds::NONE };
        let anchors: String = (0..20).map(|n| format!("&a{n} [")).collect();
        let tags = format!("%TAG !a! {}\n---\n[{}]", "t".repeat(100), "!a!b c, ".repeat(20));
        for text in [anchors + &"x".repeat(100) + &"]".repeat(20), tags, "%TAG !a! b\n".repeat(200)] {
            assert!(matches!(limits.check(&text), Err(Error::Refused { .. })), "{text}");
        }
    }

    #[test]
    fn an_alias_of_itself_is_refused() {
        assert!(matches!(Bounds::NONE.check("&a [*a]"), Err(Error::Refused { .. })));
    }
}
