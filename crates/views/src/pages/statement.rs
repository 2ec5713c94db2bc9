//! The statement of one row of a bill, as `labelgraft statement` writes it.

use http::StatusCode;
use labelgraft_figures::{Answers, Every, Question, Terms};

use super::bill;
use crate::notices;
use crate::page::{Failure, Page, Panel, Tile};
use crate::request::Request;
use crate::statement::Paper;
use crate::unit::Unit;

pub(super) fn question(request: &Request) -> Question {
    let terms = bill::terms(request).ok();
    Question {
        bill: terms.map(|terms| Terms { every: Some(Every::Day), wants_statements: true, ..terms }),
        before: Some(request.period.before(&request.locale.zone, request.now)),
        ..request.question(&[])
    }
}

pub(super) fn page(request: &Request, answers: &Answers) -> Result<Page, Failure> {
    let bill = bill::answer(request, answers)?;
    let failure =
        |status, cause: &str| Failure { status, title: "Whose statement?", cause: cause.to_owned() };
    let mut statements = bill.statements(answers.past.bill_before.as_ref().ok());
    let statement = match (statements.next(), statements.next()) {
        (Some(only), None) => only,
        (None, _) => {
            return Err(failure(
                StatusCode::NOT_FOUND,
                "No one who passes the filters held a GPU in this period.",
            ));
        }
        _ => {
            return Err(failure(
                StatusCode::BAD_REQUEST,
                "Name one row of the bill, as in statement?by=team&team=vision.",
            ));
        }
    };
    let mut paper = Paper::new(&statement);
    paper.is_partial = !bill::is_whole(statement.labels, request);
    paper.csv_link = Some(request.api("/lines.csv"));
    paper.why_no_comparison = answers.past.bill_before.as_ref().err().map(notices::why_missing);

    let currency = request.card.currency;
    let mut page = Page::new("", "");
    page.notices = paper.warnings();
    page.tiles = vec![
        Tile::new("due", "", Unit::Cost, statement.charge.due(currency)),
        Tile::new("cost", "", Unit::Cost, statement.charge.cost),
        Tile::new("overhead", "", Unit::Cost, statement.charge.overhead),
        Tile::new("idle_cost", "", Unit::Cost, statement.charge.idle_cost),
        Tile::new("gpu_hours", "", Unit::Hours, statement.charge.usage.gpu_hours),
        Tile::new("due_before", "", Unit::Cost, paper.due_before()),
    ];
    page.panels.push(Panel::table("lines", "", Ok(paper.lines())));
    page.file_name = Some(paper.file_name());
    page.document = Some(paper.to_html());
    Ok(page)
}
