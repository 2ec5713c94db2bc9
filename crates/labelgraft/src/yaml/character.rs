//! Shows a character that a reader could miss, or take for another.

use std::fmt;

/// A character that displays with its code point.
#[derive(Clone, Copy)]
pub(crate) struct Character(pub char);

impl Character {
    /// An invisible character at either end of `text`, or before what was meant as a comment.
    pub(super) fn stray_in(text: &str) -> Option<Self> {
        let ends = text.split('#').filter_map(|part| part.chars().next_back());
        text.chars().take(1).chain(ends).map(Self).find(|character| character.is_invisible())
    }

    /// Whether it looks like a plain space, or like nothing. Such characters come with text that is pasted
    /// from a web page, and to YAML they are letters.
    pub(super) fn is_invisible(self) -> bool {
        let has_no_width = matches!(self.0, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
        has_no_width || (self.0.is_whitespace() && !self.0.is_ascii())
    }
}

impl fmt::Display for Character {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = u32::from(self.0);
        match self.0 {
            ' ' => f.write_str("a space"),
            '\u{a0}' => write!(f, "a no-break space (U+{code:04X})"),
            character if character.is_control() || self.is_invisible() => {
                write!(f, "an invisible character (U+{code:04X})")
            }
            character => write!(f, "`{character}` (U+{code:04X})"),
        }
    }
}
