// The dashboards' tables: their queries on a real Prometheus, then Grafana's transformations.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { answers, follow, tables, transform } from "./grafana.js";
import { startPrometheus } from "./prometheus.js";

const HEAT_MAP = "nodes: Nodes by GPUs";
const TWINS = { cluster: "east|west" };

/** Two clusters that are alike. Each has one series of every metric that a table reads, with every label. */
function twins() {
  const queries = tables.flatMap((panel) => panel.targets.map((target) => target.expr)).join("\n");
  const names = new Set(queries.match(/[\w:]*labelgraft_[\w:]+/g));
  const columns = tables.flatMap((panel) => Object.keys(layout(panel).indexByName ?? {}));
  const labelNames = [...columns.filter((column) => !column.startsWith("Value")), "UUID", "job_name"];
  const labels = Object.fromEntries(labelNames.map((label) => [label, `some-${label}`]));
  // A pod that waits has no node.
  const node = (name) => (name.endsWith(":pending") ? "" : labels.node);
  const value = (name) => (name.endsWith(":unpriced") ? 0 : 1);
  return ["east", "west"].flatMap((cluster) =>
    [...names].map((name) => ({
      name,
      labels: { ...labels, cluster, node: node(name) },
      value: value(name),
    })),
  );
}

/** Nodes that have cards and their power, and no other reading. Their first cards are missing or not. */
function rack() {
  const cards = { c: [0, 1, 2, 10, 11], a: [2, 10], b: [1, 11] };
  return Object.entries(cards).flatMap(([node, gpus]) =>
    gpus.flatMap((gpu) => {
      const labels = { cluster: "rack", node, gpu: `${gpu}`, UUID: `${node}-${gpu}` };
      return [
        {
          name: "card:labelgraft_holder:info",
          labels: { ...labels, holder: `team/${node}-${gpu}` },
          value: 1,
        },
        { name: "card:labelgraft_power_watts:sum", labels, value: 100 + gpu },
      ];
    }),
  );
}

/** A node with a card of each of two models. The scheduler's count of it has no model. */
function mixedNode() {
  const node = { cluster: "mixed", node: "n", node_pool: "lab" };
  const cards = ["node:labelgraft_gpus:present", "node:labelgraft_gpus:allocated"];
  const devices = ["node:labelgraft_devices:allocatable", "node:labelgraft_devices:requested"];
  return [
    ...cards.flatMap((name) =>
      ["L4", "T4"].map((modelName) => ({ name, labels: { ...node, modelName }, value: 1 })),
    ),
    ...devices.map((name) => ({ name, labels: node, value: 2 })),
  ];
}

/** GPUs that are held by no team, in a Prometheus that has no `cluster` label. */
const unlabelled = [{ name: "owner:labelgraft_gpus:held", labels: { node: "lone" }, value: 3 }];

const prometheus = await startPrometheus([...twins(), ...rack(), ...mixedNode(), ...unlabelled]);
after(() => prometheus.stop());

function layout(panel) {
  return panel.transformations.at(-1).options;
}

function panelAt(place) {
  return tables.find((panel) => panel.place === place) ?? assert.fail(`there is no table ${place}`);
}

async function show(panel, chosen) {
  return transform(panel, await answers(prometheus, panel, chosen));
}

for (const panel of tables.filter(({ place }) => place !== HEAT_MAP)) {
  const { indexByName, renameByName } = layout(panel);
  const hasCluster = "cluster" in indexByName;

  test(`${panel.place} has full rows under its headings, and links that keep the cluster`, async () => {
    const table = await show(panel, TWINS);
    const columns = Object.keys(indexByName).sort((a, b) => indexByName[a] - indexByName[b]);
    assert.deepEqual(
      table.headings,
      columns.map((column) => renameByName[column]),
    );
    assert.ok(table.headings.includes(panel.options.sortBy[0].displayName));
    assert.deepEqual(
      table.rows.map((row) => row.Cluster).sort(),
      hasCluster ? ["east", "west"] : [undefined],
    );

    for (const [index, row] of table.rows.entries()) {
      assert.ok(!Object.values(row).includes(undefined), JSON.stringify(row));
      for (const link of panel.fieldConfig.defaults.links ?? []) {
        const parameters = follow(link, table, index);
        assert.deepEqual(parameters.getAll("var-cluster"), hasCluster ? [row.Cluster] : []);
        assert.equal(parameters.has("${cluster:queryparam}"), !hasCluster);
        assert.ok(
          [...parameters].every(([name, value]) => !name.startsWith("var-") || value),
          link.url,
        );
      }
    }
  });

  test(`${panel.place} has no row without data`, async () => {
    assert.deepEqual((await show(panel, { cluster: "nowhere" })).rows, []);
  });
}

test("the heat map is in order of node and GPU number, in whatever order Prometheus answers", async () => {
  const panel = panelAt(HEAT_MAP);
  const [frame] = await answers(prometheus, panel, { cluster: "rack" });
  const fields = frame.fields.map((field) => ({ ...field, values: field.values.toReversed() }));
  for (const answer of [frame, { ...frame, fields }]) {
    const { headings, rows } = await transform(panel, [answer]);
    assert.deepEqual(headings, ["Node", "0", "1", "2", "10", "11"]);
    assert.deepEqual(
      rows.map((row) => row.Node),
      ["rack a", "rack b", "rack c"],
    );
    assert.deepEqual(
      rows.map((row) => row["10"]),
      ["no reading: team/a-10", "", "no reading: team/c-10"],
    );
  }
});

// Grafana looks a row up by the columns that all answers have, and then searches the rows that it finds.
test("a query without data leaves the rows a key that tells them apart", async () => {
  const panel = panelAt("nodes: Cards");
  const frames = await answers(prometheus, panel, { cluster: "rack" });
  const isShared = ({ name }) => frames.every((frame) => frame.fields.some((field) => field.name === name));
  for (const frame of frames) {
    const shared = frame.fields.filter(isShared);
    const keys = Array.from({ length: frame.length }, (_, row) =>
      shared.map((field) => field.values[row]).join(),
    );
    assert.equal(new Set(keys).size, frame.length);
  }

  const { rows } = await transform(panel, frames);
  assert.equal(rows.length, 9);
  for (const row of rows) {
    assert.equal(row["Power (W)"], 100 + Number(row.GPU));
    assert.equal(row["Activity (%)"], undefined);
  }
});

test("the scheduler's count of a node of two models is shown once", async () => {
  const { rows } = await show(panelAt("cluster: The exporter's count and the scheduler's"), {
    cluster: "mixed",
  });
  const counts = rows.map((row) => [row["GPU model"], row.Present, row["Scheduler: allocatable"]]);
  assert.deepEqual(counts.sort(), [
    [undefined, undefined, 2],
    ["L4", 1, undefined],
    ["T4", 1, undefined],
  ]);
});

test("a row without any label is kept", async () => {
  const { rows } = await show(panelAt("cluster: Teams"), { node: "lone" });
  assert.deepEqual(
    rows.map((row) => row["GPUs held"]),
    [3],
  );
});
