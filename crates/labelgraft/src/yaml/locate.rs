//! Finds the line of a setting. serde_yaml tells a position only in an error, so the text is read again
//! by a reader that fails on purpose when it gets there.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::read::Key;
use super::{Place, Segment};

/// The line of the value at `place`, or else of the nearest one around it that the text has.
pub(super) fn line_of(text: &str, place: &Place) -> Option<usize> {
    (0..=place.0.len()).rev().find_map(|depth| {
        let error = Seek(&place.0[..depth]).deserialize(serde_yaml::Deserializer::from_str(text)).err()?;
        Some(error.location()?.line())
    })
}

struct Seek<'a>(&'a [Segment]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

/// A scalar ends the search as well: the methods for those fail by default.
impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("nothing")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let [Segment::Index(wanted), rest @ ..] = self.0 else {
            return Err(serde::de::Error::custom("here"));
        };
        for _ in 0..*wanted {
            access.next_element::<IgnoredAny>()?;
        }
        access.next_element_seed(Seek(rest))?;
        IgnoredAny.visit_seq(access).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        // A map may stand for a list of one.
        let ([Segment::Key(wanted), rest @ ..] | [Segment::Index(0), Segment::Key(wanted), rest @ ..]) =
            self.0
        else {
            return Err(serde::de::Error::custom("here"));
        };
        while let Some(key) = access.next_key_seed(Key(|key: &str| rest.is_empty() && key == wanted))? {
            if key == *wanted {
                access.next_value_seed(Seek(rest))?;
            } else {
                access.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
