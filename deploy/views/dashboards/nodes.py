"""Each node's cards: who holds them, how busy they are, and what they draw."""

from grafana_foundation_sdk.builders import table as tables
from grafana_foundation_sdk.builders.dashboard import FieldColor
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.common import (
    TableCellBackgroundDisplayMode,
    TableColoredBackgroundCellOptions,
)

from .page import CLUSTER, MODEL, NODE, POOL, TEAM, Scope, dashboard, link
from .panels import CELSIUS, RATIO, WATTS, Figure, graph, raw_table, stat, table
from .promql import (
    CARD_KEY,
    FREE_ROWS,
    HELD_ROWS,
    IDLE_PERCENT,
    INSTANCE_AT_WORK,
    NAMED_ROWS,
    NODE_KEY,
    NODE_LABELS,
    OWNER,
    total,
)

nodes = Scope(CLUSTER, POOL, MODEL, NODE)
HOLDER = nodes("card:labelgraft_holder:info")
ACTIVITY = nodes("card:labelgraft_activity:ratio")
POWER = nodes("card:labelgraft_power_watts:sum")
OF_LIMIT = nodes("card:labelgraft_power_of_limit:ratio")
TEMPERATURE = nodes("card:labelgraft_temperature_celsius:max")
THROTTLED = nodes("labelgraft_card_thermal_throttle_seconds_total")
TRANSCODING = nodes("row:labelgraft_gpus:transcoding")
IDLE = nodes("row:labelgraft_gpus:idle")
HELD_AND_MEASURED = nodes("row:labelgraft_gpus:measured", HELD_ROWS)
UNHELD_INSTANCES = nodes("row:labelgraft_gpus:busy", f'{FREE_ROWS}, sharing=~"mig|partitions"')
ACCESS = Scope(CLUSTER, POOL, NODE)("labelgraft_gpu_access_info")
UNPLACED = Scope(CLUSTER, POOL, NODE)("pod:labelgraft_devices:unplaced")

AT_REST = "|".join(str(percent) for percent in range(IDLE_PERCENT))
# A cell reads "87% llm/train-0", and the first pattern that matches it gives its colour.
COLOURS = {
    r"^no reading.*": "#6e6e6e",
    r"^(\d+%|video:|(free )?part busy:) (unknown|.* and maybe others)$": "blue",
    r"^(video: free|free part busy: .*)$": "purple",
    r"^(video|part busy): .*": "green",
    rf"^({AT_REST})% free$": "transparent",
    r"^\d+% free$": "purple",
    rf"^({AT_REST})% .*": "orange",
    r"^[12]?\d% .*": "super-light-green",
    r"^[3-6]\d% .*": "green",
    r"^\d+% .*": "dark-green",
}


def in_words(words: str, rows: str) -> str:
    """The cells of the cards that have some rows, with words in place of the card's activity."""
    return f'label_replace({HOLDER} and on ({CARD_KEY}) ({rows}), "cell", "{words}: $1", "holder", "(.*)")'


def heat_map() -> tables.Panel:
    """A table's cell holds one value, so activity and holder are joined into one text."""
    percent = f"floor(100 * {ACTIVITY} + 1e-6) * on ({CARD_KEY}) group_left (holder) {HOLDER}"
    labelled = f'count_values by (cluster, node, gpu, holder) ("percent", {percent})'
    measured = f'label_join({labelled}, "cell", "% ", "percent", "holder")'
    unmeasured = f'label_replace({HOLDER}, "cell", "no reading: $1", "holder", "(.*)")'
    video = in_words("video", TRANSCODING)
    # A small part at work leaves the whole card's activity low.
    low = f"100 * {ACTIVITY} < {IDLE_PERCENT}"
    held_part = in_words("part busy", f"{HELD_AND_MEASURED} and on ({CARD_KEY}) {low} unless {IDLE}")
    free_part = in_words("free part busy", f"{UNHELD_INSTANCES} >= {INSTANCE_AT_WORK}")
    cells = " or on (cluster, node, gpu) ".join([free_part, video, held_part, measured, unmeasured])
    # Two clusters can have a node of one name.
    expr = f'group by (place, gpu, cell) (label_join({cells}, "place", " ", "cluster", "node"))'
    matrix = {"rowField": "place", "columnField": "gpu", "valueField": "cell", "emptyValue": "empty"}
    as_number = {"conversions": [{"targetField": "gpu", "destinationType": "number"}]}
    by_node = {"sort": [{"field": "place\\gpu"}]}
    corner = {"renameByName": {"place\\gpu": "Node"}}
    mappings: list[model.ValueMapping] = [
        model.RegexMap(model.DashboardRegexMapOptions(pattern, model.ValueMappingResult(color=colour)))
        for pattern, colour in COLOURS.items()
    ]
    return (
        raw_table(
            "Nodes by GPUs",
            "Each card's activity and holder. Green: working, darker when busier. "
            "Orange: all that is held of it is idle. Purple: free, yet working. "
            "Blue: all or a part of it is unknown. Grey: no reading. "
            "No colour: free. A card that encodes or decodes reads `video`.",
            [expr],
        )
        .height(12)
        # The matrix has its columns in the order in which it meets them.
        .with_transformation(model.DataTransformerConfig("convertFieldType", options=as_number))
        .with_transformation(model.DataTransformerConfig("sortBy", options={"sort": [{"field": "gpu"}]}))
        .with_transformation(model.DataTransformerConfig("groupingToMatrix", options=matrix))
        .with_transformation(model.DataTransformerConfig("sortBy", options=by_node))
        .with_transformation(model.DataTransformerConfig("organize", options=corner))
        .mappings(mappings)
        .color_scheme(FieldColor().mode(model.FieldColorModeId.FIXED).fixed_color("transparent"))
        .cell_options(TableColoredBackgroundCellOptions(mode=TableCellBackgroundDisplayMode.BASIC))
    )


