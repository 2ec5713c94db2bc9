//! The grammar of one line, as lenient as exporters need it to be.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1};
use nom::character::complete::{char, space1};
use nom::combinator::{eof, opt, rest, verify};
use nom::multi::separated_list0;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use crate::escape::{is_word, respell_value, underscore};
use crate::scan;

type Parsed<'a, T> = IResult<&'a str, T, ()>;

/// A sample line taken apart. Its numbers are not checked yet.
pub(crate) struct SampleLine<'a> {
    pub name: Cow<'a, str>,
    /// Names, and values in their strict spelling.
    pub labels: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    pub value: &'a str,
    pub timestamp: Option<&'a str>,
    pub has_exemplar: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keyword {
    Help,
    Type,
}

pub(crate) fn sample(line: &str) -> Option<SampleLine<'_>> {
    let token = || take_till1(|c| matches!(c, ' ' | '\t' | '#'));
    let items = alt((delimited(space0, braces, space0), space1.map(|_| Vec::new())));
    let exemplar = opt((char('#'), space0, char('{'), rest));
    let mut line_parser =
        (opt(metric_name), items, token(), opt(preceded(space1, token())), space0, exemplar, eof);
    let (_, (mut name, items, value, timestamp, _, exemplar, _)) = line_parser.parse(line).ok()?;

    let mut labels = Vec::with_capacity(items.len());
    for item in items {
        match item {
            Item::Label(name, value) => labels.push((name, respell_value(value))),
            Item::Name(inner) if name.is_none() => name = Some(inner),
            Item::Name(_) => return None,
        }
    }
    Some(SampleLine { name: name?, labels, value, timestamp, has_exemplar: exemplar.is_some() })
}

/// The keyword of a `# HELP` or `# TYPE` line, and what follows it. Other comments have none.
pub(crate) fn keyword(comment: &str) -> Option<(Keyword, &str)> {
    let word = alt((tag("HELP").map(|_| Keyword::Help), tag("TYPE").map(|_| Keyword::Type)));
    let (after, keyword) = delimited((char('#'), space0), word, gap).parse(comment).ok()?;
    Some((keyword, after))
}

/// The family's name and the text in what follows a [`keyword`].
pub(crate) fn metadata(after_keyword: &str) -> Option<(Cow<'_, str>, &str)> {
    let (text, name) = terminated(metric_name, gap).parse(after_keyword).ok()?;
    Some((name, text))
}

fn gap(input: &str) -> Parsed<'_, &str> {
    alt((space1, eof)).parse(input)
}

enum Item<'a> {
    Label(Cow<'a, str>, &'a str),
    /// A metric's name, where it is quoted.
    Name(Cow<'a, str>),
}

fn braces(input: &str) -> Parsed<'_, Vec<Item<'_>>> {
    let sign = |c| (space0, char(c), space0);
    let label = (label_name, preceded(sign('='), quoted)).map(|(name, value)| Item::Label(name, value));
    let item = alt((label, quoted_name(true).map(Item::Name)));
    let close = (opt(sign(',')), space0, char('}'));
    delimited((char('{'), space0), separated_list0(sign(','), item), close).parse(input)
}

fn metric_name(input: &str) -> Parsed<'_, Cow<'_, str>> {
    alt((bare_name(|c| is_word(c) || c == ':'), quoted_name(true))).parse(input)
}

fn label_name(input: &str) -> Parsed<'_, Cow<'_, str>> {
    alt((bare_name(is_word), quoted_name(false))).parse(input)
}

fn bare_name<'a>(fits: impl Fn(char) -> bool) -> impl Parser<&'a str, Output = Cow<'a, str>, Error = ()> {
    verify(ascii_while(fits), |name: &str| name.starts_with(|c: char| !c.is_ascii_digit())).map(Cow::Borrowed)
}

/// In place of nom's, which decodes each character.
fn space0(input: &str) -> Parsed<'_, &str> {
    ascii_while(|c| matches!(c, ' ' | '\t'))(input)
}

/// nom's `take_while` for a test that only ASCII passes, so that no character needs decoding.
fn ascii_while(fits: impl Fn(char) -> bool) -> impl Fn(&str) -> Parsed<'_, &str> {
    move |input| {
        let (taken, rest) = input.split_at(input.bytes().take_while(|&byte| fits(byte.into())).count());
        Ok((rest, taken))
    }
}

fn quoted_name<'a>(keep_colons: bool) -> impl Parser<&'a str, Output = Cow<'a, str>, Error = ()> {
    verify(quoted, |name: &str| !name.is_empty()).map(move |name| Cow::Owned(underscore(name, keep_colons)))
}

/// The text between two quotes, still escaped.
fn quoted(input: &str) -> Parsed<'_, &str> {
    let (inside, _) = char('"').parse(input)?;
    let mut at = 0;
    while let Some(step) = inside.as_bytes().get(at..).and_then(next_quote_or_backslash) {
        at += step;
        if inside.as_bytes()[at] == b'"' {
            return Ok((&inside[at + 1..], &inside[..at]));
        }
        at += 2;
    }
    Err(nom::Err::Error(()))
}

#[inline(always)]
pub(crate) fn next_quote_or_backslash(bytes: &[u8]) -> Option<usize> {
    scan::find(*b"\"\\", bytes)
}
