//! Rewrites YAML as JSON text. A value becomes text as soon as it has ended.

use std::collections::HashMap;

use indexmap::IndexMap;
use libyaml_safer::{Event, EventData, ScalarStyle};
use serde_json::value::RawValue;

use crate::events::events;
use crate::limits::Meter;
use crate::{Bounds, Error};

/// The JSON of each document in `text`. Aliases and `<<` are expanded, and of two equal keys the last counts.
pub fn to_json(text: &str, limits: Bounds) -> Result<Vec<String>, Error> {
    let mut meter = Meter::new(limits);
    let mut writer = Writer::default();
    for event in events(text) {
        let event = event?;
        meter.count(&event)?;
        writer.take(&event).map_err(|cause| Error::syntax(&event, cause))?;
    }
    Ok(writer.documents)
}

#[derive(Default)]
struct Writer {
    /// The lists and maps whose end has not come, each with its anchor.
    open: Vec<(Open, Option<String>)>,
    anchors: HashMap<String, String>,
    documents: Vec<String>,
}

enum Open {
    /// Its text so far.
    List(String),
    Map {
        /// The JSON of each key and of its value.
        entries: IndexMap<String, String>,
        /// The key whose value comes next.
        key: Option<String>,
    },
}

impl Writer {
    fn take(&mut self, event: &Event) -> Result<(), &'static str> {
        match &event.data {
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let is_text = *style != ScalarStyle::Plain || tag.as_deref() == Some("tag:yaml.org,2002:str");
                self.add(if is_text { quoted(value) } else { plain(value) }, anchor.clone())
            }
            EventData::Alias { anchor } => {
                self.add(self.anchors.get(anchor).ok_or("unknown anchor")?.clone(), None)
            }
            EventData::SequenceStart { anchor, .. } => {
                self.open.push((Open::List("[".to_owned()), anchor.clone()));
                Ok(())
            }
            EventData::MappingStart { anchor, .. } => {
                self.open.push((Open::Map { entries: IndexMap::new(), key: None }, anchor.clone()));
                Ok(())
            }
            EventData::SequenceEnd | EventData::MappingEnd => {
                let (open, anchor) = self.open.pop().ok_or("unexpected end")?;
                self.add(open.close(), anchor)
            }
            _ => Ok(()),
        }
    }

    /// Adds a value that has ended to the list or map that it is in.
    fn add(&mut self, json: String, anchor: Option<String>) -> Result<(), &'static str> {
        self.anchors.extend(anchor.map(|anchor| (anchor, json.clone())));
        match self.open.last_mut() {
            None => self.documents.push(json),
            Some((Open::List(text), _)) => {
                text.push_str(if text.len() > 1 { "," } else { "" });
                text.push_str(&json);
            }
            Some((Open::Map { entries, key }, _)) => match key.take() {
                None => *key = Some(as_key(json)?),
                Some(key) if key == r#""<<""# => merge(entries, &json)?,
                Some(key) => drop(entries.insert(key, json)),
            },
        }
        Ok(())
    }
}

impl Open {
    fn close(self) -> String {
        let entries = match self {
            Self::List(text) => return text + "]",
            Self::Map { entries, .. } => entries,
        };
        let bytes: usize = entries.iter().map(|(key, value)| key.len() + value.len() + 2).sum();
        let mut text = String::with_capacity(bytes + 2);
        text.push('{');
        for (key, value) in entries {
            text.extend([if text.len() > 1 { "," } else { "" }, &key, ":", &value]);
        }
        text + "}"
    }
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("any text is JSON")
}

/// What a scalar without quotes means.
fn plain(text: &str) -> String {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => "null".to_owned(),
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => text.to_lowercase(),
        _ if text.parse::<serde_json::Number>().is_ok() => text.to_owned(),
        _ => quoted(text),
    }
}

fn as_key(json: String) -> Result<String, &'static str> {
    match json.chars().next() {
        Some('"') => Ok(json),
        Some('[' | '{') => Err("a list or a map in place of a key"),
        _ => Ok(quoted(&json)),
    }
}

/// Adds the keys that `entries` lacks from one map, or from a list of maps.
fn merge(entries: &mut IndexMap<String, String>, json: &str) -> Result<(), &'static str> {
    type Map<'a> = IndexMap<String, &'a RawValue>;
    let maps = serde_json::from_str::<Vec<Map<'_>>>(json)
        .or_else(|_| serde_json::from_str(json).map(|map| vec![map]));
    for (key, value) in maps.map_err(|_| "`<<` without a map")?.into_iter().flatten() {
        entries.entry(quoted(&key)).or_insert_with(|| value.get().to_owned());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(text: &str) -> Value {
        serde_json::from_str(&to_json(text, Bounds::NONE).unwrap()[0]).unwrap()
    }

    #[test]
    fn a_text_reads_as_it_does_with_serde_yaml() {
        let text = r#"
plain: [n, yes, True, ~, 7, -3, 1.5, 10.0.0.1, 2026-12-26T08:00:00Z, 4Gi, "7", '', !!str 8, {}, []]
"quoted \" \e é": 'it''s'
7: &block
  empty:
  literal: |
    one
    two
  folded: >-
    one
    two
copy: [*block, *block]
twice: 1
twice: 2
"#;
        assert_eq!(read(text), serde_yaml::from_str::<Value>(text).unwrap());
    }

    #[test]
    fn merged_keys_give_way_to_a_maps_own() {
        let text = "[&a {x: 1, y: 1}, &b {y: 2, z: 2}, {x: 0, <<: [*a, *b]}, {<<: *a, y: 0}]";
        assert_eq!(read(text)[2], json!({"x": 0, "y": 1, "z": 2}));
        assert_eq!(read(text)[3], json!({"x": 1, "y": 0}));
    }

    #[test]
    fn a_text_that_is_cut_anywhere_is_read_or_refused() {
        let text = "%YAML 1.1\n--- !t\n? &é 'a'\n: |+2 # c\n   b\n\nc: \"\\u00e9\\\n\"\nd: [*é, {e: >\n...\n";
        let results = text.char_indices().map(|(end, _)| to_json(&text[..end], Bounds::NONE));
        assert!((1..text.len() - 10).contains(&results.filter(Result::is_ok).count()));
    }
}
