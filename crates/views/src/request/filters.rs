//! The filters of a URL, and those that people type.

use labelgraft_figures::{Filter, PartOfState, STATE};

use super::{Request, View};

const MAX_FILTERS: usize = 12;

/// A job's link has up to this many more, which name it.
const NAMING_A_JOB: usize = 4;

/// After a label's name, it says that the value is no pattern.
pub(super) const LITERAL: &str = ".is";

/// The states of jobs, which `state` takes beside those of GPUs.
const JOB_STATES: [&str; 6] = ["running", "waiting", "succeeded", "failed", "stopped", "inactive"];

/// The pages' own words for some labels.
pub(crate) const WORDS: [(&str, &str); 3] = [("job", "workload"), ("person", "user"), ("model", "modelName")];

impl Request {
    /// Takes what was typed into a page's field: a filter as `top` takes it, or a text to search for.
    pub(super) fn add_typed(&mut self, typed: &str) -> Result<(), String> {
        let Some((label, pattern)) = typed.split_once('=') else {
            self.search = Some(typed.trim().to_owned()).filter(|text| !text.is_empty());
            return Ok(());
        };
        let pattern = pattern.trim().trim_matches('"');
        let (label, exclusion) = label.strip_suffix('!').map_or((label, ""), |label| (label, "!"));
        if pattern.starts_with('~') {
            return Err("Write a pattern with `*`, such as `pod=train-*`.".to_owned());
        }
        match WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(label.trim())) {
            // No one types a model's whole name.
            Some((_, "modelName")) if !pattern.is_empty() && !Filter::is_pattern(pattern) => {
                self.add_filter("modelName", &format!("{exclusion}*{pattern}*"))
            }
            Some((_, label)) => self.add_filter(label, &format!("{exclusion}{pattern}")),
            None => self.add_filter(label.trim(), &format!("{exclusion}{pattern}")),
        }
    }

    /// Takes one parameter as a filter. The request stays as it was if that fails.
    pub(super) fn add_filter(&mut self, name: &str, value: &str) -> Result<(), String> {
        let allowed = MAX_FILTERS + if self.view == View::Job { NAMING_A_JOB } else { 0 };
        if self.selection.filters().len() + self.job_states.len() >= allowed {
            return Err(format!("A page takes {MAX_FILTERS} filters at most."));
        }
        let filter = match (name, name.strip_suffix(LITERAL)) {
            (STATE, _) if JOB_STATES.contains(&value) => {
                self.job_states.push(value.to_owned());
                return Ok(());
            }
            (STATE, _) if value.parse::<PartOfState>().is_ok() => {
                self.selection.part = value.parse().ok();
                return Ok(());
            }
            (STATE, _) => Filter::new(name, value).map_err(|_| {
                let of_jobs = JOB_STATES.join(", ");
                format!("`{value}` is no state. GPUs are held, idle, unknown, free or unusable, and jobs {of_jobs}.")
            })?,
            // The scraper's own `job` is of no use here, and `job.is` still has it.
            ("job", _) => Filter::new("workload", value).map_err(|error| error.to_string())?,
            (_, Some(label)) => Filter::literal(label, value).map_err(|error| error.to_string())?,
            _ => Filter::new(name, value).map_err(|error| error.to_string())?,
        };
        let part = self.selection.part;
        self.selection = self.selection.filters().iter().cloned().chain([filter]).collect();
        self.selection.part = part;
        Ok(())
    }

    /// Whether any filter is set.
    pub(crate) fn is_filtered(&self) -> bool {
        !self.selection.filters().is_empty() || self.selection.part.is_some() || !self.job_states.is_empty()
    }
}
