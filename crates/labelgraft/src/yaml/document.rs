//! A YAML file, and the messages that point into it.

use std::path::Path;

use super::locate::line_of;
use super::{Character, Node, Problem};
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
            // The parser often stumbles only on the line after such a character.
            let line = self.invisible_near(error.line).map(|(line, _)| line).or(error.line);
            self.error_at(line, &error.cause)
        })
    }

    /// The message for a problem, at the line of its setting.
    pub(crate) fn point_at(self, problem: &Problem) -> FileError {
        self.error_at(line_of(self.text, &problem.place), &problem.to_string())
    }

    /// A message for each line whose settings have an invisible character.
    pub(crate) fn invisible_characters(self) -> impl Iterator<Item = FileError> {
        self.lines_with_invisible().map(move |(line, character)| {
            FileError::at_line(self.path, Some(line), format!("{character} counts as part of the text here"))
        })
    }

    fn error_at(self, line: Option<usize>, cause: &str) -> FileError {
        let hint =
            self.invisible_near(line).map(|(line, character)| format!("; line {line} has {character}"));
        FileError::at_line(self.path, line, format!("{cause}{}", hint.unwrap_or_default()))
    }

    /// An invisible character is the likely cause of any error on its line or next to it.
    fn invisible_near(self, line: Option<usize>) -> Option<(usize, Character)> {
        let line = line?;
        self.lines_with_invisible().find(|(own, _)| own.abs_diff(line) <= 1)
    }

    fn lines_with_invisible(self) -> impl Iterator<Item = (usize, Character)> {
        (1..).zip(self.text.lines()).filter_map(|(number, line)| {
            let (settings, _comment) = line.split_once(" #").unwrap_or((line, ""));
            let character = settings.chars().map(Character).find(|character| character.is_invisible())?;
            (!line.starts_with('#')).then_some((number, character))
        })
    }
}
