"""How much of the time range the totals cover. docs/figures.md defines it."""

from grafana_foundation_sdk.builders import stat as stats

from .page import CLUSTER, NODE, Scope
from .panels import RATIO, Figure, warning
from .promql import total

nodes = Scope(CLUSTER, NODE)
PRESENT = nodes("node:labelgraft_gpus:present")
# It has a sample for each minute in which the rules saw anything of a cluster.
LISTED = Scope(CLUSTER)("cluster:labelgraft_nodes_listed:bool")

# The last two minutes' results may not be stored yet.
MINUTES_DUE = "($__range_s / 60 - 2)"
DAY_BEFORE = "[1d] offset $__range"
COLOURS = {0.99: "orange", 0.9995: "green"}
MEANING = "Under 100%, the totals over the time range are too low."


def _of_gpu_minutes(seen: str) -> str:
    """`seen` over the GPU-minutes that there were. A cluster's silent minutes count at its mean size."""
    recorded = f"max by (cluster) (count_over_time({LISTED}[$__range]))"
    missing = nodes("node:labelgraft_gpus:unreported")
    known = total(f"sum_over_time({PRESENT}[$__range]) or sum_over_time({missing}[$__range])", "cluster")
    earlier = total(f"last_over_time({PRESENT}{DAY_BEFORE})", "cluster")
    whole = (
        f"{known} * clamp_min({MINUTES_DUE} / {recorded}, 1) "
        f"or ({earlier} * $__range_s / 60 unless {recorded})"
    )
    return f"clamp_max((sum({total(seen, 'cluster')} and {recorded}) or vector(0)) / sum({whole}), 1)"


def _panel(expr: str, about: str, span: int) -> stats.Panel:
    return warning(Figure("Coverage", expr, RATIO, f"{about} {MEANING}"), "red", COLOURS, span).decimals(1)


def of_gpus(span: int) -> stats.Panel:
    about = (
        "The part of the GPU-hours that was recorded, in the chosen clusters and nodes. Missing are the "
        "minutes in which a cluster recorded nothing, and the GPU nodes that no exporter reported."
    )
    return _panel(_of_gpu_minutes(f"sum_over_time({PRESENT}[$__range])"), about, span)


def of_power(span: int) -> stats.Panel:
    about = (
        "The part of the GPU-hours whose power was recorded, in the chosen clusters and nodes. Missing are "
        "the minutes in which a cluster recorded nothing, the GPU nodes that no exporter reported, and the "
        "cards without a reading."
    )
    seen = f"count_over_time({nodes('card:labelgraft_power_watts:sum')}[$__range])"
    return _panel(_of_gpu_minutes(seen), about, span)


def of_scheduler(span: int) -> stats.Panel:
    about = "The part of the time range in which the scheduler's state was recorded, in the worst cluster."
    listed = f"max by (cluster) (sum_over_time({LISTED}[$__range]))"
    earlier = f"group by (cluster) (last_over_time({LISTED}{DAY_BEFORE}))"
    return _panel(f"min(1 / clamp_min({MINUTES_DUE} / {listed}, 1) or 0 * {earlier})", about, span)
