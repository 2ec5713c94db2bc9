//! What a URL asks for, and the links that lead on from it.

use std::sync::Arc;

use jiff::Timestamp;
use labelgraft_figures::definitions::WORKLOAD_KEY;
use labelgraft_figures::{
    Every, Filter, Labels, Length, Period, Question, RateCard, Selection, Viewer, Window,
};

use crate::unit::Locale;

const API: &str = "/api/v1/";

/// The page that leads to the viewer's own jobs.
const ME: &str = "me";

/// The ranges that a page offers.
pub(crate) const RANGES: [&str; 5] = ["1h", "6h", "24h", "7d", "30d"];
const DEFAULT_RANGE: &str = "24h";
const MAX_DAYS: i64 = 93;
/// A bill offers this month and so many before it.
const MONTHS_OFFERED: usize = 12;
const MAX_FILTERS: usize = 12;
/// After a label's name, it says that the value is no pattern.
const LITERAL: &str = ".is";

/// One of the pages. As a text it is its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum View {
    Cluster,
    Nodes,
    Jobs,
    Job,
    People,
    Bill,
    Statement,
}

impl View {
    /// The parameters that it takes beside filters and times.
    fn options(self) -> &'static [&'static str] {
        match self {
            Self::Bill | Self::Statement => &["by", "spread", "spread_within"],
            _ => &[],
        }
    }
}

/// The form of a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A page.
    Html,
    /// The figures of a page, or the rows of one panel.
    Json,
    /// The rows of one panel.
    Csv,
}

/// Whether a path is that of a page, or under `/api/v1/`.
pub fn is_page(path: &str) -> bool {
    is_api(path) || path.strip_prefix('/').is_some_and(|view| view == ME || view.parse::<View>().is_ok())
}

/// Whether a path is under `/api/v1/`, where every error is JSON.
pub fn is_api(path: &str) -> bool {
    path.starts_with(API)
}

pub(crate) fn is_me(path: &str) -> bool {
    path.strip_prefix(API).or(path.strip_prefix('/')) == Some(ME)
}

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
    pub(crate) period: Period,
    /// `range`, `month`, or `from` and `to`, as they were given.
    pub(crate) times: Parameters,
    /// Those of [`View::options`] that were given.
    pub(crate) options: Parameters,
    pub(crate) card: Arc<RateCard>,
    pub(crate) card_refusal: Option<String>,
    pub(crate) locale: Locale,
    pub(crate) has_history: bool,
    pub(crate) viewer: Viewer,
    pub(crate) now: Timestamp,
}

impl Request {
    /// What a path names, with no filter and over the default range.
    pub(crate) fn of_path(path: &str, visit: Visit) -> Option<Self> {
        let Visit { viewer, now, has_history, card, card_refusal } = visit;
        let (view, panel, format) = match path.strip_prefix(API).map(|rest| (rest, rest.split_once('/'))) {
            None => (path.strip_prefix('/')?, None, Format::Html),
            Some((view, None)) => (view, None, Format::Json),
            Some((_, Some((view, panel)))) => match panel.strip_suffix(".csv") {
                Some(panel) => (view, Some(panel), Format::Csv),
                None => (view, Some(panel), Format::Json),
            },
        };
        Some(Self {
            view: view.parse().ok()?,
            panel: panel.map(str::to_owned),
            format,
            selection: Selection::default(),
            period: Period::last(Length::DAY, now).expect("the clock is past 1970"),
            times: Vec::new(),
            options: Vec::new(),
            locale: Locale::of(&card),
            card,
            card_refusal,
            has_history,
            viewer,
            now,
        })
    }

