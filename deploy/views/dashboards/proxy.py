"""The proxies themselves, from their own metrics."""

from dataclasses import replace

from grafana_foundation_sdk.models.dashboard import Dashboard

from .page import CLUSTER, Scope, Variable, dashboard
from .panels import SECONDS, Figure, graph, stat
from .promql import total

INSTANCE = Variable("instance", "Proxy", "instance", "labelgraft_build_info")

proxies = Scope(CLUSTER, INSTANCE)
BUILD = proxies("labelgraft_build_info")
LAST_CONTACT = proxies("labelgraft_apiserver_last_contact_timestamp_seconds")

HEALTH = [
    Figure("Proxies", f"count({BUILD})", about="Proxies whose own metrics are scraped."),
    Figure(
        "Not synced",
        total(f"1 - {proxies('labelgraft_cache_synced')}"),
        about="Proxies that answer 503 because their cache has yet to fill.",
    ),
    Figure(
        "Oldest API contact",
        f"time() - min({LAST_CONTACT})",
        SECONDS,
        "A healthy watch hears from the API server at least once a minute.",
    ),
    Figure(
        "Refused configs",
        total(f"1 - {proxies('labelgraft_config_last_reload_successful')}"),
        about="Proxies that run on an old config, because the new one is bad.",
    ),
]


def per_second(counter: str, by: str) -> str:
    return total(f"rate({proxies(counter)}[$__rate_interval])", by)


def of_a_proxy(expr: str) -> str:
    """Other programs have process_* too."""
    return f"max({expr} and on (cluster, job, instance) {BUILD})"


def build() -> Dashboard:
    durations = per_second("labelgraft_scrape_duration_seconds_bucket", "route, le")
    cpu = f"rate({proxies('process_cpu_seconds_total')}[$__rate_interval])"
    memory = proxies("process_resident_memory_bytes")

    def rates(counter: str, outcome: str) -> list[Figure]:
        legend = "{{upstream}} {{" + outcome + "}}"
        return [Figure(legend, per_second(counter, f"upstream, {outcome}"), "ops")]

    return dashboard(
        "proxy",
        "The proxies themselves, from their own metrics.",
        [replace(CLUSTER, metric=INSTANCE.metric), INSTANCE],
        {
            "Health": [stat(figure, span=6) for figure in HEALTH],
            "Scrapes": [
                graph(
                    "Scrapes",
                    "By result.",
                    [Figure("{{result}}", per_second("labelgraft_scrapes_total", "result"), "reqps")],
                    span=8,
                ),
                graph(
                    "Duration",
                    "The 99th percentile, which includes the upstream's own time.",
                    [Figure("{{route}}", f"histogram_quantile(0.99, {durations})", SECONDS)],
                    span=8,
                ),
                graph(
                    "Upstream requests",
                    "One for each target of each scrape.",
                    rates("labelgraft_upstream_requests_total", "result"),
                    span=8,
                ),
            ],
            "Series": [
                graph(
                    "Joins",
                    "no_pod is a series that names none, and is no miss.",
                    rates("labelgraft_joins_total", "result"),
                ),
                graph("Lines dropped", "By reason.", rates("labelgraft_lines_dropped_total", "reason")),
            ],
            "Cost": [
                graph("CPU", "The busiest proxy, in cores.", [Figure("Cores", of_a_proxy(cpu), "short")]),
                graph("Memory", "The largest proxy.", [Figure("Resident", of_a_proxy(memory), "bytes")]),
            ],
        },
    )
