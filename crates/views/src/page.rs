//! What a page is made of, and its forms as HTML and JSON.

use askama::{DynTemplate, Template};
use http::StatusCode;
use indexmap::{IndexMap, IndexSet};

use crate::export::rounded;
use crate::pieces::Pieces;
use crate::request::{RANGES, Request, View};
use crate::table::{Cell, Shown, Table};
use crate::unit::{Locale, Unit};

const TABS: [(View, &str); 7] = [
    (View::Cluster, "Cluster"),
    (View::Attention, "Attention"),
    (View::Nodes, "Nodes"),
    (View::Jobs, "Jobs"),
    (View::People, "People"),
    (View::Trends, "Trends"),
    (View::Bill, "Bill"),
];

/// A panel's content, or a sentence on what is missing for it.
pub(crate) type OrMissing<T> = Result<T, String>;

/// Why a request gets no figures.
pub(crate) struct Failure {
    pub status: StatusCode,
    pub title: &'static str,
    pub cause: String,
}

impl Failure {
    pub(crate) fn of_address(cause: String) -> Self {
        Self { status: StatusCode::BAD_REQUEST, title: "This address cannot be read", cause }
    }
}

/// A title, a row of headline figures, and panels.
pub(crate) struct Page {
    title: String,
    summary: String,
    /// Short named facts under the title.
    pub details: Vec<(&'static str, Cell)>,
    /// What the figures leave out.
    pub notices: Vec<String>,
    pub tiles: Vec<Tile>,
    pub panels: Vec<Panel>,
    /// Other ways to see it, such as by another state.
    pub choices: Vec<Choice>,
    /// What its filter's field offers.
    pub offers: Vec<String>,
    /// Its HTML, if that is a document of its own.
    pub document: Option<String>,
    /// What the names of its downloads begin with, if not its route.
    pub file_name: Option<String>,
}

/// A headline figure.
pub(crate) struct Tile {
    key: &'static str,
    name: &'static str,
    unit: Unit,
    value: Option<f64>,
    remark: String,
    /// The class that colours it.
    colour: &'static str,
}

impl Tile {
    pub(crate) fn new(key: &'static str, name: &'static str, unit: Unit, value: Option<f64>) -> Self {
        Self { key, name, unit, value, remark: String::new(), colour: "" }
    }

    pub(crate) fn remark(self, remark: impl Into<String>) -> Self {
        Self { remark: remark.into(), ..self }
    }

    /// Its name, and the currency if it is money.
    fn heading(&self, locale: &Locale) -> String {
        match locale.currency.code() {
            code if self.unit == Unit::Cost && !code.is_empty() => format!("{}, {code}", self.name),
            _ => self.name.to_owned(),
        }
    }

    /// Colours a figure that should be 0, if it is not.
    pub(crate) fn warn(self, colour: &'static str) -> Self {
        if self.value > Some(0.0) { Self { colour, ..self } } else { self }
    }
}

/// One box of a page. Its id is its name under `/api/v1/`.
pub(crate) struct Panel {
    pub id: &'static str,
    title: &'static str,
    remark: String,
    is_wide: bool,
    /// Whether its figures are of hours.
    pub has_hours: bool,
    pub body: OrMissing<Body>,
}

impl Panel {
    pub(crate) fn new(id: &'static str, title: &'static str, body: OrMissing<Body>) -> Self {
        Self { id, title, remark: String::new(), is_wide: false, has_hours: false, body }
    }

    pub(crate) fn table(id: &'static str, title: &'static str, table: OrMissing<Table>) -> Self {
        Self::new(id, title, table.map(|table| Body { table, drawing: None }))
    }

    pub(crate) fn remark(self, remark: impl Into<String>) -> Self {
        Self { remark: remark.into(), ..self }
    }

    /// Marks a table of hours with their coverage and their period.
    pub(crate) fn covering(mut self, coverage: Option<f64>, request: &Request) -> Self {
        if let Ok(Body { table, .. }) = &mut self.body {
            table.add_constant("coverage", coverage.map(rounded));
            table.add_period(request.period, &request.locale);
        }
        Self { has_hours: true, ..self }
    }

    /// Marks a table of costs with their currency.
    pub(crate) fn priced(mut self, request: &Request) -> Self {
        if let Ok(Body { table, .. }) = &mut self.body {
            table.add_constant("currency", request.card.currency.code());
        }
        self
    }

    /// Gives it a row of the page to itself.
    pub(crate) fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }
}

/// What a panel shows: its table, or a drawing of the table's figures.
pub(crate) struct Body {
    pub table: Table,
    drawing: Option<Box<dyn DynTemplate>>,
}

impl Body {
    pub(crate) fn drawn(drawing: impl Template + 'static, table: Table) -> Self {
        Self { table, drawing: Some(Box::new(drawing)) }
    }

