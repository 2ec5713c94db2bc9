//! A YAML file, and the messages that point into it.

use std::path::Path;

use super::locate::line_of;
use super::{Character, Node, Place, Problem};
use crate::files::FileError;

/// The text of a file, with the path by which messages name it.
#[derive(Clone, Copy)]
pub(crate) struct Document<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl Document<'_> {
    pub(crate) fn read(self) -> Result<Node, FileError> {
        Node::parse(self.text).map_err(|error| {
            // Without a space after its colon a key is only text, and the parser stumbles on the next line.
            let before = error.line.map(|line| line - 1).filter(|&line| self.line(line).contains(":\u{a0}"));
            let line = before.or(error.line);
            self.error_at(line, &error.cause)
        })
    }

    /// The message for a problem, at the line of its setting.
    pub(crate) fn point_at(self, problem: &Problem) -> FileError {
        self.error_at(line_of(self.text, &problem.place), &problem.to_string())
    }

    /// The file's name and the line of a setting, such as `prices.yaml:4`.
    pub(crate) fn name_of(self, place: &Place) -> String {
        let file = self.path.file_name().unwrap_or_default().display();
        line_of(self.text, place).map_or_else(|| file.to_string(), |line| format!("{file}:{line}"))
    }

    /// An invisible character is a likely cause of any error on its line or next to it.
    fn error_at(self, line: Option<usize>, cause: &str) -> FileError {
        let mut near = line.into_iter().flat_map(|line| [line, line + 1, line - 1]);
        let hint = near.find_map(|line| {
            let character =
                self.line(line).chars().map(Character).find(|character| character.is_invisible())?;
            Some(format!("; line {line} has {character}"))
        });
        FileError::at_line(self.path, line, format!("{cause}{}", hint.unwrap_or_default()))
    }

    /// The line with this number, counted from 1. It is empty where there is none.
    fn line(&self, number: usize) -> &str {
        number.checked_sub(1).and_then(|index| self.text.lines().nth(index)).unwrap_or("")
    }
}
