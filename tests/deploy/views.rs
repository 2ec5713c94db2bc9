//! The chart ships the rules and dashboards whole, and feeds them what they read.

use std::collections::BTreeSet;

use labelgraft_tests::{Dir, promtool, repository, run};
use regex::Regex;
use serde_json::{Value, json};

use crate::chart::{CHART, MODES, Objects, files, items, read, rules, text, yaml};

const PRICE: &str = "model:labelgraft_price:per_gpu_hour";

/// What the ledger's series, and so the rules, are computed from, less the `DCGM_` of each.
const READ: &str = "FI_DEV_UUID FI_DEV_GPU_UTIL FI_PROF_GR_ENGINE_ACTIVE FI_PROF_SM_ACTIVE \
    FI_PROF_PIPE_TENSOR_ACTIVE FI_PROF_DRAM_ACTIVE FI_DEV_ENC_UTIL FI_DEV_DEC_UTIL FI_DEV_SM_CLOCK \
    FI_DEV_FB_USED FI_DEV_FB_FREE FI_DEV_FB_RESERVED FI_DEV_POWER_USAGE FI_DEV_POWER_MGMT_LIMIT \
    FI_DEV_GPU_TEMP FI_DEV_TOTAL_ENERGY_CONSUMPTION FI_DEV_THERMAL_VIOLATION FI_DEV_XID_ERRORS \
    EXP_XID_ERRORS_COUNT FI_DEV_ECC_DBE_VOL_TOTAL FI_DEV_UNCORRECTABLE_REMAPPED_ROWS \
    FI_DEV_ROW_REMAP_FAILURE FI_DEV_ROW_REMAP_PENDING";

/// The other fields of the exporter's default list, which the counters file replaces.
const DEFAULT: &str = "FI_DEV_MEM_CLOCK FI_DEV_MEMORY_TEMP FI_DEV_PCIE_REPLAY_COUNTER FI_DEV_MEM_COPY_UTIL \
    FI_DEV_NVLINK_BANDWIDTH_TOTAL FI_DEV_VGPU_LICENSE_STATUS FI_DEV_CORRECTABLE_REMAPPED_ROWS \
    FI_DRIVER_VERSION FI_PROF_PCIE_TX_BYTES FI_PROF_PCIE_RX_BYTES";

/// The text of each file in one of the chart's folders.
fn shipped(folder: &str) -> Vec<String> {
    let texts: Vec<_> =
        files(&repository().join(CHART).join("files").join(folder)).iter().map(read).collect();
    assert!(!texts.is_empty(), "the chart has no {folder}");
    texts
}

#[test]
fn every_mode_gives_the_labels_and_rollups_that_the_rules_read() {
    let views = yaml(&read("config/views.yaml"));
    let mut served = BTreeSet::new();
    for mode in MODES {
        let config = Objects::render(&json!({"mode": mode})).config();
        assert_eq!([&config["allow"], &config["labels"]], [&views["allow"], &views["labels"]], "{mode}");
        let upstreams = config["upstreams"].as_object().unwrap();
        assert_eq!(upstreams.len(), 1, "two releases would both serve an upstream of {mode}");
        for (name, upstream) in upstreams {
            for key in ["kind", "keep", "rollups", "ledger"] {
                assert_eq!(upstream[key], views["upstreams"][name][key], "{mode}: {name}.{key}");
            }
            served.insert(name.clone());
        }
    }
    assert_eq!(served, views["upstreams"].as_object().unwrap().keys().cloned().collect());
}

#[test]
fn claims_are_watched_and_granted_only_for_a_ledger_or_for_jobs() {
    let dcgm = json!({"kind": "dcgm", "url": "http://dcgm.invalid/metrics"});
    for (reads_claims, mode, config) in [
        (true, "gpu-operator", json!({})),
        (true, "sidecar", json!({})),
        (true, "kube-state-metrics", json!({})),
        (false, "kube-state-metrics", json!({"kubernetes": {"watch": ["claims"]}})),
        (true, "kube-state-metrics", json!({"upstreams": {"dcgm": dcgm}})),
        (false, "gpu-operator", json!({"upstreams": {"dcgm": {"ledger": false}}})),
        (false, "gpu-operator", json!({"kubernetes": {"watch": []}})),
    ] {
        let objects = Objects::render(&json!({"mode": mode, "config": config}));
        let is_watched = items(&objects.config()["kubernetes"]["watch"]).any(|kind| kind == "claims");
        let role = objects.one("ClusterRole");
        let is_granted = items(&role["rules"]).any(|rule| rule["apiGroups"][0] == "resource.k8s.io");
        assert_eq!([is_watched, is_granted], [reads_claims; 2], "{mode}: {config}");
    }
}

#[test]
fn the_counters_file_has_every_field_that_is_read_or_default() {
    let csv = read("deploy/dcgm-exporter/dcgm-metrics.csv");
    let mut fields = BTreeSet::new();
    for line in csv.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        // Anything else stops the exporter from starting.
        let [field, "gauge" | "counter" | "label", _] = line.split(", ").collect::<Vec<_>>()[..] else {
            panic!("not a field, a type and a help text: {line}");
        };
        assert!(fields.insert(field) && line.matches(',').count() == 2 && !line.contains('"'), "{line}");
    }

    for field in READ.split(' ').chain(DEFAULT.split(' ')) {
        assert!(fields.contains(&*format!("DCGM_{field}")), "dcgm-metrics.csv lacks {field}");
    }
}

