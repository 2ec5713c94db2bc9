//! Reads the files that people write.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

/// A fault in a file, with the file's path and, where it is known, the line.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub(crate) struct FileError {
    place: String,
    cause: String,
}

impl FileError {
    pub(crate) fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self::at_line(path, None, cause)
    }

    pub(crate) fn at_line(path: &Path, line: Option<usize>, cause: impl fmt::Display) -> Self {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        Self { place: format!("{}{line}", path.display()), cause: cause.to_string() }
    }

    pub(crate) fn unreadable(path: &Path, error: &std::io::Error) -> Self {
        Self::new(path, format!("cannot read it: {error}"))
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = std::fs::read(path).map_err(|error| FileError::unreadable(path, &error))?;
    decode(path, bytes)
}

/// The text of a file in UTF-8, or in the encoding that its byte order mark names. Its lines end with LF.
pub(crate) fn decode(path: &Path, bytes: Vec<u8>) -> Result<String, FileError> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let mut text = match text {
        // An objects file can be large, so one that needs no change is not copied.
        Cow::Borrowed(whole) if whole.len() == bytes.len() => {
            String::from_utf8(bytes).expect("it was just decoded")
        }
        changed => changed.trim_start_matches('\u{feff}').to_owned(),
    };
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if is_malformed {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        let cause = format!("it is not {}; save it as UTF-8", encoding.name());
        return Err(FileError::at_line(path, line.map(|index| index + 1), cause));
    }
    Ok(text)
}
