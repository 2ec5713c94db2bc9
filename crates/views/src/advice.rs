//! What a job's owner might do about it.

use labelgraft_figures::definitions::WORKLOAD_KEY;
use labelgraft_figures::facts::{Fact, Facts, HUNG, MIG_ADVICE, NODE_FAULTY, STRAGGLER};
use labelgraft_figures::{Kind, Labels, Workload, ratio};

use crate::page::Panel;
use crate::table::{Cell, Table, text};
use crate::unit::{Unit, counted, number};

pub(crate) const FACTS: &[Fact] = &[NODE_FAULTY, HUNG, STRAGGLER, MIG_ADVICE];

/// A job is told of its idle hours from this part of them on.
const NOTABLE_IDLE_HOURS: f64 = 0.25;

/// A finding in a few words, and the class that colours it.
pub(crate) fn badge(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Idle => ("idle", "idle"),
        Kind::Hung => ("may be hung", "fault"),
        Kind::Straggler => ("straggler", "idle"),
        Kind::Fault => ("hit by a fault", "fault"),
        Kind::SmallerGpu => ("smaller GPU", "held"),
        Kind::NoHolder => ("no holder", "fault"),
    }
}

/// What the owner of a workload can do about its idle GPUs, which it has now or had earlier.
pub(crate) fn for_idle(kind: &str, is_idle_now: bool) -> &'static str {
    let serves = ["Deployment", "ReplicaSet", "Rollout", "DaemonSet"].contains(&kind)
        || ["InferenceService", "KnativeService", "RayService"].contains(&kind);
    let is_interactive = ["Pod", "StatefulSet", "Notebook", "RayCluster", ""].contains(&kind);
    match (serves, is_interactive, is_idle_now) {
        (true, _, true) => "Scale it down until it has requests.",
        (true, _, false) => "Let it scale down between requests, or give it a part of a GPU.",
        (_, true, true) => "Stop it if no one is working in it.",
        (_, true, false) => "Stop it when you leave it, and run long work as a job.",
        (_, _, true) => "See whether its log still advances, and delete it if not.",
        (_, _, false) => "Prepare data before it takes GPUs, and have it exit when its work is done.",
    }
}

pub(crate) fn panel(name: &Labels, workload: &Workload<'_>, facts: &Facts) -> Panel {
    let mut table = Table::new(
        &[text("finding", "Finding"), text("advice", "Advice")],
        "Nothing stands out in the readings that there are.",
    );
    let mut add = |finding, colour, advice: String| {
        table.push(vec![Cell::badge(finding, colour), advice.as_str().into()]);
    };
    // The rules judge whoever runs under this name now, who may not pass the filters.
    let is_its_own = |labels: &Labels| workload.is_running && labels.only(WORKLOAD_KEY) == *name;
    let of_job = |fact| facts.all(fact).filter(|(labels, _)| is_its_own(labels));

    for (_, cards) in of_job(HUNG) {
        let advice = format!(
            "It fully utilises {} and does no work. See whether its log still advances.",
            counted(cards, "GPU")
        );
        add("may be hung", "fault", advice);
    }
    for (card, lag) in of_job(STRAGGLER) {
        let [gpu, node, reading] = ["gpu", "node", "lags_in"].map(|label| card.get(label));
        let lag = Unit::Ratio.write(Some(lag));
        let advice = format!(
            "GPU {gpu} of {node} has {lag} of the median card's {reading} reading. The rest may wait for it."
        );
        add("straggler", "idle", advice);
    }
    if let Some(idle) = workload.now.total().idle_gpus().filter(|&idle| idle > 0.0) {
        let held = workload.now.total().gpus().unwrap_or(idle);
        let part = if idle < held {
            format!("{} of its {}", number(idle), counted(held, "GPU"))
        } else {
            format!("its {}", counted(held, "GPU"))
        };
        let advice = format!("It does nothing with {part}. {}", for_idle(name.get("workload_kind"), true));
        add("idle now", "idle", advice);
    }
    let idle_part = ratio(workload.past.total().idle_gpus(), workload.past.total().gpus());
    if idle_part >= Some(NOTABLE_IDLE_HOURS) {
        let advice = format!(
            "{} of its GPU-hours were idle. {}",
            Unit::Ratio.write(idle_part),
            for_idle(name.get("workload_kind"), false)
        );
        add("idle hours", "idle", advice);
    }
    for (pod, _) in
        of_job(MIG_ADVICE).filter(|(it, _)| !["whole card", "cannot tell"].contains(&it.get("profile")))
    {
        let advice = format!(
            "{} would have fitted a {} MIG instance in the last day.",
            pod.get("pod"),
            pod.get("profile")
        );
        add("smaller GPU", "held", advice);
    }

    let remark = if facts.has_any(&[NODE_FAULTY]) {
        "Hangs, stragglers and MIG sizes are judged while it runs."
    } else {
        "Only idleness is judged. Hangs, stragglers and MIG sizes need the recording rules."
    };
    let is_measured = workload.now.total().busy().or(workload.past.total().busy()).is_some();
    if table.is_empty() && !is_measured {
        let missing = "There is no reading of its activity, so it cannot be judged.".to_owned();
        return Panel::table("advice", "Advice", Err(missing));
    }
    Panel::table("advice", "Advice", Ok(table)).remark(remark)
}
