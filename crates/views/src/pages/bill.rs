//! The bill's page: the report by any label, with the budgets and a link to each statement.

use http::StatusCode;
use labelgraft_figures::{
    Answers, Bill, BudgetUse, Caveat, Charge, Labels, Line, Question, Selection, State, Terms, Unanswered,
};

use crate::page::{Failure, Page, Panel, Tile};
use crate::request::Request;
use crate::table::{Cell, Table, figure, label, text};
use crate::unit::Unit;
use crate::{Sheet, notices};

/// The terms that a request names.
pub(super) fn terms(request: &Request) -> Result<Terms, Failure> {
    let refusal = |status, cause: String| Failure { status, title: "No such bill", cause };
    if !request.has_history {
        return Err(refusal(StatusCode::SERVICE_UNAVAILABLE, notices::why_missing(&Unanswered::NoStore)));
    }
    let grouped_by = |labels: &str| {
        let selection = Selection::new(&Vec::from_iter(labels.split(',')), request.selection.filters());
        let selection = selection.and_then(|it| Sheet::check_labels_of_bill(it.by()).map(|()| it));
        selection.map_err(|error| refusal(StatusCode::BAD_REQUEST, error.to_string()))
    };
    let within = request.option("spread_within").map(grouped_by).transpose()?.map(|it| it.by().to_vec());
    let spread_within = match request.option("spread") {
        Some("on" | "true" | "1") => Some(within.unwrap_or_default()),
        Some("off" | "false" | "0") => None,
        Some(other) => {
            return Err(refusal(
                StatusCode::BAD_REQUEST,
                format!("`spread` is `on` or `off`, not `{other}`."),
            ));
        }
        None => within,
    };
    if spread_within.is_some() && !request.viewer.sees_all() {
        let cause = "Overhead comes from everyone's costs, so only an admin can see it.";
        return Err(refusal(StatusCode::FORBIDDEN, cause.to_owned()));
    }
    Ok(Terms {
        selection: grouped_by(request.option("by").unwrap_or("team"))?,
        period: request.period,
        every: None,
        spread_within,
        card: request.card.clone(),
        budgets: request.card.budgets.clone(),
        wants_statements: false,
    })
}

pub(super) fn question(request: &Request) -> Question {
    Question { bill: terms(request).ok(), ..request.question(&[]) }
}

/// The bill, or why there is none. A period with no history has none.
pub(super) fn answer<'a>(request: &Request, answers: &'a Answers) -> Result<&'a Bill, Failure> {
    if let Some(failure) = notices::why_no_hours(request, answers) {
        return Err(failure);
    }
    let failure = |cause| Failure { status: StatusCode::SERVICE_UNAVAILABLE, title: "No such bill", cause };
    notices::or_missing(&answers.past.bill).map_err(failure)
}

pub(super) fn page(request: &Request, answers: &Answers) -> Result<Page, Failure> {
    let bill = answer(request, answers)?;
    let currency = request.card.currency;
    let in_states = |states: &[State]| {
        Charge::sum(
            bill.lines.iter().filter(|line| states.contains(&line.state)).map(|line| &line.charge),
            currency,
        )
    };
    let [held, unheld] = [in_states(&[State::Held]), in_states(&[State::Free, State::Unknown])];

    let summary =
        format!("{}, by {}", request.locale.period(request.period), bill.terms.selection.by().join(" and "));
    let mut page = Page::new("Bill", summary);
    page.notices = notices::of_hours(request, answers);
    page.notices.extend(warnings(request, bill));
    let is_partial = |line: &Line| line.charge.cost.is_some() && !is_whole(&line.labels, request);
    if bill.lines.iter().any(|line| line.state == State::Held && is_partial(line)) {
        page.notices
            .push("A row that is not of you or your team has only your own and your teams' part.".to_owned());
    }
    page.tiles =
        vec![
            Tile::new("billed", "Billed", Unit::Cost, held.due(currency)).remark("to the holders"),
            Tile::new("idle_cost", "Idle", Unit::Cost, held.idle_cost)
                .remark("billed, and not used")
                .warn("idle"),
            Tile::new("unheld_cost", "Not held", Unit::Cost, unheld.cost)
                .remark(if held.overhead.is_some() { "spread as overhead" } else { "free or unknown" }),
            Tile::new("cost", "Total", Unit::Cost, bill.total().cost).remark("of all rows"),
            Tile::new("gpu_hours", "GPU-hours", Unit::Number, held.usage.gpu_hours).remark("held"),
            Tile::new("coverage", "Coverage", Unit::Part, Some(bill.coverage.ratio()))
                .remark("of the GPU-hours"),
        ];
    let mut rows = Panel::table("rows", "Rows", Ok(rows(bill, request)))
        .remark("A held row leads to its statement.")
        .wide();
    rows.has_hours = true;
    page.panels.push(rows);
    if !bill.budgets.is_empty() {
        let remark = match request.period.as_month(&request.locale.zone) {
            Some(_) => "Whatever the filters. The month's end is projected at the pace so far.",
            None => "Whatever the filters. The projection is a month at this period's pace.",
        };
        let panel = Panel::table("budgets", "Budgets", Ok(budgets(bill, request))).remark(remark);
        page.panels.push(panel.covering(Some(bill.coverage.ratio()), request).wide());
    }
    Ok(page)
}

