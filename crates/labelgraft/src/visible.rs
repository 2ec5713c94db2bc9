//! Spells out the characters with which a tenant's text could steer a terminal or reorder what is around it.

use std::fmt::Write;

/// A text for people, in which such a character is written like `\u{202e}`. Its line feeds stay.
pub(crate) fn text(text: impl Into<String>) -> String {
    spell_out(text.into(), |out, character| write!(out, "{}", character.escape_default()))
}

/// As [`text`], with the line feeds spelled out too.
pub(crate) fn line(line: &str) -> String {
    text(line).replace('\n', "\\n")
}

/// JSON of the same meaning, in which such a character is written like `\u202e`.
pub(crate) fn json(json: impl Into<String>) -> String {
    spell_out(json.into(), |out, character| write!(out, "\\u{:04x}", u32::from(character)))
}

fn spell_out(text: String, spell: impl Fn(&mut String, char) -> std::fmt::Result) -> String {
    if !text.chars().any(steers) {
        return text;
    }
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if steers(character) {
            spell(&mut out, character).expect("a String takes every write");
        } else {
            out.push(character);
        }
    }
    out
}

/// The control characters, Unicode's `Bidi_Control` ones, and its separators of lines and paragraphs.
fn steers(character: char) -> bool {
    let is_layout = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    is_layout || (character.is_control() && character != '\n')
}
