//! No-break spaces, which come with text that is pasted from a web page. They look like spaces, and to
//! YAML they are letters.

use super::Node;
use super::read::SyntaxError;

const NO_BREAK: char = '\u{a0}';

/// Refuses one in whose place a space would give the text another meaning.
pub(super) fn check(text: &str) -> Result<(), SyntaxError> {
    if !text.contains(NO_BREAK) {
        return Ok(());
    }
    let as_written = Node::parse(text);
    // Whether the first `count` of them make a difference.
    let matter = |count| match (&as_written, Node::parse(&text.replacen(NO_BREAK, " ", count))) {
        (Ok(written), Ok(mended)) => !look_alike(written, &mended),
        (Err(written), Err(mended)) => written.line != mended.line,
        _ => true,
    };
    let lines = text.lines().zip(1..).flat_map(|(line, number)| line.matches(NO_BREAK).map(move |_| number));
    let spaces: Vec<(usize, usize)> = lines.zip(1..).collect();
    match spaces.get(spaces.partition_point(|&(_, count)| !matter(count))) {
        None => Ok(()),
        Some(&(line, _)) => Err(SyntaxError {
            line: Some(line),
            cause: "a no-break space (U+00A0) is no space to YAML; type a plain one".to_owned(),
        }),
    }
}

fn look_alike(a: &Node, b: &Node) -> bool {
    let same = |a: &str, b: &str| a.replace(NO_BREAK, " ") == b.replace(NO_BREAK, " ");
    match (a, b) {
        (Node::Null, Node::Null) => true,
        (Node::Text(a), Node::Text(b)) => same(a, b),
        (Node::List(a), Node::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| look_alike(a, b))
        }
        (Node::Map(a), Node::Map(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a.0, b.0) && look_alike(a.1, b.1))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_that_stands_for_a_space_is_refused() {
        for (text, line) in [
            ("a:\n~~b:\n~~~~c: d", Some(2)),
            ("a:\n  b:~c\n  d: e", Some(2)),
            ("a: 'x~y'\nb: [c,~d]\ne: f~g", Some(2)),
            ("a: b\r\nc:\r\n  -~d\r\n", Some(3)),
            ("a: b~# c", Some(1)),
            ("a: b~", Some(1)),
            ("# 5~s\na: x~y\nb~c: '~d~'", None),
            ("# 5~s\na: 'x~y'\nb: c: d\ne:~f", None),
        ] {
            let refused = check(&text.replace('~', "\u{a0}")).err();
            assert_eq!(refused.and_then(|error| error.line), line, "{text}");
        }
    }
}
