//! Where the fleet's GPUs, or its GPU-hours, went: each part as a bar.

use askama::Template;
use labelgraft_figures::{Group, State, ratio};

use crate::page::Body;
use crate::table::{Table, figure, text};
use crate::unit::Unit;

struct Part {
    /// Its name in JSON, and the class that gives its colour.
    key: &'static str,
    name: &'static str,
    meaning: &'static str,
    /// Whether it lies within the state above it. The states sum to the fleet.
    is_within: bool,
    value: Option<f64>,
    share: Option<f64>,
}

impl Part {
    fn percent(&self) -> String {
        format!("{:.1}", self.share.unwrap_or(0.0).min(1.0) * 100.0)
    }
}

#[derive(Template)]
#[template(path = "parts.html")]
struct Parts {
    parts: Vec<Part>,
    total: Option<f64>,
}

/// The parts of `group`, with their amounts in the column `key`.
pub(crate) fn body(key: &'static str, group: &Group<'_>, stranded: Option<f64>) -> Body {
    let held = group.held();
    let parts = [
        ("held", "Held", "by a known pod", false, group.gpus_in(State::Held)),
        ("busy", "Busy", "a kernel ran", true, held.total().busy()),
        ("real_work", "Real work", "cores were active", true, held.total().sm_busy()),
        ("idle", "Idle", "held, and not used", true, held.total().idle_gpus()),
        ("unknown", "Unknown", "holder not known", false, group.gpus_in(State::Unknown)),
        ("free", "Free", "no holder", false, group.gpus_in(State::Free)),
        ("stranded", "Stranded", "too few on a node", true, stranded),
        ("unusable", "Unusable", "out of reach now", true, group.unusable_gpus()),
    ];
    // Only the present tells what is unusable.
    let parts = parts.into_iter().filter(|(part, ..)| *part != "unusable" || key == "gpus");
    let parts = Vec::from_iter(parts.map(|(key, name, meaning, is_within, value)| {
        let share = ratio(value, group.total().gpus());
        Part { key, name, meaning, is_within, value, share }
    }));
    let columns = [text("part", ""), figure(key, "", Unit::Number), figure("of_fleet", "", Unit::Ratio)];
    let mut table = Table::new(&columns, "");
    for part in &parts {
        table.push(vec![part.key.into(), part.value.into(), part.share.into()]);
    }
    Body::drawn(Parts { parts, total: group.total().gpus() }, table)
}