    fn to_html(&self, id: &str, request: &Request) -> askama::Result<String> {
        let shown = Shown { table: &self.table, id, request };
        self.drawing.as_deref().unwrap_or(&shown).dyn_render()
    }
}

/// A link that may be the one in force.
pub(crate) struct Choice {
    pub text: String,
    pub link: String,
    pub is_current: bool,
}

#[derive(Template)]
#[template(path = "page.html")]
struct Document<'a> {
    page: &'a Page,
    request: &'a Request,
    tabs: Vec<Choice>,
    ranges: Vec<Choice>,
    /// The value and the text of each choice of a bill's period. The first is the one in force.
    months: Vec<[String; 2]>,
    has_filters: bool,
    drawn: String,
}

impl Page {
    pub(crate) fn new(title: impl Into<String>, summary: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            summary: summary.into(),
            details: Vec::new(),
            notices: Vec::new(),
            tiles: Vec::new(),
            panels: Vec::new(),
            choices: Vec::new(),
            offers: Vec::new(),
            document: None,
            file_name: None,
        }
    }

    /// Gives each table the order and the page that are asked for. Fails if no table has the column to sort by.
    pub(crate) fn arrange(&mut self, request: &Request) -> Result<(), Failure> {
        let mut keys = IndexSet::new();
        let mut sorted_by = None;
        for panel in &mut self.panels {
            let Ok(Body { table, .. }) = &mut panel.body else { continue };
            if let Some(column) = request.order_of(panel.id).column() {
                sorted_by = Some(column.to_owned());
                keys.extend(table.keys().map(str::to_owned));
            }
            *table = std::mem::replace(table, Table::new(&[], "")).arranged(panel.id, request);
        }
        match sorted_by.filter(|column| !keys.contains(column)) {
            Some(column) => Err(Failure {
                status: StatusCode::BAD_REQUEST,
                title: "No such column",
                cause: format!(
                    "There is no column `{column}` to sort by. Try {}.",
                    Vec::from_iter(keys).join(", ")
                ),
            }),
            None => Ok(()),
        }
    }

    pub(crate) fn to_html(&self, request: &Request) -> askama::Result<String> {
        if let Some(document) = &self.document {
            return Ok(document.clone());
        }
        let section = match request.view {
            View::Job => View::Jobs,
            View::Statement => View::Bill,
            view => view,
        };
        let tab = |(view, text): (View, &str)| Choice {
            text: text.to_owned(),
            link: request.tab(view),
            is_current: view == section,
        };
        let range = |range: &str| Choice {
            text: range.to_owned(),
            link: request.with_range(range),
            is_current: request.range() == Some(range) && !request.wants_whole_life(),
        };
        let document = Document {
            page: self,
            request,
            tabs: TABS.map(tab).into(),
            ranges: if request.has_history && ![View::Bill, View::Attention].contains(&section) {
                RANGES.map(range).into()
            } else {
                Vec::new()
            },
            months: if request.has_history && section == View::Bill { request.months() } else { Vec::new() },
            has_filters: request.view != View::Job,
            drawn: request.locale.write(Unit::Time, Some(request.now())),
        };
        document.render()
    }

    pub(crate) fn into_json(self) -> Pieces {
        let figures = self.tiles.iter().map(|tile| (tile.key, tile.value.map(rounded)));
        let details = self.details.iter().map(|(name, cell)| (name.to_lowercase(), &*cell.text));
        let tables = self.panels.into_iter().map(|panel| {
            let field = match panel.body {
                Ok(body) => ("rows", body.table.into_json()),
                Err(missing) => ("missing", Pieces::json(&missing)),
            };
            (panel.id, Pieces::object(vec![field]))
        });
        Pieces::object(vec![
            ("details", Pieces::json(&IndexMap::<_, _>::from_iter(details))),
            ("figures", Pieces::json(&IndexMap::<_, _>::from_iter(figures))),
            ("tables", Pieces::object(tables.collect())),
            ("notices", Pieces::json(&self.notices)),
        ])
    }
}

impl Document<'_> {
    /// The start or end of the period, as a date field takes it.
    fn field_value(&self, minute: &i64) -> String {
        self.request.locale.zone.format(minute * 60, "%Y-%m-%dT%H:%M")
    }

    /// A notice in pieces, of which every second one was between backticks.
    fn pieces<'n>(&self, notice: &'n str) -> Vec<&'n str> {
        let pieces = Vec::from_iter(notice.split('`'));
        if pieces.len() % 2 == 1 { pieces } else { vec![notice] }
    }

    fn csv_link(&self, panel: &Panel) -> String {
        self.request.api(&format!("/{}.csv", panel.id))
    }
}
