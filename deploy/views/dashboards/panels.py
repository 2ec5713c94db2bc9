"""The three kinds of panel. None of them shows missing data as zero, or draws a line across it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from grafana_foundation_sdk.builders import common, dashboard, prometheus
from grafana_foundation_sdk.builders import stat as stats
from grafana_foundation_sdk.builders import table as tables
from grafana_foundation_sdk.builders import timeseries as graphs
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from .page import DATA_SOURCE, Link

# Grafana's names for units.
NUMBER = "locale"
RATIO = "percentunit"
WATTS = "watt"
KWH = "kwatth"
CELSIUS = "celsius"
SECONDS = "s"
GIB = "gbytes"

SYMBOLS = {NUMBER: "", RATIO: " (%)", WATTS: " (W)", KWH: " (kWh)", CELSIUS: " (°C)", GIB: " (GiB)"}
HEADINGS = {
    "node_pool": "Node pool",
    "modelName": "GPU model",
    "workload_kind": "Kind",
    "devices_per_pod": "Devices per pod",
    "gpu": "GPU",
    "xid": "XID",
    "lags_in": "Lags in",
}

# The hidden column by which a table's queries are merged, and its value in a row that is not shown.
ROW_KEY = "row_key"
PLACEHOLDER = "placeholder"


@dataclass(frozen=True)
class Figure:
    """A query with what a reader needs to understand it. Any kind of panel can show one."""

    title: str
    expr: str
    unit: str = NUMBER
    about: str = ""
    when_empty: str = "No data"


def stat(figure: Figure, span: int = 4) -> stats.Panel:
    """One number, at the end of the time range."""
    return (
        stats.Panel()
        .title(figure.title)
        .description(figure.about)
        .datasource(DATA_SOURCE)
        .with_target(_query(0, figure.expr).instant())
        .unit(figure.unit)
        .no_value(figure.when_empty)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .color_mode(options.BigValueColorMode.NONE)
        .graph_mode(options.BigValueGraphMode.NONE)
        .span(span)
        .height(4)
    )


def warning(figure: Figure, lowest: str, colours: Mapping[float, str], span: int) -> stats.Panel:
    """A stat on a background that has each of `colours` from its value on, and the `lowest` below those."""
    steps = [model.Threshold(None, lowest), *(model.Threshold(*step) for step in colours.items())]
    return (
        stat(figure, span)
        .color_mode(options.BigValueColorMode.BACKGROUND)
        .thresholds(dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps))
    )


def graph(title: str, about: str, figures: Sequence[Figure], span: int = 12) -> graphs.Panel:
    """Lines over time, in the first figure's unit. A figure's title is its legend."""
    legend = (
        common.VizLegendOptions()
        .show_legend(True)
        .display_mode(options.LegendDisplayMode.LIST)
        .placement(options.LegendPlacement.BOTTOM)
    )
    panel = (
        graphs.Panel()
        .title(title)
        .description(about)
        .datasource(DATA_SOURCE)
        .unit(figures[0].unit)
        .min(0)
        .interval("1m")
        .span_nulls(False)
        .legend(legend)
        .span(span)
        .height(8)
    )
    for index, figure in enumerate(figures):
        panel.with_target(_query(index, figure.expr).range().legend_format(figure.title))
    return panel


def table(
    title: str,
    about: str,
    labels: str,
    figures: Sequence[Figure],
    links: Sequence[Link] = (),
    span: int = 24,
) -> tables.Panel:
    """A row for each set of `labels`, by which every figure must be grouped, and a column for each figure.

    Units go in the headings. Only an override can give one column a unit, and Grafana's published
    schema refuses every override whose value is not an object.
    """
    names = labels.split(", ")
    exprs = [f"100 * ({figure.expr})" if figure.unit == RATIO else figure.expr for figure in figures]
    titles = [figure.title + SYMBOLS[figure.unit] for figure in figures]
    # Grafana tells value columns apart only when there are several.
    values = [f"Value #{letter}" for letter in ascii_uppercase] if len(figures) > 1 else ["Value"]
    headings = {label: HEADINGS.get(label, label.title()) for label in names}
    headings.update(zip(values, titles, strict=False))
    layout = {
        "excludeByName": {"Time": True, ROW_KEY: True},
        "indexByName": {field: index for index, field in enumerate(headings)},
        "renameByName": headings,
    }
    panel = _merged(title, about, exprs, names) if len(exprs) > 1 else raw_table(title, about, exprs)
    return (
        panel.span(span)
        .filterable(True)
        .data_links([link.from_table(names) for link in links])
        .with_transformation(model.DataTransformerConfig("organize", options=layout))
        .sort_by([common.TableSortByFieldState().display_name(titles[0]).desc(True)])
    )


def _merged(title: str, about: str, exprs: Sequence[str], labels: Sequence[str]) -> tables.Panel:
    """Several queries as one table, with a row for each set of `labels`.

    Grafana matches rows by the columns that every answer has. Where an answer lacks a label, it copies
    that answer's value into several rows. Where an answer is empty, it compares each row with every
    other. So each row gets a key of all its labels, and each answer a placeholder that has a key too.
    """
    # The key, still empty, is its own last part, so that a row without any label has one too.
    parts = ", ".join(f'"{label}"' for label in [*labels, ROW_KEY])
    placeholder = f'label_replace(vector(0), "{ROW_KEY}", "{PLACEHOLDER}", "", "")'
    keyed = [f'label_join({expr}, "{ROW_KEY}", "/", {parts}) or {placeholder}' for expr in exprs]
    is_placeholder = {"fieldName": ROW_KEY, "config": {"id": "equal", "options": {"value": PLACEHOLDER}}}
    real_rows = {"type": "exclude", "match": "any", "filters": [is_placeholder]}
    return (
        raw_table(title, about, keyed)
        .with_transformation(model.DataTransformerConfig("merge", options={}))
        .with_transformation(model.DataTransformerConfig("filterByValue", options=real_rows))
    )


def raw_table(title: str, about: str, exprs: Sequence[str]) -> tables.Panel:
    """The answers to some instant queries, for the caller to shape."""
    panel = tables.Panel().title(title).description(about).datasource(DATA_SOURCE).span(24).height(9)
    for index, expr in enumerate(exprs):
        panel.with_target(_query(index, expr).instant().format(PromQueryFormat.TABLE))
    return panel


def _query(index: int, expr: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(ascii_uppercase[index]).datasource(DATA_SOURCE).expr(expr)