def summary(by: str = "") -> list[Figure]:
    return [
        Figure("Cards", total(nodes("node:labelgraft_gpus:present"), by), about="Physical cards."),
        Figure(
            "Free cards",
            total(nodes("node:labelgraft_cards:free"), by),
            about="Cards of which no part is held or unknown.",
        ),
        Figure(
            "Unknown GPUs",
            total(nodes("node:labelgraft_gpus:unknown"), by),
            about="GPUs whose holders or shares cannot be told. Half a card counts as a half.",
        ),
        Figure(
            "Busy cards",
            total(nodes("node:labelgraft_cards:busy"), by),
            about=f"Cards whose activity is {IDLE_PERCENT}% or more.",
        ),
        Figure("Power", total(POWER, by), WATTS, "What the boards draw, by their own meters."),
        Figure("Hottest card", f"max by ({by}) ({TEMPERATURE})", CELSIUS, "The highest core temperature."),
    ]


def details() -> list[tables.Panel]:
    by_node, by_card = NODE_LABELS, "cluster, node, gpu"
    by_holder = f"{by_card}, sharing, {OWNER}, namespace, workload, pod"
    by_unplaced = "cluster, node, team, namespace, pod, container, resource"
    by_suspect = "cluster, node, namespace, pod, container, access"
    rows = Scope(*nodes.variables, TEAM)
    return [
        table(
            "Nodes",
            "Pick a node to narrow this dashboard to it.",
            by_node,
            summary(by_node),
            [link("This node", "nodes", node="node")],
        ),
        table(
            "Cards",
            "The 10-minute mean is the card's own, whoever held it.",
            by_card,
            [
                Figure("Activity", total(ACTIVITY, by_card), RATIO),
                Figure("10-minute mean", total(nodes("card:labelgraft_activity:avg10m"), by_card), RATIO),
                Figure("Power", total(POWER, by_card), WATTS),
                Figure("Of its limit", total(OF_LIMIT, by_card), RATIO),
                Figure("Temperature", total(TEMPERATURE, by_card), CELSIUS),
                Figure("Slowed by heat", f"max by ({by_card}) (rate({THROTTLED}[10m]))", RATIO),
            ],
        ),
        table(
            "Holders",
            "Each pod's part of each card. A part whose sharing is unknown does not count as held. "
            "The team variable filters only this.",
            by_holder,
            [
                Figure("Share", total(rows("row:labelgraft_gpus:share", NAMED_ROWS), by_holder), RATIO),
                Figure("Busy GPUs", total(rows("row:labelgraft_gpus:busy", NAMED_ROWS), by_holder)),
            ],
            [
                link("Job", "jobs", namespace="namespace", workload="workload"),
                link("Team", "teams", team="team"),
            ],
        ),
        table(
            "Unplaced containers",
            "What running containers were granted and no card shows, in the resource's own unit. They are "
            "billed nothing for it. `labelgraft explain NAMESPACE/POD` gives the cause and the remedy.",
            by_unplaced,
            [Figure("Unplaced", total(UNPLACED, by_unplaced))],
            [link("This node", "nodes", node="node")],
        ),
        table(
            "Containers that can reach GPUs they were not given",
            "Suspects for a card that works though no pod holds it. They are billed nothing for it.",
            by_suspect,
            [Figure("Running", f"group by ({by_suspect}) ({ACCESS})")],
        ),
    ]


def build() -> model.Dashboard:
    def per_node(aggregate: str, selector: str, unit: str) -> list[Figure]:
        return [Figure("{{cluster}} {{node}}", f"{aggregate} by ({NODE_KEY}) ({selector})", unit)]

    return dashboard(
        "nodes",
        "Each node's cards: who holds them, how busy they are, and what they draw.",
        [CLUSTER, POOL, MODEL, NODE, TEAM],
        {
            "Now": [*map(stat, summary()), heat_map()],
            "Over time": [
                graph("Activity", "The mean of each node's cards.", per_node("avg", ACTIVITY, RATIO)),
                graph("Power by node", "The sum of each node's boards.", per_node("sum", POWER, WATTS)),
                graph(
                    "Power as a part of the limit",
                    "Each node's card that is nearest to its limit.",
                    per_node("max", OF_LIMIT, RATIO),
                ),
                graph("Temperature", "Each node's hottest card.", per_node("max", TEMPERATURE, CELSIUS)),
            ],
            "Details": details(),
        },
    )
