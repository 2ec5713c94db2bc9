//! The ledger of AMD's cards, against values worked out by hand.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::ledger::{node, rows};
use crate::sandbox::{Run, config, enrich};

const ACTIVITY: &str = "gpu_gfx_activity";
const OWN_ACTIVITY: &str = "gpu_gfx_busy_instantaneous";
const POWER: &str = "gpu_package_power";
const MI300X: &str = "labels: {amd.com/gpu.product-name: AMD_Instinct_MI300X_OAM}";

/// A series of the whole card `S1`, unless `labels` say otherwise. `pod=a` is the container `c` of `ml/a`.
fn line(metric: &str, labels: &str, value: impl std::fmt::Display) -> String {
    let mut all = BTreeMap::from([
        ("card_model", "102-X"),
        ("gpu_compute_partition_type", "spx"),
        ("gpu_id", "0"),
        ("gpu_partition_id", "0"),
        ("hostname", "n1"),
        ("serial_number", "S1"),
    ]);
    if labels.contains("pod=") {
        all.extend([("namespace", "ml"), ("container", "c")]);
    }
    all.extend(labels.split(',').filter_map(|label| label.split_once('=')));
    let labels: Vec<_> = all.iter().map(|(name, value)| format!("{name}=\"{value}\"")).collect();
    format!("{metric}{{{}}} {value}\n", labels.join(","))
}

/// The labels of one of its partitions.
fn partition(mode: &str, id: usize, more: &str) -> String {
    format!("gpu_compute_partition_type={mode},gpu_id={id},gpu_partition_id={id},{more}")
}

/// A card at 50% and 400 W, of which these partitions are listed. `holders` are those of the first ones.
fn cut(mode: &str, ids: Range<usize>, holders: &[&str]) -> String {
    let labels = |id: usize| partition(mode, id, holders.get(id).unwrap_or(&""));
    let mut body = String::new();
    for (metric, of_card) in [(ACTIVITY, 50), (POWER, 400)] {
        body.extend(ids.clone().map(|id| line(metric, &labels(id), if id == 0 { of_card } else { 0 })));
    }
    body
}

/// A pod that has long been on the node. `spec` is more of its spec, and `resources` are its container's.
fn pod(name: &str, spec: &str, resources: &str) -> String {
    let spec = format!("{{nodeName: n1, containers: [{{name: c, resources: {{{resources}}}}}], {spec}}}");
    let status = "{phase: Running, startTime: '2020-01-01T00:00:00Z'}";
    format!("- {{kind: Pod, metadata: {{namespace: ml, name: {name}}}, spec: {spec}, status: {status}}}\n")
}

fn run(objects: &str, body: &str) -> Run {
    enrich(&config("", "amd", "keep: []"), objects, body)
}

/// The values of a family, in its order.
fn values(run: &Run, family: &str) -> Vec<f64> {
    run.series().iter().filter(|series| series.name == family).map(|series| series.value).collect()
}

fn labels(run: &Run, label: &str) -> Vec<String> {
    let shares = run.series().into_iter().filter(|series| series.name == "labelgraft_gpu_share");
    shares.map(|series| series.get(label).to_owned()).collect()
}

#[test]
fn a_whole_card_is_read_under_any_prefix_and_in_base_units() {
    for prefix in ["", "amd_", "mine_"] {
        let fields = [
            (ACTIVITY, 80.0),
            ("gpu_average_package_power", 300.0),
            ("gpu_energy_consumed", 5e15),
            ("gpu_junction_temperature", 61.0),
            ("gpu_umc_activity", 25.0),
            ("gpu_used_vram", 2.0),
        ];
        let body = fields.map(|(field, value)| line(&format!("{prefix}{field}"), "pod=a", value));
        let run = run(&node(""), &body.concat());
        assert_eq!(rows(&run), ["none a/c 1 0.8 300"]);
        assert_eq!(values(&run, "labelgraft_card_energy_joules_total"), [5e9]);
        assert_eq!(values(&run, "labelgraft_card_temperature_celsius"), [61.0]);
        assert_eq!(values(&run, "labelgraft_gpu_dram_busy"), [0.25]);
        assert_eq!(values(&run, "labelgraft_gpu_memory_used_bytes"), [2_097_152.0]);
    }
}

#[test]
fn a_sensor_that_the_card_lacks_gives_no_series() {
    for lacking in [0, 65535] {
        let body = line(ACTIVITY, "", 65535) + &line("gpu_power_usage", "", lacking);
        assert_eq!(rows(&run(&node(""), &body)), ["none / 1 - -"]);
    }
}

