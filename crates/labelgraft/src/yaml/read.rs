//! From YAML text to a [`Node`] tree.
//!
//! serde_yaml hands over a scalar as it was written only when asked for a string, and whether a value
//! is a scalar is not known beforehand. So the text is read twice: for its shape, then for its scalars.

use std::fmt;

use indexmap::IndexMap;
use labelgraft_yaml::Bounds;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::Node;
use crate::files;

/// A real config is 8 deep, and has a few hundred values.
const MAX_DEPTH: usize = 32;
const MAX_VALUES: usize = 100_000;

#[derive(Debug)]
pub(super) struct SyntaxError {
    pub line: Option<usize>,
    pub cause: String,
}

impl Node {
    pub(super) fn parse(text: &str) -> Result<Self, SyntaxError> {
        // serde_yaml has the same grammar, and its message for any other fault says more.
        let limits = Bounds { depth: MAX_DEPTH, values: MAX_VALUES, bytes: files::SETTINGS_BYTES };
        if let Err(labelgraft_yaml::Error::Refused { line, cause }) = limits.check(text) {
            return Err(SyntaxError { line: Some(line), cause });
        }
        let read = |shape| Reader { shape }.deserialize(serde_yaml::Deserializer::from_str(text));
        let shape = read(None).map_err(|error| explain(&error, text))?;
        let mut node = Reader { shape: Some(&shape) }
            .deserialize(serde_yaml::Deserializer::from_str(text))
            .map_err(|error| explain(&error, text))?;
        node.merge_anchors();
        Ok(node)
    }

    /// Applies `<<: *anchor`.
    fn merge_anchors(&mut self) {
        match self {
            Self::Null | Self::Text(_) => {}
            Self::List(items) => items.iter_mut().for_each(Self::merge_anchors),
            Self::Map(map) => {
                map.values_mut().for_each(Self::merge_anchors);
                let sources = match map.shift_remove("<<") {
                    Some(Self::List(sources)) => sources,
                    other => Vec::from_iter(other),
                };
                for source in sources {
                    let entries = if let Self::Map(entries) = source {
                        entries
                    } else {
                        [("<<".to_owned(), source)].into()
                    };
                    for (key, value) in entries {
                        map.entry(key).or_insert(value);
                    }
                }
            }
        }
    }
}

fn explain(error: &serde_yaml::Error, text: &str) -> SyntaxError {
    let line = error.location().map(|location| location.line());
    let written = line.and_then(|line| text.lines().nth(line.checked_sub(1)?)).unwrap_or("");
    let message = error.to_string();
    let hint = if written.trim_start_matches(' ').starts_with('\t') {
        "; indent with spaces, not tabs"
    } else if message.contains("alias") || message.contains("anchor") {
        "; put a pattern that starts with `*` in quotes"
    } else if message.contains("control characters") {
        "; save it as UTF-8, in plain text"
    } else if message.contains("tag") {
        "; put a pattern that starts with `!` in quotes"
    } else if message.contains("flow") && written.contains("${") {
        "; inside `{}` or `[]`, put `${NAME}` in quotes"
    } else {
        ""
    };
    SyntaxError { line, cause: format!("{message}{hint}") }
}

/// Without a shape it reads the shape: a tree whose texts are empty.
#[derive(Clone, Copy)]
struct Reader<'a> {
    shape: Option<&'a Node>,
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        match self.shape {
            Some(Node::Null) => IgnoredAny::deserialize(deserializer).map(|_| Node::Null),
            Some(Node::Text(_)) => String::deserialize(deserializer).map(Node::Text),
            _ => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),*) => {$(
        fn $method<E>(self, _: $scalar) -> Result<Node, E> {
            Ok(Node::Text(String::new()))
        }
    )*};
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any YAML value")
    }

    visit_scalars!(
        visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64, visit_str: &str
    );

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<Node, A::Error> {
        Err(de::Error::custom("a value that starts with `!` must be in quotes"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let shape = |index| if let Some(Node::List(items)) = self.shape { items.get(index) } else { None };
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(Reader { shape: shape(items.len()) })? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut map = IndexMap::new();
        while let Some(key) = access.next_key_seed(Key(|key: &str| map.contains_key(key)))? {
            let shape = if let Some(Node::Map(entries)) = self.shape { entries.get(&key) } else { None };
            let value = access.next_value_seed(Reader { shape })?;
            // YAML reads `{password:x}` as a key without a value. No later error may quote such a key.
            if let (Node::Null, Some((word, _))) = (&value, key.split_once([':', '='])) {
                return Err(de::Error::custom(format!(
                    "`{word}` needs a colon and a blank before its value"
                )));
            }
            map.insert(key, value);
        }
        Ok(Node::Map(map))
    }
}

/// Reads a map's key, and fails right at it where the function says so, which gives the error its line.
pub(super) struct Key<F>(pub F);

impl<'de, F: FnOnce(&str) -> bool> DeserializeSeed<'de> for Key<F> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<F: FnOnce(&str) -> bool> Visitor<'_> for Key<F> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        if self.0(key) { Err(E::custom(format!("the key `{key}` comes twice"))) } else { Ok(key.to_owned()) }
    }
}