    /// The same, with the filters and the range of a URL's query.
    pub(crate) fn with_query(&self, query: &str) -> Result<Self, String> {
        let mut request = self.clone();
        let mut filters = Vec::new();
        for (name, value) in form_urlencoded::parse(query.as_bytes()).into_owned() {
            match name.as_str() {
                // A form sends its empty fields too.
                name if value.trim().is_empty()
                    && (name == "month" || self.view.options().contains(&name)) => {}
                option if self.view.options().contains(&option) => request.options.push((name, value)),
                "range" | "month" | "from" | "to" => request.times.push((name, value)),
                // The page's form has one field, for a filter as `top` takes it.
                "where" if value.trim().is_empty() => {}
                "where" => filters.push(value.trim().parse()),
                _ => filters.push(match name.strip_suffix(LITERAL) {
                    Some(label) => Filter::literal(label, &value),
                    None => Filter::new(&name, &value),
                }),
            }
        }
        // The labels that name a job are on top of the filters that its link carries.
        let allowed = if self.view == View::Job { MAX_FILTERS + WORKLOAD_KEY.len() } else { MAX_FILTERS };
        if filters.len() > allowed {
            return Err(format!("A page takes {MAX_FILTERS} filters at most."));
        }
        request.selection =
            filters.into_iter().collect::<Result<_, _>>().map_err(|error| error.to_string())?;
        request.period = request.read_period()?;
        Ok(request)
    }

    fn read_period(&self) -> Result<Period, String> {
        let zone = &self.locale.zone;
        let period = match (self.time("from"), self.time("to"), self.range(), self.month()) {
            (Some(from), Some(to), None, None) => Period::between(from, to, zone),
            (None, None, Some(range), None) => {
                range.parse().and_then(|length| Period::last(length, self.now))
            }
            (None, None, None, Some(month)) => Period::month(month, zone, self.now),
            _ => return Err("Give either `range`, or `month`, or both `from` and `to`.".to_owned()),
        };
        let period = period.map_err(|error| error.to_string())?;
        if period.minutes() > MAX_DAYS * 24 * 60 {
            return Err(format!("A page covers {MAX_DAYS} days at most. For more, use `labelgraft report`."));
        }
        Ok(period)
    }

