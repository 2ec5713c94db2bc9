"""What the boards draw, at rest and for work."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from . import coverage
from .page import CLUSTER, MODEL, NODE, TEAM, Scope, dashboard, link
from .panels import KWH, WATTS, Figure, graph, stat, table
from .promql import kilowatt_hours, total

cards = Scope(CLUSTER, MODEL, NODE)
models = Scope(CLUSTER, MODEL)
POWER = cards("card:labelgraft_power_watts:sum")

SPLIT = [
    Figure("Power", total(POWER), WATTS, "What the boards draw, by their own meters."),
    Figure(
        "Idle power",
        total(cards("card:labelgraft_power_watts:idle")),
        WATTS,
        "What the same cards would draw at rest. Leaves out a model that had no free card for a day.",
    ),
    Figure(
        "Dynamic power",
        total(cards("card:labelgraft_power_watts:dynamic")),
        WATTS,
        "What work adds to idle power. Leaves out a model that had no free card for a day.",
    ),
]
ENERGY = Figure("Energy", kilowatt_hours(POWER), KWH, "Of all boards, held or not, in the time range.")


def build() -> Dashboard:
    by = "cluster, modelName"
    owners = Scope(*cards.variables, TEAM)("owner:labelgraft_power_watts:sum")
    return dashboard(
        "energy",
        "What the boards draw, at rest and for work.",
        [CLUSTER, MODEL, NODE, TEAM],
        {
            "Power": [
                *(stat(figure, span=5) for figure in (*SPLIT, ENERGY)),
                coverage.of_power(span=4),
                graph("Idle and dynamic power", "The two add up to the metered power.", SPLIT),
                graph(
                    "Power by team",
                    "The holders' part. The team variable filters only this and the table of teams.",
                    [Figure("{{team}}", total(owners, "team"), WATTS)],
                ),
            ],
            "Models and teams": [
                table(
                    "Watts against activity",
                    "A least-squares line through all cards of a model over the last hour. Copy its "
                    "intercept into the ledger's idle_watts, if it is near what a free card draws.",
                    by,
                    [
                        Figure(
                            "Intercept", total(models("model:labelgraft_fit_watts:intercept1h"), by), WATTS
                        ),
                        Figure("Slope", total(models("model:labelgraft_fit_watts:slope1h"), by), WATTS),
                        Figure("A free card", total(models("model:labelgraft_idle_watts:avg1d"), by), WATTS),
                    ],
                    span=16,
                ),
                table(
                    "Teams",
                    "The holders' part of the energy, in the time range.",
                    "team",
                    [Figure("Energy", kilowatt_hours(owners, "team"), KWH)],
                    [link("People and cost", "teams", team="team")],
                    span=8,
                ),
            ],
        },
        since="now-24h",
    )
