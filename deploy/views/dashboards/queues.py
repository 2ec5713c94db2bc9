"""What waits for GPUs, why, and for how long."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from . import coverage
from .page import CLUSTER, Scope, Variable, dashboard, link
from .panels import RATIO, Figure, graph, stat, table
from .promql import WORKLOAD_KEY, WORKLOAD_LABELS, count_or_zero, hours, total

PENDING = "workload:labelgraft_devices:pending"
TEAM = Variable("team", "Team", "team", PENDING)
QUEUE = Variable("queue", "Queue", "queue", PENDING)

cluster = Scope(CLUSTER)
chosen = Scope(CLUSTER, TEAM, QUEUE)

JOB = "cluster, namespace, job_kind, job_name, queue"
WAITED = chosen("workload:labelgraft_wait_seconds:max")
WAITED_FOR = chosen(PENDING, 'node=""')
FREE = cluster("cluster:labelgraft_devices:free")
CREATED = chosen("workload_job:labelgraft_job:created_time_seconds")
SUBMITTED = f"(max by ({JOB}) (max_over_time({CREATED}[7d])) > time() - 7 * 86400)"
BY_GPUS_ALONE = (
    "This counts GPUs alone, not CPUs, memory, taints, selectors or quotas. It promises no start time."
)


def headline() -> list[Figure]:
    return [
        Figure(
            "Workloads waiting",
            count_or_zero(WAITED, FREE),
            about="Workloads with a GPU pod that has no node, or is not yet made.",
        ),
        Figure(
            "Devices waited for",
            f"{total(WAITED_FOR)} or 0 * count({FREE})",
            about="The GPU devices that those pods ask for.",
        ),
        Figure(
            "Devices free",
            total(FREE),
            about="GPU devices that no pod has, on nodes that are ready and not cordoned.",
        ),
        Figure(
            "Jobs submitted in 7 days",
            count_or_zero(SUBMITTED, FREE),
            about="Job objects that want GPUs, whether or not they ever had pods.",
        ),
    ]


def fit_figures(by: str) -> list[Figure]:
    waiting = total(chosen("workload:labelgraft_pods:waiting"), by)
    return [
        Figure("Pods waiting", waiting),
        Figure("Pods that would fit", total(chosen("workload:labelgraft_pods:fitting"), by)),
        Figure("Devices free", f"0 * {waiting} + on (cluster, resource) group_left () {FREE}"),
        Figure("Devices stranded", total(chosen("workload:labelgraft_devices:stranded"), by)),
    ]


def reason_figures(by: str) -> list[Figure]:
    reasons = f"group by ({by}) ({chosen('workload:labelgraft_waiting:info')})"

    def beside_reason(expr: str) -> str:
        return f"{reasons} * on ({WORKLOAD_LABELS}) group_left () {total(expr, WORKLOAD_LABELS)}"

    return [
        Figure("Minutes waited", f"{beside_reason(WAITED)} / 60"),
        Figure("Devices waited for", beside_reason(WAITED_FOR)),
        Figure("GPUs idle in other hands", beside_reason(chosen("workload:labelgraft_gpus:idle_elsewhere"))),
    ]


def wait_figures(by: str) -> list[Figure]:
    longest = f"max_over_time({chosen('workload_job:labelgraft_wait_seconds:max')}[7d])"
    waits = f"max by ({JOB}) ({longest}) and {SUBMITTED}"
    return [
        Figure("Jobs submitted", f"count by ({by}) {SUBMITTED}"),
        Figure("Median wait (minutes)", f"quantile by ({by}) (0.5, {waits}) / 60"),
        Figure("90th percentile (minutes)", f"quantile by ({by}) (0.9, {waits}) / 60"),
        Figure("Longest wait (minutes)", f"max by ({by}) ({waits}) / 60"),
    ]


def build() -> Dashboard:
    by_reason = f"{WORKLOAD_LABELS}, source, reason, message"
    by_size = f"{WORKLOAD_KEY}, resource, devices_per_pod"
    by_queue = "cluster, queue"
    by_resource = "cluster, queue, resource"
    by_quota = "cluster, source, queue, resource"
    quota = total(cluster("queue_resource:labelgraft_devices:quota"), by_quota)
    handed_out = total(cluster("queue_resource:labelgraft_devices:allocated"), by_quota)
    return dashboard(
        "queues",
        "What waits for GPUs, why, and for how long.",
        [CLUSTER, TEAM, QUEUE],
        {
            "Now": [stat(figure, span=6) for figure in headline()],
            "Why they wait": [
                table(
                    "Waiting workloads",
                    "The reason is the queue's or the scheduler's own. Idle GPUs are those that other "
                    "workloads hold and do not use, of any model.",
                    by_reason,
                    reason_figures(by_reason),
                    [link("Team", "teams", team="team")],
                ),
                table(
                    "What the free devices would take",
                    f"Stranded devices are free, but too few on their node for such a pod. {BY_GPUS_ALONE}",
                    by_size,
                    fit_figures(by_size),
                ),
            ],
            "Waiting by queue": [
                table(
                    "Waiting time in 7 days",
                    "From a job's creation to the start of its first GPU pod. Jobs that still wait count "
                    "with their time so far.",
                    by_queue,
                    wait_figures(by_queue),
                    span=12,
                ),
                table(
                    "GPU-hours waited",
                    "Devices waited for, over the time range. A MIG instance or a replica is one device.",
                    by_resource,
                    [Figure("Hours", hours(WAITED_FOR, by_resource))],
                    span=9,
                ),
                coverage.of_scheduler(span=3).height(9),
                graph(
                    "Devices waited for over time",
                    "By queue and resource.",
                    [Figure("{{queue}} {{resource}}", total(WAITED_FOR, by_resource))],
                    span=24,
                ),
            ],
            "Quotas, of all queues": [
                table(
                    "Quota and use",
                    "From Volcano's Queues and Kueue's ClusterQueues. A queue that borrows can pass 100%.",
                    by_quota,
                    [
                        Figure("Handed out", handed_out),
                        Figure("Quota", quota),
                        Figure("Use of quota", f"{handed_out} / ({quota} > 0)", RATIO),
                    ],
                    span=12,
                ),
                graph(
                    "Quota and use over time",
                    "In devices of each resource.",
                    [
                        Figure("{{queue}} {{resource}}", handed_out),
                        Figure("{{queue}} {{resource}} quota", quota),
                    ],
                ),
            ],
        },
    )
