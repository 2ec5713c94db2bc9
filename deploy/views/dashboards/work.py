"""What workloads really do with their cards: the figures and tables that Jobs and Teams share."""

from grafana_foundation_sdk.builders import table as tables

from .page import Scope, link
from .panels import GIB, RATIO, Figure, table
from .promql import CARD_KEY, HELD_ROWS, OWNER, gibibytes, ratio, total

MEMORY = "workload:labelgraft_memory_used_bytes:sum"


def activity(scope: Scope, engine: str, by: str) -> str:
    """The `sm` or `tensor` activity of the last 10 minutes, over the GPUs that had that reading."""
    busy = scope(f"workload:labelgraft_gpus:{engine}_busy")
    measured = scope(f"workload:labelgraft_gpus:{engine}_measured")
    return ratio(f"sum_over_time({busy}[10m])", f"sum_over_time({measured}[10m])", by)


def figures(scope: Scope, by: str) -> list[Figure]:
    """For any grouping of whole workloads."""
    return [
        Figure("SM activity", activity(scope, "sm", by), RATIO),
        Figure("Tensor activity", activity(scope, "tensor", by), RATIO),
        Figure("Memory", gibibytes(total(scope(MEMORY), by)), GIB),
    ]


def peak_memory(scope: Scope, by: str) -> Figure:
    """Peaks come at different times, so `by` must tell every workload apart."""
    return Figure("Peak memory", gibibytes(f"max by ({by}) (max_over_time({scope(MEMORY)}[$__range]))"), GIB)


def ranks(scope: Scope) -> tables.Panel:
    by = "cluster, namespace, workload, pod, node, gpu"
    measured = scope("row:labelgraft_gpus:measured", HELD_ROWS)

    def reading(gauge: str) -> str:
        row = f"{by}, container, mig_profile"
        return total(f"max by ({row}) ({scope(gauge)}) and on ({row}) {measured}", by)

    def over_share(gauge: str) -> str:
        return f"{reading(gauge)} / {total(measured, by)}"

    clocks = f"max by ({CARD_KEY}) ({Scope(scope.variables[0])('labelgraft_card_sm_clock_hertz')})"
    clock = f"max by ({by}) (group by ({by}, UUID) ({measured}) * on ({CARD_KEY}) group_left () {clocks})"
    return table(
        "Pods and ranks side by side",
        "Each pod's part of each card, now. A straggler's peers are all fully utilised, so compare the rest.",
        by,
        [
            Figure("Utilisation", over_share("labelgraft_gpu_busy"), RATIO),
            Figure("SM activity", over_share("labelgraft_gpu_sm_busy"), RATIO),
            Figure("Tensor activity", over_share("labelgraft_gpu_tensor_busy"), RATIO),
            Figure("Memory interface", over_share("labelgraft_gpu_dram_busy"), RATIO),
            Figure("Video", over_share("labelgraft_gpu_video_busy"), RATIO),
            Figure("Memory", gibibytes(reading("labelgraft_gpu_memory_used_bytes")), GIB),
            Figure("Clock (MHz)", f"{clock} / 1e6"),
        ],
        [link("Node", "nodes", node="node")],
    )


def stragglers(scope: Scope) -> tables.Panel:
    by = "cluster, namespace, workload, pod, node, gpu, lags_in"
    lag = scope("workload_card:labelgraft_straggler:ratio10m")
    return table(
        "Stragglers",
        "Cards that lagged behind their workload's others in 8 of the last 10 minutes.",
        by,
        [Figure("Of the median", f"min by ({by}) ({lag})", RATIO)],
        [link("Node", "nodes", node="node")],
        span=14,
    )


def hung(scope: Scope) -> tables.Panel:
    by = f"cluster, namespace, workload, {OWNER}"
    return table(
        "Workloads that seem hung",
        "They did real work before. Now nearly all of their cards are fully utilised and do none.",
        by,
        [Figure("Stalled cards", total(scope("workload:labelgraft_whole_cards:hung"), by))],
        [link("This workload", "jobs", namespace="namespace", workload="workload")],
        span=10,
    )


def mig_advice(scope: Scope) -> tables.Panel:
    by = f"cluster, namespace, workload, pod, {OWNER}, modelName, profile"
    advice = scope("pod:labelgraft_mig_advice:info")

    def needed(part: str) -> str:
        peak = f"pod:labelgraft_{part}_needed:ratio1d"
        return f"max by ({by}) ({advice} * ignoring (profile) group_left () {scope(peak)})"

    return table(
        "Pods that could share a card",
        "For a pod on one whole card, the smallest MIG profile that its last day's peaks would fit. "
        "That cannot be told of a server that reserves most of the memory.",
        by,
        [
            Figure("Memory needed", needed("memory"), RATIO),
            Figure("Compute needed", needed("compute"), RATIO),
        ],
    )
