//! The pages, and what a path names.

const API: &str = "/api/v1/";

/// The page that leads to the viewer's own jobs.
const ME: &str = "me";

/// One of the pages. As a text it is its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum View {
    Cluster,
    Attention,
    Nodes,
    Jobs,
    Job,
    People,
    Trends,
    Bill,
    Statement,
}

impl View {
    /// The parameters that it takes beside filters, times and an order.
    pub(super) fn options(self) -> &'static [&'static str] {
        match self {
            Self::Bill | Self::Statement => &["by", "spread", "spread_within"],
            Self::Nodes => &["fit", "resource"],
            Self::Job => &["life"],
            Self::Trends => &["every"],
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

/// What a path names.
pub(crate) struct Route<'a> {
    pub view: View,
    pub panel: Option<&'a str>,
    pub format: Format,
    /// Whether it is the page that leads to the viewer's own jobs.
    pub is_me: bool,
}

impl<'a> Route<'a> {
    /// A slash at its end makes no difference.
    pub(crate) fn of(path: &'a str) -> Option<Self> {
        let path = path.strip_suffix('/').unwrap_or(path);
        let (name, panel, format) = match path.strip_prefix(API).map(|rest| (rest, rest.split_once('/'))) {
            None => (path.strip_prefix('/')?, None, Format::Html),
            Some((name, None)) => (name, None, Format::Json),
            Some((_, Some((name, panel)))) => match panel.strip_suffix(".csv") {
                Some(panel) => (name, Some(panel), Format::Csv),
                None => (name, Some(panel), Format::Json),
            },
        };
        let is_me = name == ME && panel.is_none();
        Some(Self { view: if is_me { View::Jobs } else { name.parse().ok()? }, panel, format, is_me })
    }
}

/// Whether a path is that of a page, or under `/api/v1/`.
pub fn is_page(path: &str) -> bool {
    is_api(path) || Route::of(path).is_some()
}

/// Whether a path is under `/api/v1/`, where every error is JSON.
pub fn is_api(path: &str) -> bool {
    path.starts_with(API)
}
