//! The page of teams and persons: what each holds now, and what that came to over the range.

use std::collections::BTreeSet;

use labelgraft_figures::definitions::OWNER;
use labelgraft_figures::{Answers, Group, Question};

use crate::notices;
use crate::page::{Page, Panel, Tile};
use crate::request::Request;
use crate::table::{Table, figure, text};
use crate::unit::Unit;
use crate::workloads::owner_cell;

pub(super) fn question(request: &Request) -> Question {
    request.question(OWNER)
}

pub(super) fn page(request: &Request, answers: &Answers) -> Page {
    let history = notices::or_missing(&answers.past.history);
    let coverage = history.as_ref().ok().map(|history| history.coverage.ratio());
    let fleet = answers.now(&request.selection);
    let hours = answers.hours();
    let [now, past] = [&fleet, &hours].map(|group| group.own().held());
    let held_gpus = if fleet.is_empty() { None } else { fleet.own().owners_gpus() };

    let title = match request.selection.exact().get("team") {
        "" => "People".to_owned(),
        team => format!("Team {team}"),
    };
    let mut page = Page::new(title, "GPUs that a known pod holds. No other GPU is in anyone's figures");
    page.notices = notices::of_hours(request, answers);
    page.notices.extend(notices::of_unknown(&[&fleet.own(), &hours.own()]));
    let in_range =
        if history.is_ok() { format!("in {}", request.range_in_words()) } else { "needs history".into() };
    // As on a bill, the total is the sum of the teams' rounded costs.
    let of_teams = past.by(&["team"]).into_values().filter_map(|team| cost(&team, request)).sum();
    let total = past.total().cost().map(|_| request.card.currency.round(of_teams));
    page.tiles = vec![
        Tile::new("gpus", "GPUs held", Unit::Number, held_gpus).remark("now"),
        Tile::new("idle_gpus", "Idle GPUs", Unit::Number, now.total().idle_gpus()).remark("now").warn("idle"),
        Tile::new("gpu_hours", "GPU-hours", Unit::Number, past.total().gpus()).remark(&in_range),
        Tile::new("idle_gpu_hours", "Idle GPU-hours", Unit::Number, past.total().idle_gpus())
            .remark(&in_range)
            .warn("idle"),
        Tile::new("kwh", "Energy, kWh", Unit::Number, past.total().kwh()).remark(&in_range),
        Tile::new("cost", "Cost", Unit::Cost, total).remark(&in_range),
    ];
    let remark = match &history {
        Ok(_) => format!("Hours, energy and cost are {in_range}."),
        Err(missing) => format!("Hours, energy and cost are missing. {missing}"),
    };
    page.panels = vec![
        Panel::table("teams", "Teams", Ok(table(&["team"], &now, &past, request)))
            .covering(coverage, request)
            .priced(request)
            .remark(&remark)
            .wide(),
        Panel::table("persons", "Persons", Ok(table(&["user", "team"], &now, &past, request)))
            .covering(coverage, request)
            .priced(request)
            .remark(remark)
            .wide(),
    ];
    page
}

fn cost(hours: &Group<'_>, request: &Request) -> Option<f64> {
    hours.total().cost().map(|cost| request.card.currency.round(cost))
}

/// A team leads to its persons, and a person to their jobs.
fn table(by: &[&'static str], now: &Group<'_>, past: &Group<'_>, request: &Request) -> Table {
    let mut columns: Vec<_> =
        by.iter().map(|&it| text(it, if it == "team" { "Team" } else { "Person" })).collect();
    columns.extend([
        figure("gpus", "GPUs now", Unit::Number),
        figure("idle_gpus", "Idle now", Unit::Number),
        figure("utilisation", "Utilisation now", Unit::Ratio),
        figure("gpu_hours", "GPU-hours", Unit::Number),
        figure("idle_gpu_hours", "Idle hours", Unit::Number),
        figure("mean_utilisation", "Mean utilisation", Unit::Ratio),
        figure("kwh", "kWh", Unit::Number),
        figure("cost", "Cost", Unit::Cost),
    ]);
    let mut table = Table::new(&columns, "No one who passes the filters holds a GPU.");
    let [now, past] = [now, past].map(|group| group.by(by));
    for owner in now.keys().chain(past.keys()).collect::<BTreeSet<_>>() {
        let [now, past] = [&now, &past].map(|groups| groups.get(owner).cloned().unwrap_or_default());
        let name = |label: &&str| owner_cell(owner, label, request);
        let mut row: Vec<_> = by.iter().map(name).collect();
        row.extend([
            now.total().gpus().into(),
            now.total().idle_gpus().into(),
            now.total().utilisation().into(),
            past.total().gpus().into(),
            past.total().idle_gpus().into(),
            past.total().utilisation().into(),
            past.total().kwh().into(),
            cost(&past, request).into(),
        ]);
        table.push(row);
    }
    table.sort_by("gpus");
    table.sort_by("gpu_hours");
    table
}
