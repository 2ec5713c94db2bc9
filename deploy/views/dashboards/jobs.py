"""Workloads, jobs and Volcano's queues."""

from dataclasses import replace

from grafana_foundation_sdk.models.dashboard import Dashboard

from . import work
from .page import CLUSTER, NODE, TEAM, Scope, Variable, dashboard, link
from .panels import RATIO, WATTS, Figure, graph, stat, table
from .promql import WORKLOAD_KEY, WORKLOAD_LABELS, count_or_zero, total

QUEUE = Variable("queue", "Queue", "queue", "workload:labelgraft_gpus:held")
NAMESPACE = Variable("namespace", "Namespace", "namespace", "workload:labelgraft_gpus:held")
WORKLOAD = Variable("workload", "Workload", "workload", "workload:labelgraft_gpus:held")

workloads = Scope(CLUSTER, TEAM, QUEUE, NAMESPACE, WORKLOAD)
on_nodes = Scope(*workloads.variables, NODE)
queues = Scope(CLUSTER, QUEUE)

UTILISATION = "workload:labelgraft_utilisation:ratio10m"
POWER = "workload:labelgraft_power_watts:avg10m"
PER_CARD = on_nodes("workload_card:labelgraft_utilisation:ratio10m")


def jobs() -> list[Figure]:
    running = f"group by ({WORKLOAD_KEY}) ({workloads('workload:labelgraft_job:running')})"
    starts = f"min_over_time({workloads('workload:labelgraft_job:start_time_seconds')}[7d])"
    started = f"min by ({WORKLOAD_KEY}) ({starts}) > time() - 7 * 86400"
    verdicts = (
        f"min by ({WORKLOAD_KEY}) (last_over_time({workloads('workload:labelgraft_job:succeeded')}[7d]))"
    )
    scheduler = Scope(CLUSTER)("node:labelgraft_ready:bool")
    waiting = workloads("workload:labelgraft_devices:pending", 'node=""')
    return [
        Figure("Jobs running", count_or_zero(running, scheduler), about="Jobs with a running GPU pod."),
        Figure(
            "Jobs started in 7 days",
            count_or_zero(started, scheduler),
            about="GPU jobs whose first pod started in the last 7 days.",
        ),
        Figure(
            "Success rate in 7 days",
            f"avg({verdicts} and {started} unless {running})",
            RATIO,
            "Of those jobs, the ones that succeeded over the ones that succeeded or failed.",
        ),
        Figure(
            "Devices waited for",
            f"{total(waiting)} or 0 * count({scheduler})",
            about="GPU devices that pods request which have no node yet.",
        ),
    ]


def whole(metric: str, by: str) -> str:
    """A figure of whole workloads, for those that hold a GPU on the chosen nodes."""
    return total(f"{workloads(metric)} and on ({WORKLOAD_KEY}) {on_nodes('row:labelgraft_gpus:share')}", by)


def on_chosen_nodes(figure: Figure) -> Figure:
    """Narrows a figure that is grouped by workload, as `whole` does."""
    return replace(
        figure, expr=f"{figure.expr} and on ({WORKLOAD_KEY}) {on_nodes('row:labelgraft_gpus:share')}"
    )


def queue_figures(by: str) -> list[Figure]:
    quota = total(queues("queue:labelgraft_devices:quota"), by)
    handed_out = total(queues("queue:labelgraft_devices:allocated"), by)
    return [
        Figure("Handed out", handed_out),
        Figure("Quota", quota),
        Figure("Use of quota", f"{handed_out} / {quota}", RATIO),
        Figure("Deserved", total(queues("queue:labelgraft_devices:deserved"), by)),
        Figure("Requested", total(queues("queue:labelgraft_devices:requested"), by)),
    ]


def build() -> Dashboard:
    by = WORKLOAD_LABELS
    by_card = f"{WORKLOAD_KEY}, user, node, gpu"
    name = "{{namespace}}/{{workload}}"
    handed_out, quota, *_ = queue_figures("cluster, queue")
    return dashboard(
        "jobs",
        "Workloads, jobs and Volcano's queues.",
        [CLUSTER, TEAM, QUEUE, NAMESPACE, WORKLOAD, NODE],
        {
            "Jobs, on all nodes": [stat(figure, span=6) for figure in jobs()],
            "Workloads": [
                table(
                    "Workloads that hold GPUs",
                    "Over the last 10 minutes. The spread is the busiest GPU's utilisation less the least "
                    "busy one's: a wide one points to an idle worker. Peak memory is that of the time range.",
                    by,
                    [
                        Figure("GPUs held", whole("workload:labelgraft_gpus:held", by)),
                        Figure("Utilisation", whole(UTILISATION, by), RATIO),
                        Figure("Spread", whole("workload:labelgraft_utilisation:spread10m", by), RATIO),
                        Figure("Power", whole(POWER, by), WATTS),
                        *map(on_chosen_nodes, work.figures(workloads, by)),
                        on_chosen_nodes(work.peak_memory(workloads, by)),
                    ],
                    [
                        link("This workload", "jobs", namespace="namespace", workload="workload"),
                        link("Team", "teams", team="team"),
                    ],
                ),
                graph(
                    "10-minute utilisation",
                    "Activity over the GPUs held.",
                    [Figure(name, whole(UTILISATION, by), RATIO)],
                ),
                graph(
                    "10-minute power",
                    "The workload's part of its boards' power.",
                    [Figure(name, whole(POWER, by), WATTS)],
                ),
                table(
                    "Each workload's GPUs",
                    "The utilisation of each GPU over the last 10 minutes, while this workload held it.",
                    by_card,
                    [Figure("Utilisation", f"max by ({by_card}) ({PER_CARD})", RATIO)],
                    [link("Node", "nodes", node="node")],
                ),
            ],
            "What the cards really do": [
                work.hung(workloads),
                work.stragglers(on_nodes),
                work.ranks(on_nodes),
                work.mig_advice(workloads),
            ],
            "Volcano queues": [
                table(
                    "Quota and use",
                    "In whole GPUs, from Volcano's scheduler. Requested includes what is handed out.",
                    "cluster, queue",
                    queue_figures("cluster, queue"),
                    [link("This queue", "jobs", queue="queue")],
                    span=12,
                ),
                graph(
                    "Quota and use over time",
                    "In whole GPUs.",
                    [Figure("{{queue}}", handed_out.expr), Figure("{{queue}} quota", quota.expr)],
                ),
            ],
        },
    )
