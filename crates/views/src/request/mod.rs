//! What a URL asks for.

mod filters;
mod links;
mod route;
mod times;

use std::sync::Arc;

use jiff::Timestamp;
use labelgraft_figures::{Every, Period, Question, RateCard, Selection, Viewer};

pub(crate) use self::filters::WORDS;
pub use self::route::{Format, is_api, is_page};
pub(crate) use self::route::{Route, View};
pub(crate) use self::times::RANGES;
use crate::table::Order;
use crate::unit::Locale;

/// What a request has beside its URL.
#[derive(Clone, Debug)]
pub struct Visit {
    /// Who asks.
    pub viewer: Viewer,
    /// When they ask.
    pub now: Timestamp,
    /// Whether the source is a store.
    pub has_history: bool,
    /// The rate card in force, with the zone of the pages.
    pub card: Arc<RateCard>,
    /// Why the price file, as it is now, is not in force.
    pub card_refusal: Option<String>,
}

type Parameters = Vec<(String, String)>;

/// A page or one of its panels, with its filters and its range of time.
#[derive(Clone, Debug)]
pub struct Request {
    pub(crate) view: View,
    pub(crate) panel: Option<String>,
    pub(crate) format: Format,
    /// The filters, with no grouping.
    pub(crate) selection: Selection,
    /// The states that a job must be in, if any. Only the list of jobs can follow them.
    pub(crate) job_states: Vec<String>,
    /// A text to look for, in place of the page.
    pub(crate) search: Option<String>,
    pub(crate) period: Period,
    /// `range`, `month`, or `from` and `to`, as they were given.
    pub(crate) times: Parameters,
    /// Those of the page's own options that were given.
    pub(crate) options: Parameters,
    order: Order,
    /// The one table that the order is for, unless it is for all.
    pub(crate) ordered_table: Option<String>,
    pub(crate) card: Arc<RateCard>,
    pub(crate) card_refusal: Option<String>,
    pub(crate) locale: Locale,
    pub(crate) has_history: bool,
    /// Whether its hours turned out to be still being read.
    pub(crate) awaits_history: bool,
    pub(crate) viewer: Viewer,
    pub(crate) now: Timestamp,
}

impl Request {
    /// All of a URL that can be read, and the first mistake in it. A page that names the mistake keeps the rest.
    pub(crate) fn new(route: &Route<'_>, query: &str, visit: Visit) -> (Self, Option<String>) {
        let Visit { viewer, now, has_history, card, card_refusal } = visit;
        let mut request = Self {
            view: route.view,
            panel: route.panel.map(str::to_owned),
            format: route.format,
            selection: Selection::default(),
            job_states: Vec::new(),
            search: None,
            period: Period { start: 0, end: 1 },
            times: Vec::new(),
            options: Vec::new(),
            order: Order::default(),
            ordered_table: None,
            locale: Locale::of(&card),
            card,
            card_refusal,
            has_history,
            awaits_history: false,
            viewer,
            now,
        };
        let mut mistake = None;
        for (name, value) in form_urlencoded::parse(query.as_bytes()).into_owned() {
            mistake = mistake.or(request.add(name, value).err());
        }
        request.period = request.read_period().unwrap_or_else(|cause| {
            mistake.get_or_insert(cause);
            // A range beside the date that was mistyped is still good.
            request.times.retain(|(name, _)| name == "range");
            request.read_period().unwrap_or_else(|_| {
                request.times.clear();
                request.last_days(1)
            })
        });
        (request, mistake)
    }

    fn add(&mut self, name: String, value: String) -> Result<(), String> {
        let is_option = self.view.options().contains(&name.as_str());
        match name.as_str() {
            // A form sends its empty fields too.
            _ if value.trim().is_empty() && (is_option || name == "month") => {}
            "fit" if is_option && !value.parse().is_ok_and(|gpus: usize| gpus > 0) => {
                return Err(format!("`fit` is a pod's number of GPUs, not `{value}`."));
            }
            "every" if is_option && value.parse::<Every>().is_err() => {
                return Err(format!("`every` is `day`, `week` or `month`, not `{value}`."));
            }
            _ if is_option => self.options.push((name, value)),
            "range" | "month" | "from" | "to" => self.times.push((name, value)),
            "sort" => self.order.sort = Some(value),
            "page" => {
                let page = value.parse().ok().filter(|&page| page > 0);
                self.order.page =
                    Some(page.ok_or_else(|| format!("`page` is a number from 1 on, not `{value}`."))?);
            }
            "table" => self.ordered_table = Some(value),
            "where" => self.add_typed(&value)?,
            _ => self.add_filter(&name, &value)?,
        }
        Ok(())
    }

    /// The value of one of the page's own options.
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().rfind(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    /// The order and the page that are asked for of one table.
    pub(crate) fn order_of(&self, table: &str) -> Order {
        let is_meant = self.ordered_table.as_ref().or(self.panel.as_ref()).is_none_or(|only| only == table);
        if is_meant { self.order.clone() } else { Order::default() }
    }

    /// Asks for the present, and for the bill of the period by some labels.
    pub(crate) fn question(&self, by: &[&str]) -> Question {
        Question::new(self.viewer.clone(), self.selection.grouped_by(by), self.period)
    }
}