#[test]
fn no_rule_or_panel_names_an_exporters_field() {
    let autoscaling = files(&repository().join("deploy/autoscaling")).iter().map(read).collect();
    let queries = [shipped("rules"), shipped("dashboards"), autoscaling].concat().concat();
    let field = Regex::new(r"DCGM_\w+|\bdcgm_\w+").unwrap();
    assert_eq!(field.find(&queries).map(|found| found.as_str()), None);
}

#[test]
fn rules_and_dashboards_are_shipped_unchanged() {
    let rules = json!({"enabled": true, "examplePrices": true});
    let objects = Objects::render(&json!({"rules": rules, "dashboards": {"enabled": true}}));

    let groups: Value = labelgraft_tests::rule_files()
        .iter()
        .flat_map(|file| yaml(&read(file))["groups"].as_array().cloned())
        .flatten()
        .collect();
    assert_eq!(objects.one("PrometheusRule")["spec"]["groups"], groups);

    let maps =
        objects.of_kind("ConfigMap").filter(|map| map["metadata"]["labels"]["grafana_dashboard"] == "1");
    let dashboards: BTreeSet<_> = maps
        .flat_map(|map| map["data"].as_object().unwrap().values())
        .map(|json| text(json).trim())
        .collect();
    let originals = shipped("dashboards");
    assert!(
        dashboards == originals.iter().map(|json| json.trim()).collect(),
        "a dashboard differs from its file"
    );
}

/// The limits are Mimir's defaults: `ruler.max-rules-per-rule-group` and `ruler.max-rule-groups-per-tenant`.
#[test]
fn the_groups_fit_mimirs_limits_with_many_prices() {
    let prices: Value = (1..=45).map(|price| (format!("Model {price}"), json!(price))).collect();
    let objects = Objects::render(&json!({"rules": {"enabled": true, "prices": prices}}));
    let spec = &objects.one("PrometheusRule")["spec"];

    let mut names = BTreeSet::new();
    for group in items(&spec["groups"]) {
        let name = text(&group["name"]);
        assert!(names.insert(name), "two groups are called {name}");
        assert!(items(&group["rules"]).count() <= 20, "{name} has over 20 rules");
        assert!(group["rules"][0]["record"] != PRICE || group["interval"] == "1m", "{name} is slow");
    }
    assert!(names.len() <= 70);

    let priced = Vec::from_iter(rules(spec).filter(|rule| rule["record"] == PRICE));
    assert_eq!(priced.len(), 45);
    for (model, price) in prices.as_object().unwrap() {
        let rule = priced.iter().find(|rule| rule["labels"]["modelName"] == *model).unwrap();
        assert_eq!(rule["expr"], format!("vector({price})"));
    }
}

#[test]
fn there_are_no_prices_but_those_from_values() {
    let render = |prices: Value| {
        let objects = Objects::render(&json!({"rules": {"enabled": true, "prices": prices}}));
        objects.one("PrometheusRule")["spec"].clone()
    };
    let unpriced = render(json!({}));
    assert!(rules(&unpriced).all(|rule| rule["record"] != PRICE));
    // `--set` gives a fraction as text.
    let priced = render(json!({"NVIDIA A30": 0.75, "NVIDIA L4": "1.5"}));

    let others = |spec| rules(spec).filter(|rule| rule["record"] != PRICE).collect::<Vec<_>>();
    assert_eq!(others(&priced), others(&unpriced));

    let dir = Dir::new();
    dir.write("rules.yaml", priced.to_string());
    let sample =
        |model, price| json!({"labels": format!("{PRICE}{{modelName=\"{model}\"}}"), "value": price});
    let test = json!({"rule_files": ["rules.yaml"], "tests": [{"promql_expr_test": [{
        "expr": PRICE,
        "eval_time": "1m",
        "exp_samples": [sample("NVIDIA A30", 0.75), sample("NVIDIA L4", 1.5)],
    }]}]});
    run(promtool().args(["test", "rules"]).arg(dir.write("test.yaml", test.to_string()))).success();
}

#[test]
fn rates_are_prices_for_a_cluster_a_pool_or_all() {
    let spot = json!({"modelName": "L4", "cluster": "east", "node_pool": "spot"});
    let rates = json!([{"where": spot, "price": 0.25}, {"price": "3"}]);
    let objects = Objects::render(&json!({"rules": {"enabled": true, "prices": {"L4": 1}, "rates": rates}}));
    let prices = rules(&objects.one("PrometheusRule")["spec"]).filter(|rule| rule["record"] == PRICE);
    assert_eq!(
        Value::from_iter(prices.map(|rule| json!([rule["labels"], rule["expr"]]))),
        json!([[{"modelName": "L4"}, "vector(1)"], [spot, "vector(0.25)"], [{}, "vector(3)"]])
    );
}

#[test]
fn one_alert_is_changed_or_disabled_and_the_others_stay() {
    let render = |alerts: Value| {
        let objects = Objects::render(&json!({"rules": {"enabled": true, "alerts": alerts}}));
        objects.one("PrometheusRule")["spec"].clone()
    };
    let changed = render(json!({
        "GpuHeldButIdle": {"enabled": false},
        "GpuTooHot": {"enabled": true, "expr": "vector(1)", "for": "0s", "labels": {"page": "ops"}},
    }));

    let mut expected: Vec<_> = rules(&render(json!({}))).cloned().collect();
    expected.retain(|rule| rule["alert"] != "GpuHeldButIdle");
    let too_hot = expected.iter_mut().find(|rule| rule["alert"] == "GpuTooHot").unwrap();
    too_hot["expr"] = "vector(1)".into();
    too_hot["for"] = "0s".into();
    too_hot["labels"]["page"] = "ops".into();
    assert_eq!(rules(&changed).cloned().collect::<Vec<_>>(), expected);
}
