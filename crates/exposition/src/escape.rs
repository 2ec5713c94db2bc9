//! Names, and the escaping of label values and help texts.

use std::borrow::Cow;

use crate::scan;

/// Whether `name` is a classic label name.
pub fn is_label_name(name: &str) -> bool {
    is_metric_name(name) && !name.contains(':')
}

/// Whether `name` is a classic metric name.
pub fn is_metric_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| is_word(c) || c == ':')
}

pub(crate) const fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Turns a quoted name into a classic one, the way Prometheus' `underscores` scheme does.
pub(crate) fn underscore(quoted: &str, keep_colons: bool) -> String {
    let fits = |at, c: char| (is_word(c) || (keep_colons && c == ':')) && !(at == 0 && c.is_ascii_digit());
    unescape(quoted).char_indices().map(|(at, c)| if fits(at, c) { c } else { '_' }).collect()
}

/// Spells `value` as it stands between a label's quotes.
pub fn escape(value: &str) -> Cow<'_, str> {
    if next_special(value).is_none() {
        return Cow::Borrowed(value);
    }
    let mut escaped = String::with_capacity(value.len() + 4);
    escape_into(&mut escaped, value);
    Cow::Owned(escaped)
}

/// Appends [`escape`]`(value)` to `out`.
pub fn escape_into(out: &mut String, mut value: &str) {
    while let Some(at) = next_special(value) {
        out.push_str(&value[..at]);
        out.push_str(match value.as_bytes()[at] {
            b'\n' => "\\n",
            b'"' => "\\\"",
            _ => "\\\\",
        });
        value = &value[at + 1..];
    }
    out.push_str(value);
}

fn next_special(value: &str) -> Option<usize> {
    scan::find(*b"\\\"\n", value.as_bytes())
}

/// The text that `escaped` spells. A backslash that starts no known escape is itself.
pub fn unescape(escaped: &str) -> Cow<'_, str> {
    unescape_with(escaped, true)
}

fn has_escapes(escaped: &str) -> bool {
    scan::find(*b"\\", escaped.as_bytes()).is_some()
}

fn unescape_with(escaped: &str, quotes: bool) -> Cow<'_, str> {
    if !has_escapes(escaped) {
        return Cow::Borrowed(escaped);
    }
    let mut text = String::with_capacity(escaped.len());
    let mut chars = escaped.chars().peekable();
    while let Some(c) = chars.next() {
        let is_known = |&next: &char| c == '\\' && (matches!(next, 'n' | '\\') || (quotes && next == '"'));
        text.push(match chars.next_if(is_known) {
            Some('n') => '\n',
            Some(literal) => literal,
            None => c,
        });
    }
    Cow::Owned(text)
}

/// Respells a label's value with known escapes alone.
pub(crate) fn respell_value(escaped: &str) -> Cow<'_, str> {
    match unescape(escaped) {
        Cow::Owned(text) => Cow::Owned(escape(&text).into_owned()),
        plain => plain,
    }
}

/// Respells a help text with the only two escapes that text 0.0.4 has there.
/// OpenMetrics also escapes `quotes`.
pub(crate) fn respell_help(escaped: &str, quotes: bool) -> String {
    match unescape_with(escaped, quotes) {
        Cow::Owned(text) => text.replace('\\', "\\\\").replace('\n', "\\n"),
        Cow::Borrowed(plain) => plain.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_round_trips() {
        let value = "a\"b\\n\nc\\";
        assert_eq!(escape(value), r#"a\"b\\n\nc\\"#);
        assert_eq!(unescape(&escape(value)), value);
    }

    #[test]
    fn an_unknown_escape_is_a_backslash() {
        assert_eq!(unescape(r"C:\temp\"), r"C:\temp\");
    }

    #[test]
    fn quoted_names_become_classic() {
        assert_eq!(underscore("9p.ré:ad", true), "_p_r_:ad");
        assert_eq!(underscore("a:b", false), "a_b");
    }

    #[test]
    fn names_are_checked() {
        assert!(is_metric_name("a:b_1") && !is_label_name("a:b_1"));
        assert!(!is_metric_name("") && !is_metric_name("1a") && !is_metric_name("a-b"));
    }
}
