//! Why a job waits, in plain words: its reason, whether it would fit, and its queue's quota.

use labelgraft_figures::definitions::{is_whole_gpu, speaks_of_gpus};
use labelgraft_figures::facts::{CAPACITY, FITTING, Fact, Facts, LOCAL_QUEUE, QUEUE_HANDED_OUT, QUEUE_QUOTA};
use labelgraft_figures::{Labels, Workload};

use crate::page::Panel;
use crate::request::Request;
use crate::table::{Cell, Table, text};
use crate::unit::{counted, number};

pub(super) const FACTS: &[Fact] = &[FITTING, LOCAL_QUEUE, QUEUE_QUOTA, QUEUE_HANDED_OUT];

pub(super) fn panel(workload: &Workload<'_>, why: &Labels, facts: &Facts, request: &Request) -> Panel {
    let mut table =
        Table::new(&[text("question", "Question"), text("answer", "Answer"), text("see", "See")], "");
    let mut add = |question: &str, answer: String, see: Cell| {
        table.push(vec![question.into(), answer.as_str().into(), see]);
    };
    add("Why does it wait?", reason(why).to_owned(), Cell::default());
    for &(size, pods) in &workload.waiting_pods {
        let is_of_cards =
            is_whole_gpu(size.get("resource")) && size.get("devices_per_pod").parse::<u8>().is_ok();
        let see = if is_of_cards {
            Cell::link("Nodes with room", request.link_to_room(size))
        } else {
            Cell::default()
        };
        add("Would it fit?", fit(size, pods, facts), see);
        if let Some(quota) = quota(size, pods, facts) {
            add("Does its queue have room?", quota, Cell::default());
        }
    }
    let remark =
        "This counts GPUs alone. CPUs, memory, node selectors and priorities can keep a job waiting too.";
    Panel::table("why", "Why it waits", Ok(table)).remark(remark).wide()
}

fn reason(why: &Labels) -> &'static str {
    let message = why.get("message").to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
    match why.get("reason") {
        "Suspended" => "It is suspended, and gets no pods until it is resumed or admitted.",
        "PodsNotCreated" => {
            "Its controller has not made its pods. A ResourceQuota or an admission rule may refuse them."
        }
        "UnsatisfiedAdmissionChecks" => {
            "It has its quota, and waits for an admission check, such as for new nodes."
        }
        "SchedulingGated" => "A scheduling gate holds its pods back, as a queue does until it admits them.",
        _ if says(&["quota", "overused", "capability"]) => "Its queue has no quota left for it.",
        _ if says(&["insufficient"]) && speaks_of_gpus(&message) => {
            "No node has enough free GPUs for one of its pods."
        }
        _ if says(&["insufficient cpu", "insufficient memory"]) => {
            "The nodes lack free CPUs or memory for its pods."
        }
        _ if says(&["affinity", "selector", "taint"]) => {
            "No node with room suits its node selector, affinity or tolerations."
        }
        _ if says(&["gang", "minavailable"]) => {
            "Its pods must all start together, and there is no room for all of them."
        }
        "Unschedulable" | "NotEnoughResources" => "The scheduler has found no node for its pods.",
        "Pending" => "Its queue has not admitted it yet.",
        _ => "That cannot be put in plain words. The reason that was given is below.",
    }
}

fn devices(count: f64, size: &Labels) -> String {
    match size.get("resource") {
        resource if is_whole_gpu(resource) => counted(count, "GPU"),
        resource => format!("{} {resource}", number(count)),
    }
}

fn fit(size: &Labels, pods: f64, facts: &Facts) -> String {
    let each = size.get("devices_per_pod").parse().unwrap_or(0.0);
    let needs = format!("It needs {} of {}.", counted(pods, "pod"), devices(each, size));
    let largest = facts.get(CAPACITY, &size.only(&["cluster", "resource"]));
    match facts.get(FITTING, &size.only(&["cluster", "resource", "devices_per_pod"])) {
        _ if largest.is_some_and(|largest| largest < each) => {
            format!("Never. {needs} The largest node has {}.", devices(largest.unwrap_or(0.0), size))
        }
        Some(room) if room >= pods => {
            format!("Yes. {needs} The free GPUs would take {}.", counted(room, "such pod"))
        }
        Some(0.0) => format!("No. {needs} No node has so many free."),
        Some(room) => format!("No. {needs} The free GPUs would take only {}.", counted(room, "such pod")),
        None => format!("That cannot be told, since no node counts this resource. {needs}"),
    }
}

/// `None` for a job with no queue.
fn quota(size: &Labels, pods: f64, facts: &Facts) -> Option<String> {
    let own = Some(size.get("queue")).filter(|queue| !queue.is_empty())?;
    let of_job = ["cluster", "namespace", "queue"];
    let local = facts.all(LOCAL_QUEUE).find(|(queue, _)| queue.only(&of_job) == size.only(&of_job));
    let (name, source) = local.map_or((own, "volcano"), |(queue, _)| (queue.get("cluster_queue"), "kueue"));
    let queue = [("queue", name), ("source", source)]
        .into_iter()
        .chain(size.only(&["cluster", "resource"]).iter())
        .collect();
    let Some(quota) = facts.get(QUEUE_QUOTA, &queue) else {
        return Some(format!("No quota of the queue {name} is known for this resource."));
    };
    let handed_out = facts.get(QUEUE_HANDED_OUT, &queue).unwrap_or(0.0);
    let needed = pods * size.get("devices_per_pod").parse().unwrap_or(0.0);
    Some(format!(
        "{}. The queue {name} has handed out {} of its quota of {}, and this job needs {}.",
        if handed_out + needed <= quota { "Yes" } else { "No, unless it may borrow" },
        number(handed_out),
        devices(quota, size),
        number(needed)
    ))
}