#[test]
fn the_first_partitions_pod_has_only_its_part_of_the_cards_work() {
    let body = cut("qpx", 0..4, &["pod=a", "pod=b", "pod=b"]);
    let expected =
        ["partitions a/c 0.25 0.167 133.333", "partitions b/c 0.5 0.333 266.667", "partitions / 0.25 0 0"];
    assert_eq!(rows(&run(&node(""), &body)), expected);

    // One partition in four cannot keep the card half busy.
    let alone = cut("qpx", 0..4, &["pod=a"]);
    assert_eq!(rows(&run(&node(""), &alone)), ["partitions a/c 0.25 0.25 400", "partitions / 0.75 0.25 0"]);
}

#[test]
fn a_partitions_own_activity_is_the_mean_of_its_dies() {
    let mut body = cut("dpx", 0..2, &["pod=a", "pod=b"]);
    for (id, holder, dies) in [(0, "a", [0, 0]), (1, "b", [100, 60])] {
        for (die, percent) in dies.into_iter().enumerate() {
            body +=
                &line(OWN_ACTIVITY, &partition("dpx", id, &format!("pod={holder},xcc_index={die}")), percent);
        }
    }
    body += &line("gpu_umc_activity", &partition("dpx", 0, "pod=a"), 30);
    let run = run(&node(""), &body);
    assert_eq!(rows(&run), ["partitions a/c 0.5 0 200", "partitions b/c 0.5 0.4 200"]);
    assert_eq!(values(&run, "labelgraft_gpu_dram_busy"), [0.0, 0.3]);
}

#[test]
fn the_cards_memory_is_split_by_the_partitions_own_where_each_holder_has_that() {
    for (of_card, holders, expected) in [
        (12, ["", "pod=a", "pod=b"], [3.0, 9.0, 0.0]),
        (12, ["pod=a", "", "pod=b"], [6.0, 6.0, 0.0]),
        (100, ["pod=a", "", "pod=b"], [60.0, 30.0, 10.0]),
    ] {
        let used = |(id, mebibytes)| line("gpu_used_vram", &partition("tpx", id, holders[id]), mebibytes);
        let run = run(&node(""), &[(0, of_card), (1, 10), (2, 30)].map(used).concat());
        let bytes = values(&run, "labelgraft_gpu_memory_used_bytes");
        assert_eq!(bytes, expected.map(|mebibytes| mebibytes * 1_048_576.0));
    }
}

#[test]
fn partitions_that_the_exporter_leaves_out_are_unknown() {
    let held = cut("cpx", 0..1, &["pod=a"]);
    assert_eq!(
        rows(&run(&node(MI300X), &held)),
        ["partitions a/c 0.125 0.063 50", "unknown / 0.875 0.438 350"]
    );
    let unheld = cut("cpx", 0..1, &[]);
    assert_eq!(rows(&run(&node(MI300X), &unheld)), ["unknown / 0.875 0.5 400", "partitions / 0.125 0 0"]);
}

#[test]
fn six_partitions_are_a_whole_card_only_where_the_model_or_the_config_says_so() {
    let body = cut("cpx", 0..6, &["pod=a"; 6]);
    let whole = ["partitions a/c 1 0.5 400"];
    assert_eq!(rows(&run(&node("labels: {amd.com/gpu.product-name: AMD_Instinct_MI300A}"), &body)), whole);
    let configured = config("", "amd", "ledger: {models: {102-X: {mig_slices: 6}}}");
    assert_eq!(rows(&enrich(&configured, &node(""), &body)), whole);
    assert_eq!(rows(&run(&node(""), &body)), ["unknown a/c 0.75 0.375 300", "unknown / 0.25 0.125 100"]);
}

#[test]
fn a_partition_of_no_known_size_or_card_is_not_billed() {
    let without_serials = cut("dpx", 0..2, &["pod=a"]).replace("S1", "");
    let of_new_mode = cut("opx", 0..2, &["pod=a"]);
    let past_the_last = cut("dpx", 0..3, &["pod=a"]);
    let untold =
        |id| line(ACTIVITY, &format!("gpu_id={id},gpu_partition_id=,gpu_compute_partition_type="), 0);
    for body in [untold(0) + &untold(1), without_serials, of_new_mode, past_the_last] {
        let sharings = labels(&run(&node(MI300X), &body), "sharing");
        assert!(!sharings.is_empty() && sharings.iter().all(|it| it == "unknown"), "{sharings:?} of\n{body}");
    }
}

