//! The links that lead on from a request. Each keeps its filters and its range, but for what it changes.

use labelgraft_figures::definitions::WORKLOAD_KEY;
use labelgraft_figures::{Filter, Labels, STATE, Selection, State};

use super::filters::LITERAL;
use super::times::RANGE_OF_A_SEARCH;
use super::{Parameters, Request, View};

impl Request {
    /// The filters, as a URL has them.
    pub(crate) fn filters(&self) -> Parameters {
        let of_labels =
            self.selection.filters().iter().map(|it| parameter(it.label(), it.text(), it.is_literal()));
        let states =
            self.selection.part.iter().map(ToString::to_string).chain(self.job_states.iter().cloned());
        of_labels.chain(states.map(|state| (STATE.to_owned(), state))).collect()
    }

    /// The same, with the text that is searched for.
    pub(crate) fn filters_and_search(&self) -> Parameters {
        let search = self.search.iter().map(|text| ("where".to_owned(), text.clone()));
        self.filters().into_iter().chain(search).collect()
    }

    /// Where a name that a search found leads. A job may have ended before the range, or have no GPU yet.
    pub(crate) fn link_to_found(&self, label: &str, value: &str) -> String {
        if label != "workload" {
            return self.with_filter(label, label, value);
        }
        let times = if self.times.is_empty() { one("range", RANGE_OF_A_SEARCH) } else { self.times.clone() };
        url(View::Jobs, &[&self.filters_with([(label, value)].into_iter()), &times])
    }

    fn filters_without(&self, labels: &[&str]) -> Parameters {
        let mut filters = self.filters();
        filters.retain(|(name, _)| !labels.contains(&name.strip_suffix(LITERAL).unwrap_or(name)));
        filters
    }

    /// The filters that a page shows, and passes on. Those that name a job are its page's title.
    pub(crate) fn shown_filters(&self) -> Parameters {
        self.filters_without(if self.view == View::Job { WORKLOAD_KEY } else { &[] })
    }

    /// The filters that are passed on, with those on some labels replaced by just their values.
    fn filters_with<'a>(&self, labels: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> Parameters {
        let naming = if self.view == View::Job { WORKLOAD_KEY } else { &[] };
        let replaced = Vec::from_iter(labels.clone().map(|(label, _)| label).chain(naming.iter().copied()));
        let own = labels.map(|(label, value)| parameter(label, value, Filter::is_pattern(value)));
        own.chain(self.filters_without(&replaced)).collect()
    }

    /// A link to a page for just these values of some labels.
    pub(crate) fn link(&self, view: View, labels: &Labels) -> String {
        url(view, &[&self.filters_with(labels.iter()), &self.times])
    }

    /// A link to the nodes that have room for one size of waiting pod.
    pub(crate) fn link_to_room(&self, size: &Labels) -> String {
        let [gpus, resource] =
            [one("fit", size.get("devices_per_pod")), one("resource", size.get("resource"))];
        url(
            View::Nodes,
            &[&self.unfiltered().filters_with(size.only(&["cluster"]).iter()), &self.times, &gpus, &resource],
        )
    }

    /// A link to a job's whole life, with the same filters so that it shows the same part of the job.
    pub(crate) fn job_link(&self, name: &Labels) -> String {
        let life = if self.times.is_empty() { Vec::new() } else { one("life", "whole") };
        let own = name.iter().map(|(label, value)| parameter(label, value, Filter::is_pattern(value)));
        url(
            View::Job,
            &[&own.collect(), &self.filters_without(&[WORKLOAD_KEY, &[STATE]].concat()), &self.times, &life],
        )
    }

    /// The same for a job that may not pass the filters.
    pub(crate) fn unfiltered_job_link(&self, job: &Labels) -> String {
        let name = job.only(WORKLOAD_KEY);
        if self.selection.keeps(job, State::Held) {
            self.job_link(&name)
        } else {
            self.unfiltered().job_link(&name)
        }
    }

    /// For a link to something that the filters would hide.
    pub(crate) fn unfiltered(&self) -> Self {
        Self { selection: Selection::default(), job_states: Vec::new(), ..self.clone() }
    }

    /// A link to the statement of one row of this bill. A label that the row lacks is asked for as empty.
    pub(crate) fn statement_link(&self, by: &[String], row: &Labels) -> String {
        let own = by.iter().map(|label| (label.as_str(), row.get(label)));
        url(View::Statement, &[&self.filters_with(own), &self.times, &self.options])
    }

    /// A link to another page.
    pub(crate) fn tab(&self, view: View) -> String {
        url(view, &[&self.shown_filters(), &self.times])
    }

    /// The options that stay when the range changes.
    pub(crate) fn options_for_any_range(&self) -> Parameters {
        self.options.iter().filter(|(name, _)| name != "life").cloned().collect()
    }

    pub(crate) fn with_range(&self, range: &str) -> String {
        url(self.view, &[&self.filters_and_search(), &one("range", range), &self.options_for_any_range()])
    }

    /// This page with another value of one option.
    pub(crate) fn with_option(&self, name: &str, value: &str) -> String {
        let others = Vec::from_iter(self.options.iter().filter(|(other, _)| other != name).cloned());
        url(self.view, &[&self.filters(), &self.times, &others, &one(name, value)])
    }

    /// This page with another filter in the place of all those on one label.
    pub(crate) fn with_filter(&self, replaced: &str, label: &str, value: &str) -> String {
        let new = vec![parameter(label, value, Filter::is_pattern(value))];
        url(self.view, &[&self.filters_without(&[replaced, label]), &new, &self.times, &self.options])
    }

    pub(crate) fn without_filters_on(&self, label: &str) -> String {
        url(self.view, &[&self.filters_without(&[label]), &self.times, &self.options])
    }

    pub(crate) fn without_filter(&self, name: &str, value: &str) -> String {
        let mut others = self.filters();
        others.retain(|other| other.0 != name || other.1 != value);
        url(self.view, &[&others, &self.times, &self.options])
    }

    /// This page with one of its tables in another order, or at another page.
    pub(crate) fn arranged(&self, table: &str, sort: Option<&str>, page: usize) -> String {
        let mut order = one("table", table);
        order.extend(sort.map(|sort| ("sort".to_owned(), sort.to_owned())));
        order.extend((page > 1).then(|| ("page".to_owned(), page.to_string())));
        url(self.view, &[&self.filters_and_search(), &self.times, &self.options, &order]) + "#" + table
    }

    /// A link to this page's figures. `rest` is what follows the page's name in the path.
    pub(crate) fn api(&self, rest: &str) -> String {
        url(format!("api/v1/{}{rest}", self.view), &[&self.filters_and_search(), &self.times, &self.options])
    }
}

fn one(name: &str, value: &str) -> Parameters {
    vec![(name.to_owned(), value.to_owned())]
}

fn parameter(label: &str, text: &str, is_literal: bool) -> (String, String) {
    (format!("{label}{}", if is_literal { LITERAL } else { "" }), text.to_owned())
}

/// Links are relative, so that the pages work under any prefix.
fn url(path: impl std::fmt::Display, parameters: &[&Parameters]) -> String {
    let pairs = parameters.iter().copied().flatten();
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    if query.is_empty() { path.to_string() } else { format!("{path}?{query}") }
}
