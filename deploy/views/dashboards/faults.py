"""Which nodes fail, why, and for how long."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from . import coverage
from .page import CLUSTER, NODE, TEAM, Scope, dashboard, link
from .panels import RATIO, Figure, graph, stat, table
from .promql import NAMED_ROWS, NODE_KEY, OWNER, hours, total

nodes = Scope(CLUSTER, NODE)
FAULTY = nodes("node:labelgraft_faulty:bool")
FAULTS = nodes("node:labelgraft_fault:active")
VERDICTS = nodes("node:labelgraft_fault:cleared30m")

FAULTY_NODES = Figure(
    "Faulty nodes",
    total(FAULTY),
    about="GPU nodes that have a fatal XID, a memory fault, an unhealthy or missing GPU, or are not ready.",
)
FAULT_RATE = Figure("Fault rate", f"avg({FAULTY})", RATIO, "Faulty nodes over GPU nodes of known state.")
UNAVAILABLE = Figure(
    "Unavailable node-hours", hours(FAULTY), about="The time that nodes were faulty, in the time range."
)
CLEARED = Figure(
    "Cleared within 30 minutes",
    f"sum(sum_over_time({VERDICTS}[$__range])) / sum(count_over_time({VERDICTS}[$__range]))",
    RATIO,
    "Of the faults in the time range, those after which the node was sound again within 30 minutes. "
    "It stands in for a self-healing rate: it cannot tell whether a person helped.",
)


def build() -> Dashboard:
    to_node = [link("Node", "nodes", node="node")]
    by_reason, by_xid = "cluster, node, reason", "cluster, node, gpu, xid"
    by_workload = "cluster, node, team, namespace, workload"
    named = Scope(CLUSTER, NODE, TEAM)("row:labelgraft_gpus:share", NAMED_ROWS)
    on_faulty_nodes = f"{named} and on ({NODE_KEY}) {FAULTY} == 1"
    xids = nodes("card:labelgraft_fatal_xid:active")
    by_hit = f"cluster, {OWNER}, namespace, workload, node, gpu, reason, xid"
    hits = Scope(CLUSTER, NODE, TEAM)("workload_card:labelgraft_fault_hit:timestamp_seconds")
    last_hit = f"max_over_time({hits}[$__range])"
    return dashboard(
        "faults",
        "Which nodes fail, why, and for how long.",
        [CLUSTER, NODE, TEAM],
        {
            "Summary": [
                *(stat(figure, span=5) for figure in (FAULTY_NODES, FAULT_RATE, UNAVAILABLE, CLEARED)),
                coverage.of_gpus(span=4),
                graph(
                    "Faulty nodes by reason",
                    "A node with several reasons counts once in the total.",
                    [FAULTY_NODES, Figure("{{reason}}", total(FAULTS, "reason"))],
                ),
                graph("Fault rate over time", FAULT_RATE.about, [FAULT_RATE]),
            ],
            "Details": [
                table(
                    "Faults in the time range",
                    "Each node's reasons, with the hours that each lasted.",
                    by_reason,
                    [Figure("Hours", hours(FAULTS, by_reason)), Figure("Now", total(FAULTS, by_reason))],
                    to_node,
                    span=12,
                ),
                table(
                    "Fatal XIDs in the time range",
                    "A fatal XID counts for an hour, or until the card's code is reset.",
                    by_xid,
                    [Figure("Hours", hours(xids, by_xid))],
                    to_node,
                    span=12,
                ),
                table(
                    "Workloads that faults hit",
                    "Who was on a card when it had a fatal XID, a memory fault or ill health, "
                    "in the time range.",
                    by_hit,
                    [Figure("Hours since the last", f"(time() - max by ({by_hit}) ({last_hit})) / 3600")],
                    [link("Job", "jobs", namespace="namespace", workload="workload"), *to_node],
                ),
                table(
                    "Workloads on faulty nodes",
                    "Who is on the cards of a node that is faulty now. The Nodes dashboard adds its unplaced "
                    "containers. The team variable filters only this and the table above.",
                    by_workload,
                    [Figure("GPUs, held or unknown", total(on_faulty_nodes, by_workload))],
                    [link("Job", "jobs", namespace="namespace", workload="workload")],
                ),
            ],
        },
        since="now-7d",
    )
