//! The list of a bill's statements, with the rest of its cost, so that it adds up to the report.

use askama::Template;
use labelgraft_figures::{Bill, Charge, State, Statement};

use super::markdown::code;
use super::{Paper, warnings_of};
use crate::unit::{Locale, Unit};

struct Entry {
    name: String,
    /// Empty for what is billed to no one.
    file_name: String,
    charge: Charge,
}

/// The index of some statements.
#[derive(Template)]
#[template(path = "statements.html")]
pub struct Index<'a> {
    bill: &'a Bill,
    locale: Locale,
    statements: Vec<Entry>,
}

impl<'a> Index<'a> {
    /// Begins with no statement.
    pub fn new(bill: &'a Bill) -> Self {
        Self { bill, locale: Locale::of(&bill.terms.card), statements: Vec::new() }
    }

    /// Adds one of the bill's statements.
    pub fn add(&mut self, statement: &Statement<'_>) {
        let paper = Paper::new(statement);
        self.statements.push(Entry {
            name: paper.name(),
            file_name: paper.file_name(),
            charge: statement.charge,
        });
    }

    /// The hours that no statement has.
    fn rest(&self) -> Vec<Entry> {
        let entry = |(state, name): (State, &str)| {
            let lines = self.bill.lines.iter().filter(|line| line.state == state);
            let charge = Charge::sum(lines.map(|line| &line.charge), self.locale.currency);
            charge.usage.gpu_hours.map(|_| Entry { name: name.to_owned(), file_name: String::new(), charge })
        };
        [(State::Unknown, "Holders not known"), (State::Free, "Free")].into_iter().filter_map(entry).collect()
    }

    fn total(&self) -> Entry {
        Entry { name: "Total".to_owned(), file_name: String::new(), charge: self.bill.total() }
    }

    fn due(&self, entry: &Entry) -> Option<f64> {
        entry.charge.due(self.locale.currency)
    }

    /// A page that links to each statement's HTML and CSV.
    pub fn to_html(&self) -> String {
        self.render().expect("an index is only text and numbers")
    }

    /// A list that names each statement's Markdown file.
    pub fn to_markdown(&self) -> String {
        let mut text = format!("## GPU statements, {}\n\n", self.locale.period(self.bill.terms.period));
        for entry in &self.statements {
            text += &format!(
                "- [{}]({}.md): {}\n",
                code(&entry.name),
                entry.file_name,
                self.locale.sum(self.due(entry))
            );
        }
        for entry in self.rest().iter().chain([&self.total()]) {
            text += &format!("- {}: {}\n", entry.name, self.locale.sum(self.due(entry)));
        }
        text + &format!(
            "\nCoverage: {} of the GPU-hours.\n",
            Unit::Part.write(Some(self.bill.coverage.ratio()))
        )
    }
}