    fn time(&self, name: &str) -> Option<&str> {
        self.times.iter().rfind(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    /// Asks for the present, and for the bill of the period by some labels.
    pub(crate) fn question(&self, by: &[&str]) -> Question {
        Question::new(self.viewer.clone(), self.selection.grouped_by(by), self.period)
    }

    /// The time at which it was made, in seconds since 1970.
    pub(crate) fn now(&self) -> f64 {
        self.now.as_second() as f64
    }

    /// The time whose ended jobs are shown. A range has no end, so that it has a job that has just ended.
    pub(crate) fn window(&self) -> Window {
        let has_start = self.has_history || !self.times.is_empty();
        let start = if has_start { (self.period.start * 60) as f64 } else { 0.0 };
        let goes_on = self.range().is_some() || self.month() == Some("this");
        let end = if goes_on { f64::INFINITY } else { (self.period.end * 60) as f64 };
        Window { start, end }
    }

    /// The length of the range, unless it is given by its ends or as a month.
    pub(crate) fn range(&self) -> Option<&str> {
        self.time("range").or((self.times.is_empty() && self.month().is_none()).then_some(DEFAULT_RANGE))
    }

    /// A bill is of this month, unless another time is given.
    fn month(&self) -> Option<&str> {
        let is_bill = matches!(self.view, View::Bill | View::Statement);
        self.time("month").or((self.times.is_empty() && is_bill).then_some("this"))
    }

    /// The value and the text of each month that can be chosen, after those of the period in force.
    pub(crate) fn months(&self) -> Vec<[String; 2]> {
        let zone = &self.locale.zone;
        let this = Every::Month.around(self.now.as_second() / 60, zone);
        let earlier = |month: &Period| Some(Every::Month.around(month.start - 1, zone));
        let months = std::iter::successors(earlier(&this), earlier).take(MONTHS_OFFERED);
        let mut choices = vec![["this".to_owned(), "This month so far".to_owned()]];
        choices.extend(months.map(|month| [self.locale.period_in_name(month), self.locale.period(month)]));
        if self.month() != Some("this") {
            let chosen =
                [zone.format(self.period.start * 60, "%Y-%m"), zone.format(self.period.start * 60, "%B %Y")];
            choices.retain(|choice| *choice != chosen);
            choices.insert(0, chosen);
        }
        choices
    }

    /// The range in words that can follow "in".
    pub(crate) fn range_in_words(&self) -> String {
        match (self.range(), self.month()) {
            (Some(range), _) => format!("the last {range}"),
            (_, Some("this")) => "this month so far".to_owned(),
            (_, Some(_)) => self.locale.period(self.period),
            _ => "the chosen period".to_owned(),
        }
    }

    /// The value of one of [`View::options`].
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().rfind(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    /// The filters, as a URL has them.
    pub(crate) fn filters(&self) -> Parameters {
        parameters(&self.selection)
    }

    /// The filters that a page shows. Those that name a job are its page's title.
    pub(crate) fn shown_filters(&self) -> Parameters {
        if self.view == View::Job {
            parameters(&self.selection.without(WORKLOAD_KEY))
        } else {
            self.filters()
        }
    }

    /// A link to a page for just these labels, over the same range.
    pub(crate) fn link(&self, view: View, labels: &Labels) -> String {
        url(view, &[&filters_for(labels), &self.times])
    }

    /// A link to a job's page with the same filters, so that it shows the same part of the job.
    pub(crate) fn job_link(&self, name: &Labels) -> String {
        url(View::Job, &[&filters_for(name), &parameters(&self.selection.without(WORKLOAD_KEY)), &self.times])
    }

    /// A link to the statement of one row of this bill. A label that the row lacks is asked for as empty.
    pub(crate) fn statement_link(&self, by: &[String], row: &Labels) -> String {
        let own = by.iter().map(|label| parameter(label, row.get(label), Filter::is_pattern(row.get(label))));
        let others = self.selection.without(&Vec::from_iter(by.iter().map(String::as_str)));
        url(View::Statement, &[&own.collect(), &parameters(&others), &self.times, &self.options])
    }

    /// A link to another page with the same filters. Those of a job's page name the job, and stay behind.
    pub(crate) fn tab(&self, view: View) -> String {
        let filters = if self.view == View::Job { Vec::new() } else { self.filters() };
        url(view, &[&filters, &self.times])
    }

    pub(crate) fn with_range(&self, range: &str) -> String {
        url(self.view, &[&self.filters(), &vec![("range".to_owned(), range.to_owned())]])
    }

    pub(crate) fn without_filter(&self, name: &str, value: &str) -> String {
        let mut others = self.filters();
        others.retain(|other| other.0 != name || other.1 != value);
        url(self.view, &[&others, &self.times, &self.options])
    }

    /// A link to this page's figures. `rest` is what follows the page's name in the path.
    pub(crate) fn api(&self, rest: &str) -> String {
        url(format!("api/v1/{}{rest}", self.view), &[&self.filters(), &self.times, &self.options])
    }
}

fn parameter(label: &str, text: &str, is_literal: bool) -> (String, String) {
    (format!("{label}{}", if is_literal { LITERAL } else { "" }), text.to_owned())
}

fn parameters(selection: &Selection) -> Parameters {
    selection
        .filters()
        .iter()
        .map(|filter| parameter(filter.label(), filter.text(), filter.is_literal()))
        .collect()
}

/// Filters that just these values pass.
fn filters_for(labels: &Labels) -> Parameters {
    labels.iter().map(|(label, value)| parameter(label, value, Filter::is_pattern(value))).collect()
}

/// Links are relative, so that the pages work under any prefix.
fn url(path: impl std::fmt::Display, parameters: &[&Parameters]) -> String {
    let pairs = parameters.iter().copied().flatten();
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    if query.is_empty() { path.to_string() } else { format!("{path}?{query}") }
}
