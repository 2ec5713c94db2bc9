"""What each team and person holds, wastes and costs."""

from grafana_foundation_sdk.builders import stat as stats
from grafana_foundation_sdk.builders import table as tables
from grafana_foundation_sdk.models.dashboard import Dashboard

from . import coverage, work
from .page import CLUSTER, MODEL, NODE, TEAM, Scope, Variable, dashboard, link
from .panels import KWH, RATIO, Figure, graph, stat, table, warning
from .promql import HELD_ROWS, IDLE_PERCENT, OWNER, hours, kilowatt_hours, ratio, total

USER = Variable("user", "User", "user", "owner:labelgraft_gpus:held")

owners = Scope(CLUSTER, TEAM, USER, MODEL, NODE)
HELD = owners("owner:labelgraft_gpus:held")
IDLE = owners("owner:labelgraft_gpus:idle")


def unpriced(by: str = "") -> Figure:
    about = "GPU-hours that no price fits, or that a price with a label unknown to the rules may be for."
    return Figure("Unpriced GPU-hours", hours(owners("owner:labelgraft_gpus:unpriced"), by), about=about)


def headline(figure: Figure) -> stats.Panel:
    return warning(figure, "transparent", {1e-9: "red"}, 3) if figure == unpriced() else stat(figure, 3)


def bill(by: str = "") -> list[Figure]:
    cost = hours(owners("owner:labelgraft_cost:per_hour"), by)
    return [
        Figure("GPU-hours", hours(HELD, by), about="GPUs held, times the time, in the time range."),
        Figure(
            "Idle GPU-hours",
            hours(IDLE, by),
            about=f"The GPU-hours in which activity was under {IDLE_PERCENT}% of the share held.",
        ),
        Figure(
            "Energy",
            kilowatt_hours(owners("owner:labelgraft_power_watts:sum"), by),
            KWH,
            "The holders' part of what the boards drew, without the rest of the machine or its cooling.",
        ),
        Figure(
            "Cost",
            f"{cost} unless {unpriced(by).expr} > 0",
            about="GPU-hours times their recorded prices. It is empty if any of the hours have none. "
            "The costs of a rate card are on the page /bill of `labelgraft views`.",
            when_empty="See /bill",
        ),
        Figure(
            "Cost of priced hours",
            cost,
            about="It leaves out the unpriced GPU-hours.",
            when_empty="See /bill",
        ),
        unpriced(by),
        Figure("GPUs held", total(HELD, by), about="At the end of the time range."),
    ]


def real_work(title: str, by: str) -> tables.Panel:
    about = "Activity is that of the last 10 minutes. The model and node variables do not filter this."
    people = Scope(CLUSTER, TEAM, USER)
    busy = f"sum_over_time({people('row:labelgraft_gpus:busy', HELD_ROWS)}[10m])"
    measured = f"sum_over_time({people('row:labelgraft_gpus:measured', HELD_ROWS)}[10m])"
    utilisation = Figure("Utilisation", ratio(busy, measured, by), RATIO)
    return table(title, about, by, [utilisation, *work.figures(people, by)], span=12)


def build() -> Dashboard:
    by_workload = f"cluster, {OWNER}, namespace, workload"
    busy, measured = (owners(f"row:labelgraft_gpus:{name}", HELD_ROWS) for name in ("busy", "measured"))
    return dashboard(
        "teams",
        "What each team and person holds, wastes and costs.",
        [CLUSTER, TEAM, USER, MODEL, NODE],
        {
            "In the time range": [
                coverage.of_gpus(span=3),
                *map(headline, bill()),
                table(
                    "Teams",
                    "Totals over the time range.",
                    "team",
                    bill("team"),
                    [link("This team", "teams", team="team")],
                ),
                table(
                    "People",
                    "Totals over the time range.",
                    OWNER,
                    bill(OWNER),
                    [link("This person", "teams", user="user")],
                ),
            ],
            "Over time": [
                graph("GPUs held by team", "Idle or not.", [Figure("{{team}}", total(HELD, "team"))]),
                graph(
                    "Idle GPUs by team",
                    f"Held, and under {IDLE_PERCENT}% of their share.",
                    [Figure("{{team}}", total(IDLE, "team"))],
                ),
            ],
            "Now": [
                real_work("What teams' GPUs do", "team"),
                real_work("What people's GPUs do", OWNER),
                table(
                    "Workloads",
                    "Vacant GPUs have been idle for all of the last 30 minutes.",
                    by_workload,
                    [
                        Figure(
                            "GPUs held", total(owners("row:labelgraft_gpus:share", HELD_ROWS), by_workload)
                        ),
                        Figure("Vacant", total(owners("row:labelgraft_gpus:vacant", HELD_ROWS), by_workload)),
                        Figure("Utilisation now", ratio(busy, measured, by_workload), RATIO),
                    ],
                    [link("Job", "jobs", namespace="namespace", workload="workload")],
                ),
            ],
        },
        since="now-7d",
    )
