"""How full the cluster is, and how well it is used."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from .page import CLUSTER, MODEL, NODE, POOL, TEAM, Scope, dashboard, link
from .panels import RATIO, Figure, graph, stat, table
from .promql import NODE_KEY, count_or_zero, ratio, total

nodes = Scope(CLUSTER, POOL, MODEL, NODE)
PRESENT = nodes("node:labelgraft_gpus:present")
ALLOCATED = nodes("node:labelgraft_gpus:allocated")
UNKNOWN = nodes("node:labelgraft_gpus:unknown")
BUSY = nodes("node:labelgraft_gpus:busy")
MEASURED = nodes("node:labelgraft_gpus:measured")
ALLOCATED_MEASURED = nodes("node:labelgraft_allocated_gpus:measured")


def counts(by: str = "") -> list[Figure]:
    free = nodes("node:labelgraft_gpus:free")
    return [
        Figure("Present", total(PRESENT, by), about="Physical cards that an exporter reports."),
        Figure("Allocated", total(ALLOCATED, by), about="GPUs that pods hold. Half a card counts as a half."),
        Figure("Free", total(free, by), about="GPUs that no pod holds."),
        Figure(
            "Unknown",
            total(UNKNOWN, by),
            about="GPUs whose holders or shares cannot be told. They are neither allocated nor free.",
        ),
        Figure("Fleet activity", total(BUSY, by), about="Of all GPUs: two cards at 50% make one."),
    ]


def rates(by: str = "") -> list[Figure]:
    working = nodes("node:labelgraft_allocated_gpus:busy")
    vacant = nodes("node:labelgraft_allocated_gpus:vacant")
    return [
        Figure("Allocation rate", ratio(ALLOCATED, PRESENT, by), RATIO, "Allocated over present GPUs."),
        Figure("Fleet utilisation", ratio(BUSY, MEASURED, by), RATIO, "Activity of all GPUs, held or not."),
        Figure(
            "Allocated utilisation",
            ratio(working, ALLOCATED_MEASURED, by),
            RATIO,
            "Activity of the GPUs that pods hold.",
        ),
        Figure(
            "Vacancy",
            f"{ratio(vacant, ALLOCATED_MEASURED, by)} or {total(ALLOCATED, by)} + {total(UNKNOWN, by)} == 0",
            RATIO,
            "The part of the allocated GPUs that was idle for all of the last 30 minutes.",
        ),
    ]


def scheduler(by: str) -> list[Figure]:
    return [
        Figure("Scheduler: allocatable", total(nodes("node:labelgraft_devices:allocatable"), by)),
        Figure("Scheduler: requested", total(nodes("node:labelgraft_devices:requested"), by)),
    ]


def blind_spots() -> list[Figure]:
    somewhere = Scope(CLUSTER, NODE)
    # A node can have two reasons.
    unaccounted = f"group by ({NODE_KEY}) ({somewhere('node:labelgraft_unaccounted:info')})"
    return [
        Figure(
            "Nodes not accounted for",
            count_or_zero(unaccounted, somewhere("node:labelgraft_ready:bool")),
            about="GPU nodes whose exporter is silent, or that have unplaced containers, or unknown GPUs "
            "that name no pod.",
        ),
        Figure(
            "Cards without a reading",
            total(nodes("node:labelgraft_cards:unmeasured")),
            about="Cards with no activity or no power reading. They are left out, not counted as zero.",
        ),
        Figure(
            "Unknown GPUs that name a pod",
            total(nodes("node:labelgraft_gpus:unbilled")),
            about="A part of the unknown GPUs. Others may share them with that pod, so it is not billed.",
        ),
    ]


def build() -> Dashboard:
    groups = "cluster, node_pool, modelName"
    owners = Scope(CLUSTER, MODEL, NODE, TEAM)
    return dashboard(
        "cluster",
        "How full the cluster is, and how well it is used.",
        [CLUSTER, POOL, MODEL, NODE, TEAM],
        {
            "Now": [*map(stat, counts(), (4, 5, 5, 5, 5)), *(stat(figure, span=6) for figure in rates())],
            "Over time": [
                graph("GPUs", "In physical cards, however they are shared.", counts()),
                graph("Rates", "Ratios of sums, so a large node weighs more than a small one.", rates()),
            ],
            "By pool, model and team": [
                table(
                    "Node pools and GPU models",
                    "The figures above, for each pool and model.",
                    groups,
                    counts(groups) + rates(groups),
                    [link("Nodes", "nodes", pool="node_pool", model="modelName")],
                ),
                table(
                    "The exporter's count and the scheduler's",
                    "The scheduler counts devices: each MIG instance, replica or vGPU is one. "
                    "The two agree only where cards are not shared.",
                    groups,
                    counts(groups)[:2] + scheduler(groups),
                    span=16,
                ),
                table(
                    "Teams",
                    "What each team holds now, in all node pools. The team variable filters only this.",
                    "team",
                    [
                        Figure("GPUs held", total(owners("owner:labelgraft_gpus:held"), "team")),
                        Figure("Idle", total(owners("owner:labelgraft_gpus:idle"), "team")),
                    ],
                    [link("People and cost", "teams", team="team")],
                    span=8,
                ),
            ],
            "What the figures miss": [stat(figure, span=8) for figure in blind_spots()],
        },
    )