/// Whether the viewer sees all of a group's hours.
pub(super) fn is_whole(group: &Labels, request: &Request) -> bool {
    request.viewer.owns(group) || request.viewer.owns(&request.selection.exact())
}

/// What only a bill says: of its price file, its overhead and its labels.
fn warnings(request: &Request, bill: &Bill) -> Vec<String> {
    let is_its_own = |caveat: &&Caveat| {
        matches!(caveat, Caveat::OfPriceFile(_) | Caveat::NoOverhead | Caveat::AbsentLabel(_))
    };
    let mut warnings =
        Vec::from_iter(bill.caveats.iter().filter(is_its_own).map(|caveat| format!("{caveat}.")));
    if let Some(coverage) = bill.coverage_of_overhead.as_ref().filter(|it| it.ratio() < bill.coverage.ratio())
    {
        let range = "the fleet that the overhead comes from";
        warnings.extend(notices::of_coverage(coverage, request.period, range, &request.locale.zone));
    }
    warnings
}

/// It has the columns of `report`.
fn rows(bill: &Bill, request: &Request) -> Table {
    let by = bill.terms.selection.by();
    let mut columns = Vec::from_iter(by.iter().map(|name| label(name)));
    columns.extend([
        text("state", "State"),
        figure("gpu_hours", "GPU-hours", Unit::Hours),
        figure("busy_gpu_hours", "Busy hours", Unit::Hours),
        figure("idle_gpu_hours", "Idle hours", Unit::Hours),
        figure("kwh", "kWh", Unit::Number),
        figure("cost", "Cost", Unit::Cost),
        figure("coverage", "", Unit::Part),
        figure("idle_cost", "Idle cost", Unit::Cost),
        figure("overhead", "Overhead", Unit::Cost),
    ]);
    let row = |place: usize| {
        let Line { labels, state, charge, coverage, .. } = &bill.lines[place];
        let link = (*state == State::Held).then(|| request.statement_link(by, labels));
        let name = |label: &String| Cell::from(labels.get(label)).leading_to(link.clone(), "(none)");
        let mut row = Vec::from_iter(by.iter().map(name));
        row.push(Cell::badge(state.name(), if *state == State::Unseen { "fault" } else { state.name() }));
        let usage = charge.usage;
        row.extend([usage.gpu_hours, usage.busy_gpu_hours, usage.idle_gpu_hours, usage.kwh].map(Cell::from));
        row.extend([charge.cost, Some(*coverage), charge.idle_cost, charge.overhead].map(Cell::from));
        row
    };
    let mut table =
        Table::new(&columns, "No row passes the filters.").with_rows(bill.lines.len(), row, "rows", request);
    table.add_constant("currency", request.card.currency.code());
    table.add_period(request.period, &request.locale);
    table
}

fn budgets(bill: &Bill, request: &Request) -> Table {
    let columns = [
        text("budget", "For"),
        text("unit", "In"),
        figure("per_month", "A month", Unit::Cost),
        figure("spent", "Spent", Unit::Cost),
        figure("part_spent", "Of the budget", Unit::Ratio),
        figure("projected", "Projected", Unit::Cost),
        text("outlook", "Outlook"),
    ];
    let mut table = Table::new(&columns, "");
    for used @ BudgetUse { budget, spent, projected, .. } in &bill.budgets {
        let unit = if budget.is_in_hours { "GPU-hours" } else { request.card.currency.code() };
        let mut row = vec![budget.name().as_str().into(), unit.into()];
        row.extend([Some(budget.per_month), *spent, used.part_spent(), *projected].map(Cell::from));
        let (words, colour) = crate::statement::outlook(used);
        row.push(Cell::badge(words, colour));
        table.push(row);
    }
    table
}
