//! The page of what someone should act on, the dearest first.

use labelgraft_figures::definitions::NODE_KEY;
use labelgraft_figures::facts::NODE_FAULTY;
use labelgraft_figures::{Answers, Finding, Kind, Question, Usability};

use crate::page::{Page, Panel, Tile};
use crate::request::{Request, View};
use crate::table::{Cell, Table, figure, text};
use crate::unit::{Unit, counted};
use crate::workloads::owner_cell;
use crate::{advice, faults, notices};

pub(super) fn question(request: &Request) -> Question {
    Question {
        facts: [Finding::FACTS, Usability::FACTS].concat(),
        wants_findings: true,
        wants_faults: true,
        ..request.question(&[])
    }
}

pub(super) fn page(request: &Request, answers: &Answers) -> Page {
    let findings = &answers.findings;
    let are_judged = answers.facts.has_any(&[NODE_FAULTY]);
    let of = |kind| findings.iter().filter(move |finding| finding.kind == kind);
    let count = |kind, is_known: bool| is_known.then(|| of(kind).count() as f64);
    let fleet = answers.now(&request.selection);
    let has_ledger = !answers.present.rows.is_empty();
    let has_holders = !fleet.held().is_empty() || fleet.has_unknown();
    let knows_idle = has_ledger && (!has_holders || fleet.total().idle_gpus().is_some());
    let idle_cost =
        of(Kind::Idle).map(|finding| finding.cost_per_day).sum::<Option<f64>>().filter(|_| knows_idle);
    let by_rules = |remark| if are_judged { remark } else { "needs the rules" };

    let mut page = Page::new("Attention", "What someone should act on, the dearest first");
    page.notices = notices::of_prices(request);
    page.notices.extend(notices::of_unknown(&[&fleet.own()]));
    if let Err(why) = &answers.past.history {
        page.notices.push(format!(
            "Costs and times are missing, and all that is idle now is listed. {}",
            notices::why_missing(why)
        ));
    } else if findings.iter().any(|finding| finding.cost_per_day.is_none() && finding.kind == Kind::Idle) {
        page.notices.push(
            "Some of these GPUs have no price. Give `labelgraft views` a rate card with `--prices`."
                .to_owned(),
        );
    }
    if !are_judged {
        page.notices.push("Hangs, stragglers, faults and smaller GPUs are judged by the recording rules, which do not run here.".to_owned());
    }
    let idle_gpus = of(Kind::Idle).filter_map(|finding| finding.gpus).sum::<f64>() + 0.0;
    page.tiles = vec![
        Tile::new("idle_cost_per_day", "Idle", Unit::Cost, idle_cost)
            .remark(format!("a day, on {}", counted(idle_gpus, "GPU")))
            .warn("idle"),
        Tile::new("hung", "Hung jobs", Unit::Number, count(Kind::Hung, are_judged))
            .remark(by_rules("now"))
            .warn("fault"),
        Tile::new("stragglers", "Stragglers", Unit::Number, count(Kind::Straggler, are_judged))
            .remark(by_rules("now"))
            .warn("idle"),
        Tile::new(
            "faults",
            "Hit by a fault",
            Unit::Number,
            count(Kind::Fault, are_judged && answers.past.faults.is_ok()),
        )
        .remark(by_rules("in up to 7 days"))
        .warn("fault"),
        Tile::new("smaller_gpus", "Too large a GPU", Unit::Number, count(Kind::SmallerGpu, are_judged))
            .remark(by_rules("for a job's last day")),
        Tile::new("no_holder", "Use with no holder", Unit::Number, count(Kind::NoHolder, has_ledger))
            .remark("now")
            .warn("fault"),
    ];
    let columns = [
        text("kind", ""),
        text("finding", "Finding"),
        text("cluster", ""),
        text("namespace", ""),
        text("node", ""),
        text("workload", "Job"),
        text("team", "Team"),
        text("user", "Person"),
        figure("gpus", "GPUs", Unit::Number),
        figure("since", "Since", Unit::Time),
        figure("cost_per_day", "Cost a day", Unit::Cost),
        text("advice", "What to do"),
    ];
    let table = Table::new(&columns, "Nothing needs attention, as far as can be told.");
    let table = table.with_rows(findings.len(), |place| row(&findings[place], request), "findings", request);
    let remark = "A GPU counts as idle after 30 minutes. A straggler's cost is the most that it may waste, and a smaller GPU's what it would save.";
    page.panels.push(Panel::table("findings", "Findings", Ok(table)).priced(request).remark(remark).wide());
    page
}

fn row(finding: &Finding, request: &Request) -> Vec<Cell> {
    let Finding { kind, labels, gpus, since, may_be_older, cost_per_day } = finding;
    let (words, colour) = advice::badge(*kind);
    let place = ["cluster", "namespace", "node"].map(|label| labels.get(label));
    let subject = match kind {
        Kind::NoHolder => Cell::default()
            .leading_to(Some(request.link(View::Nodes, &labels.only(NODE_KEY))), "no job")
            .aside(&place),
        _ => Cell::link(labels.get("workload"), request.unfiltered_job_link(labels)).aside(&place[..2]),
    };
    let age = since.map(|since| Unit::Seconds.write(Some(request.now() - since)));
    let age = age.map(|age| if *may_be_older { format!("{age} or more") } else { age }).unwrap_or_default();
    let mut row = vec![<&str>::from(kind).into(), Cell::badge(words, colour)];
    row.extend(place.map(Cell::from));
    row.extend([
        subject,
        owner_cell(labels, "team", request),
        owner_cell(labels, "user", request),
        (*gpus).into(),
        Cell::from(*since).aside(&[&age]),
        cost_per_day.map(|cost| request.locale.currency.round(cost)).into(),
        what_to_do(finding).as_str().into(),
    ]);
    row
}

fn what_to_do(Finding { kind, labels, gpus, .. }: &Finding) -> String {
    let card = format!("GPU {} of {}", labels.get("gpu"), labels.get("node"));
    match kind {
        Kind::Idle => advice::for_idle(labels.get("workload_kind"), true).to_owned(),
        Kind::Hung => {
            "Its GPUs are fully utilised and do no work. Restart it if its log has stopped.".to_owned()
        }
        Kind::Straggler => format!(
            "{card} lags in its {} reading, and the rest may wait for it. Check its cooling, or move that rank.",
            labels.get("lags_in")
        ),
        Kind::Fault => {
            let remedy = if gpus.is_some() {
                "See that it still advances."
            } else {
                "Run it again from its last checkpoint."
            };
            format!("{card} had a fault: {}. {remedy}", faults::in_words(labels))
        }
        Kind::SmallerGpu => format!(
            "Ask for a {} MIG instance, which would have done for the last day.",
            labels.get("profile")
        ),
        Kind::NoHolder => match labels.get("pod") {
            "" => format!(
                "{card} is at work, and no pod was given it. Look for privileged pods and processes on the node."
            ),
            pod => format!(
                "{card} is at work, and no pod was given it. The pod {pod} can reach it: have it ask for a GPU."
            ),
        },
    }
}
