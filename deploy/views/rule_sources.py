"""Reads the sources in rules/, checks them against the definitions, and fills in their variables.

A source is a Prometheus rule file in which $NAME or ${NAME} stands for a number, some matchers, a
list of labels or kinds, or the series of prices.
"""

import re
from pathlib import Path

from definitions import LABELS, MATCHERS, NUMBERS, RECORDED, SERVED

FOLDER = Path(__file__).resolve().parent / "rules"
OWNER = LABELS["OWNER"]

LABEL_LISTS = LABELS | {
    "POD_KEY": ["cluster", "namespace", "pod"],
    # A container has a row for each MIG profile that it holds on a card.
    "HOLDER_KEY": [*LABELS["CARD_KEY"], "mig_profile", "namespace", "pod", "container"],
    "JOB": ["cluster", "namespace", "job_kind", "job_name", "queue", *OWNER],
    "POOL": ["cluster", "node_pool", "modelName"],
    # What a scraper or a ruler puts on a price. PromQL cannot say "any label that ends in replica".
    "SCRAPERS_OWN": [
        *["instance", "job", "endpoint", "service", "prometheus", "replica", "__replica__"],
        *(f"{whose}_replica" for whose in ("prometheus", "receive", "rule", "ruler", "thanos_ruler")),
    ],
}

# The kinds of workload whose pods are replicas, which each have requests of their own.
REPLICA_KINDS = [
    *["Deployment", "ReplicaSet", "Rollout", "DaemonSet"],
    *["InferenceService", "KnativeService", "RayService"],
]

# The kinds of workload that serve requests and never end.
SERVER_KINDS = [*REPLICA_KINDS, "StatefulSet", "LeaderWorkerSet", "PodClique"]

# What the alerts on the proxy read from /-/metrics.
OWN_METRICS = [
    "labelgraft_apiserver_last_contact_timestamp_seconds",
    "labelgraft_build_info",
    "labelgraft_cache_synced",
    "labelgraft_config_files_refused",
    "labelgraft_config_last_reload_successful",
    "labelgraft_config_reload_pending",
    "labelgraft_joins_total",
    "labelgraft_lines_dropped_total",
    "labelgraft_upstream_requests_total",
    "labelgraft_upstream_up",
]
# The user records this one.
PRICE = "model:labelgraft_price:per_gpu_hour"

# Prometheus fills in $labels, $value and the groups of a regular expression, such as $1.
VARIABLE = re.compile(r"\$(?!labels\b|value\b|\d|\{\d)(?:(\w+)|\{(\w+)\})")
# The key `expr`, with the lines that are indented under it.
EXPRESSION = re.compile(r"^( +)expr: .*\n(?:\n*\1 .*\n)*", re.MULTILINE)
SCRAPED_SERIES = re.compile(r"(?<![\w:])labelgraft_[\w:]+")
RECORD = re.compile(r"^ +- record: (\S+)$", re.MULTILINE)


class SourceError(Exception):
    """The sources do not fit the definitions."""


def with_user_labels(labels: list[str], user_labels: list[str]) -> list[str]:
    """A list of labels, with the user's after the owner's if it has those."""
    if not set(OWNER) <= set(labels):
        return labels
    after = labels.index(OWNER[-1]) + 1
    return [*labels[:after], *user_labels, *labels[after:]]


def rule_files(user_labels: list[str]) -> dict[str, str]:
    """The text of each rule file, by its name."""
    values = MATCHERS | {"PRICE": PRICE} | {name: str(number) for name, number in NUMBERS.items()}
    values["REPLICA_KINDS"] = "|".join(REPLICA_KINDS)
    values["SERVER_KINDS"] = "|".join(SERVER_KINDS)
    for name, labels in LABEL_LISTS.items():
        values[name] = ", ".join(with_user_labels(labels, user_labels))

    files = {source.name: _filled(source, values) for source in sorted(FOLDER.glob("*.yaml"))}
    for name, text in files.items():
        _check_reads_only_what_is_served(name, text)
    _check_records_what_the_pages_read("".join(files.values()))
    return files


def _filled(source: Path, values: dict[str, str]) -> str:
    def value(variable: re.Match[str]) -> str:
        name = variable[1] or variable[2]
        if name not in values:
            raise SourceError(f"{source.name} has {variable[0]}, which is none of {', '.join(values)}")
        return values[name]

    return VARIABLE.sub(value, source.read_text(encoding="utf-8"))


def _check_reads_only_what_is_served(name: str, text: str) -> None:
    for expression in EXPRESSION.finditer(text):
        for series in SCRAPED_SERIES.findall(expression[0]):
            if series not in SERVED and series not in OWN_METRICS:
                raise SourceError(f"{name} reads {series}, which the proxy does not serve")


def _check_records_what_the_pages_read(text: str) -> None:
    records = RECORD.findall(text)
    for series in RECORDED:
        if series not in records and series != PRICE:
            raise SourceError(f"no rule records {series}, which the pages read")
