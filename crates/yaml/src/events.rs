//! The events of a text, and what can be wrong with it.

use std::io::{BufReader, Read};
use std::panic::{AssertUnwindSafe, PanicHookInfo, catch_unwind};

use libyaml_safer::{Event, Parser};

const MAX_DIRECTIVES: usize = 100;

/// Why a text cannot be read. No message quotes the text.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is not YAML, or not such as JSON can express.
    #[error("{0}")]
    Syntax(String),
    /// It is past one of the [`Bounds`](crate::Bounds), or cannot be measured against them.
    #[error("{cause}")]
    Refused {
        /// The line up to which it was read, counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
}

impl Error {
    pub(crate) fn syntax(event: &Event, cause: &str) -> Self {
        Self::Syntax(format!("{cause} at {}", event.start_mark))
    }
}

/// The caller must stop at the first error.
pub(crate) fn events(text: &str) -> impl Iterator<Item = Result<Event, Error>> {
    // The parser expects each line to be ended, and decodes at once all that it is offered.
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    let mut parser = Parser::new();
    parser.set_input(BufReader::new(text.as_bytes().chain(line_end.as_bytes())));
    let mut line = 1;
    let directives = text.matches("\n%TAG").count();
    std::iter::from_fn(move || {
        // The parser compares each of these with all the others.
        if directives > MAX_DIRECTIVES {
            return Some(Err(Error::Refused {
                line,
                cause: format!("it has more than {MAX_DIRECTIVES} %TAG lines"),
            }));
        }
        let Ok(event) = catch_unwind(AssertUnwindSafe(|| parser.next())) else {
            let cause = "the YAML parser cannot go on; put a value that starts with `!` in quotes".to_owned();
            return Some(Err(Error::Refused { line, cause }));
        };
        let event = event?.inspect(|event| line = event.end_mark.line as usize + 1);
        Some(event.map_err(|error| describe(&error)))
    })
}

/// Whether a panic is one that becomes an [`Error`], so that a panic hook need not report it. The parser
/// panics on a tag that a comma follows, as in `[!a, b]`.
pub fn is_caught(panic: &PanicHookInfo<'_>) -> bool {
    panic.location().is_some_and(|place| place.file().contains("libyaml-safer"))
}

fn describe(error: &libyaml_safer::Error) -> Error {
    let mut message = error.problem().to_owned();
    if let Some(mark) = error.problem_mark() {
        message += &format!(" at {mark}");
    }
    if let (Some(context), Some(mark)) = (error.context(), error.context_mark()) {
        message += &format!(", {context} at {mark}");
    }
    Error::Syntax(message)
}