#[test]
fn cards_go_by_their_host_and_number_where_the_serial_does_not_tell_them_apart() {
    for (first, second, expected) in [
        ("", "serial_number=S2", ["S1", "S2"]),
        ("", "", ["n1-gpu0", "n1-gpu1"]),
        ("serial_number=N/A", "serial_number=S2,gpu_partition_id=NA", ["n1-gpu0", "n1-gpu1"]),
    ] {
        let body = line(ACTIVITY, first, 0) + &line(ACTIVITY, &format!("gpu_id=1,{second}"), 0);
        // The same exporter has network cards, with serials and pods.
        let body = body + "nic_total{serial_number=\"N1\",namespace=\"ml\",pod=\"a\",hostname=\"n1\"} 1\n";
        assert_eq!(labels(&run(&node(""), &body), "UUID"), expected);
    }
}

#[test]
fn the_model_is_the_exporters_name_or_the_nodes_or_else_the_part_number() {
    for (of_node, of_series, expected) in [
        (MI300X, "card_series=AMD Instinct MI210", "AMD Instinct MI210"),
        (MI300X, "", "AMD Instinct MI300X OAM"),
        ("", "", "102-X"),
    ] {
        assert_eq!(labels(&run(&node(of_node), &line(ACTIVITY, of_series, 0)), "modelName"), [expected]);
    }
}

#[test]
fn one_partitions_fault_is_its_cards_and_copies_count_once() {
    let of_both =
        |metric, values: [u8; 2]| [0, 1].map(|id| line(metric, &partition("dpx", id, ""), values[id]));
    for (health, unhealthy) in [([1, 1], 0.0), ([1, 0], 1.0)] {
        let body = [of_both("gpu_ecc_uncorrect_total", [3, 3]), of_both("gpu_health", health)];
        let run = run(&node(""), &body.concat().concat());
        assert_eq!(values(&run, "labelgraft_card_unhealthy"), [unhealthy]);
        assert_eq!(values(&run, "labelgraft_card_uncorrectable_ecc_errors_total"), [3.0]);
    }
}

#[test]
fn an_unplaced_container_casts_doubt_only_on_partitions_that_it_could_have() {
    let body = cut("dpx", 0..2, &["pod=a"]);
    for (resource, rest) in
        [("amd.com/dpx_nps2", "unknown"), ("amd.com/gpu", "unknown"), ("amd.com/spx_nps1", "partitions")]
    {
        let run = run(&(node("") + &pod("b", "", &format!("limits: {{{resource}: 1}}"))), &body);
        assert_eq!(labels(&run, "sharing"), ["partitions", rest], "{resource}");
        assert_eq!(values(&run, "labelgraft_gpu_unplaced"), [1.0]);
        assert_eq!(values(&run, "labelgraft_gpu_busy"), [0.5, 0.0], "{resource}");
    }
}

#[test]
fn on_a_node_with_both_vendors_each_ledger_looks_only_for_its_own_holders() {
    let of_nvidia = "DCGM_FI_DEV_GPU_UTIL{UUID=\"GPU-0\",Hostname=\"n1\"} 0\n".to_owned();
    for (kind, body, other) in
        [("amd", line(ACTIVITY, "", 0), "nvidia.com/gpu"), ("dcgm", of_nvidia, "amd.com/gpu")]
    {
        let objects = node("") + &pod("b", "", &format!("limits: {{{other}: 1}}"));
        assert_eq!(rows(&enrich(&config("", kind, ""), &objects, &body)), ["none / 1 0 -"]);
    }
}

#[test]
fn the_one_container_that_is_named_stands_for_all_users_of_its_claim() {
    let claims = "resourceClaims: [{name: x, resourceClaimName: shared}, {name: y, resourceClaimName: own}]";
    let body = line(ACTIVITY, "pod=a", 80);
    for (of_a, expected) in [
        ("[{name: x}]", &["replicas a/c 0.5 0.4 -", "replicas b/c 0.5 0.4 -"][..]),
        // Nothing says which of its claims has this card.
        ("[{name: x}, {name: y}]", &["unknown a/c 1 0.8 -"]),
        ("[{name: x, request: first}]", &["unknown a/c 1 0.8 -"]),
    ] {
        let pods = pod("a", claims, &format!("claims: {of_a}")) + &pod("b", claims, "claims: [{name: x}]");
        assert_eq!(rows(&run(&(node("") + &pods), &body)), expected, "{of_a}");
    }
}
