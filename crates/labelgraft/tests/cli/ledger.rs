//! The GPU ledger against values worked out by hand. Its sums are tested on random nodes in `labelgraft-aggregate`.

use std::collections::BTreeMap;

use crate::sandbox::{Run, config, enrich};

const UTIL: &str = "DCGM_FI_DEV_GPU_UTIL";
const RATIO: &str = "DCGM_FI_DEV_GPU_UTIL_RATIO";
const ENGINE: &str = "DCGM_FI_PROF_GR_ENGINE_ACTIVE";
const POWER: &str = "DCGM_FI_DEV_POWER_USAGE";

/// A series of the card `GPU-0`, a model `M`. In `labels`, `pod=a` is the container `c` of `ml/a`.
pub(crate) fn line(metric: &str, labels: &str, value: impl std::fmt::Display) -> String {
    let mut all = BTreeMap::from([("UUID", "GPU-0"), ("gpu", "0"), ("modelName", "M")]);
    all.extend(
        labels.contains("pod=").then_some([("namespace", "ml"), ("container", "c")]).into_iter().flatten(),
    );
    all.extend(labels.split(',').filter_map(|label| label.split_once('=')));
    let labels: Vec<_> = all.iter().map(|(name, value)| format!("{name}=\"{value}\"")).collect();
    format!("{metric}{{{}}} {value}\n", labels.join(","))
}

pub(crate) fn run(model: &str, objects: &str, lines: &[String]) -> Run {
    let keys = format!("node: n1, keep: [], prefix: P_, ledger: {{models: {{M: {{{model}}}}}}}");
    enrich(&config("", "dcgm", &keys), objects, &lines.concat())
}

/// Each row as `sharing pod/container share busy watts`, to three places; `-` for a gauge that is left out.
/// A row that has a MIG profile starts with `sharing:profile`.
pub(crate) fn rows(run: &Run) -> Vec<String> {
    let all = run.series();
    let shares = all.iter().filter(|series| series.name == "labelgraft_gpu_share");
    let row = |share: &crate::sandbox::Series| {
        let gauge = |name| {
            let series = all.iter().find(|series| series.name == name && series.labels == share.labels);
            series.map_or("-".to_owned(), |series| ((series.value * 1000.0).round() / 1000.0).to_string())
        };
        let gauges = ["labelgraft_gpu_share", "labelgraft_gpu_busy", "labelgraft_gpu_power_watts"]
            .map(gauge)
            .join(" ");
        let profile = share.labels.get("mig_profile").map(|it| format!(":{it}")).unwrap_or_default();
        format!("{}{profile} {}/{} {gauges}", share.get("sharing"), share.get("pod"), share.get("container"))
    };
    shares.map(row).collect()
}

pub(crate) fn node(metadata: &str) -> String {
    format!("- {{kind: Node, metadata: {{name: n1, {metadata}}}}}\n")
}

#[track_caller]
fn assert_rows(model: &str, objects: &str, lines: &[String], expected: &[&str]) {
    assert_eq!(rows(&run(model, objects, lines)), expected);
}

#[test]
fn a_whole_card_goes_to_its_pod_or_to_no_one() {
    let card = |labels| [line(UTIL, labels, 80), line(ENGINE, labels, 0.5), line(POWER, labels, 300)];
    assert_rows("", &node(""), &card("pod=a"), &["none a/c 1 0.8 300"]);
    assert_rows("idle_watts: 50", &node(""), &card(""), &["none / 1 0.8 300"]);
    let sliced = node("labels: {nvidia.com/gpu.sharing-strategy: time-slicing}");
    assert_rows("", &sliced, &card("pod=a"), &["unknown a/c 1 0.8 300"]);
    assert_rows("", &sliced, &card(""), &["none / 1 0.8 300"]);
}

#[test]
fn old_and_new_names_count_and_sentinels_do_not() {
    let old = "{uuid=\"GPU-0\",pod_namespace=\"ml\",pod_name=\"a\",container_name=\"c\"}";
    for [activity, power] in [
        [format!("dcgm_gpu_utilization{old} 25\n"), format!("dcgm_power_usage{old} 90\n")],
        [line("dcgm_fi_dev_gpu_util", "pod=a", 25), line("dcgm_fi_dev_power_usage", "pod=a", 90)],
        [
            line("DCGM_FI_DEV_GPU_UTIL_RATIO", "pod=a", 0.25),
            line("DCGM_FI_DEV_BOARD_POWER_WATTS", "pod=a", 90),
        ],
        [
            line(UTIL, "pod=a", 101) + &line("DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO", "pod=a", 0.25),
            line(POWER, "pod=a", 90),
        ],
    ] {
        assert_rows("", &node(""), &[activity, power], &["none a/c 1 0.25 90"]);
    }
    let sentinels = [line(UTIL, "pod=a", 4294967295u32), line(POWER, "pod=a", 140737488355328u64)];
    assert_rows("", &node(""), &sentinels, &["none a/c 1 - -"]);
}

#[test]
fn the_utilisation_ratio_is_a_percentage_only_where_a_card_passes_1() {
    let cards = |first: f64, second: f64| [line(RATIO, "pod=a", first), line(RATIO, "UUID=GPU-1", second)];
    assert_rows("", &node(""), &cards(0.87, 1.0), &["none a/c 1 0.87 -", "none / 1 1 -"]);
    assert_rows("", &node(""), &cards(87.0, 1.0), &["none a/c 1 0.87 -", "none / 1 0.01 -"]);
    assert_rows("", &node(""), &cards(1.0, 87.0), &["none a/c 1 0.01 -", "none / 1 0.87 -"]);
}

#[test]
fn a_sentinel_a_pods_own_value_or_another_field_does_not_make_the_ratio_a_percentage() {
    for sentinel in [4294967295.0, 42949672.95] {
        let cards = [line(RATIO, "pod=a", 0.87), line(RATIO, "UUID=GPU-1", sentinel)];
        assert_rows("", &node(""), &cards, &["none a/c 1 0.87 -", "none / 1 - -"]);
    }
    let over_the_maximum = [line(RATIO, "", 0.87), line(RATIO, "pod=a", 1.3)];
    assert_rows("", &node(""), &over_the_maximum, &["none a/c 1 0.87 -"]);
    let both_names = [line(RATIO, "pod=a", 0.87), line(UTIL, "UUID=GPU-1", 40)];
    assert_rows("", &node(""), &both_names, &["none a/c 1 0.87 -", "none / 1 0.4 -"]);
}

fn instance(id: u8, profile: &str, holder: &str, engine: f64) -> String {
    let labels = format!("GPU_I_ID={id},GPU_I_PROFILE={profile},{holder}");
    [line(UTIL, &labels, 0), line(ENGINE, &labels, engine), line(POWER, &labels, 280)].concat()
}

#[test]
fn mig_counts_slices_and_the_boards_power_once() {
    let card = [
        instance(1, "3g.40gb", "pod=a", 0.7),
        instance(2, "2g.20gb", "pod=b", 0.35),
        instance(3, "1g.10gb+me", "", 0.0),
    ];
    assert_rows(
        "",
        &node(""),
        &card,
        &[
            "mig:3g.40gb a/c 0.429 0.3 168",
            "mig:2g.20gb b/c 0.286 0.1 112",
            "mig:1g.10gb.me / 0.143 0 0",
            "mig / 0.143 0 0",
        ],
    );
    assert_rows(
        "idle_watts: 70",
        &node(""),
        &card,
        &[
            "mig:3g.40gb a/c 0.429 0.3 187.5",
            "mig:2g.20gb b/c 0.286 0.1 72.5",
            "mig:1g.10gb.me / 0.143 0 10",
            "mig / 0.143 0 10",
        ],
    );
    assert_rows(
        "mig_slices: 4",
        &node(""),
        &card,
        &["mig:3g.40gb a/c 0.5 0.35 168", "mig:2g.20gb b/c 0.333 0.117 112", "mig:1g.10gb.me / 0.167 0 0"],
    );
    for (model, expected) in [
        ("NVIDIA A30", ["mig:1g.6gb a/c 0.25 0.25 280", "mig / 0.75 0 0"]),
        ("NVIDIA-RTX-PRO-6000-Blackwell-Server-Edition", ["mig:1g.6gb a/c 0.25 0.25 280", "mig / 0.75 0 0"]),
        ("NVIDIA RTX A3000", ["mig:1g.6gb a/c 0.143 0.143 280", "mig / 0.857 0 0"]),
    ] {
        assert_rows(
            "",
            &node(""),
            &[instance(1, "1g.6gb", &format!("pod=a,modelName={model}"), 1.0)],
            &expected,
        );
    }
}

#[test]
fn a_sliced_instance_is_split_by_pod_and_a_stray_one_keeps_its_activity() {
    let shared = ["pod=a,vgpu=0", "pod=a,vgpu=1,container=d", "pod=b,vgpu=2"]
        .map(|holder| instance(1, "4g.40gb", holder, 0.5));
    let card = [shared.concat(), instance(2, "2g.20gb", "", 1.0)];
    let expected = [
        "mig:4g.40gb a/c 0.125 0.063 35",
        "mig:4g.40gb a/d 0.125 0.063 35",
        "mig:4g.40gb b/c 0.25 0.125 70",
        "mig:2g.20gb / 0.25 0.25 130",
        "mig / 0.25 0 10",
    ];
    assert_rows("mig_slices: 8, idle_watts: 40", &node(""), &card, &expected);
}

#[test]
fn a_holder_and_the_free_part_have_a_row_for_each_profile() {
    let card = |holder| {
        [
            instance(1, "1g.10gb", holder, 1.0),
            instance(2, "1g.10gb", holder, 0.4),
            instance(3, "1g.20gb", holder, 0.7),
            instance(4, "1g.10gb", "", 0.0),
            instance(5, "2g.20gb", "", 0.0),
        ]
    };
    let held = [
        "mig:1g.10gb a/c 0.286 0.2 186.667",
        "mig:1g.20gb a/c 0.143 0.1 93.333",
        "mig:1g.10gb / 0.143 0 0",
        "mig:2g.20gb / 0.286 0 0",
        "mig / 0.143 0 0",
    ];
    assert_rows("", &node(""), &card("pod=a"), &held);
    let free = [
        "mig:1g.10gb / 0.429 0.2 120",
        "mig:1g.20gb / 0.143 0.1 40",
        "mig:2g.20gb / 0.286 0 80",
        "mig / 0.143 0 40",
    ];
    assert_rows("", &node(""), &card(""), &free);
}

#[test]
fn the_free_replicas_of_an_instance_have_its_profile() {
    let sliced = node("labels: {nvidia.com/mig-7g.80gb.count: '1', nvidia.com/mig-7g.80gb.replicas: '4'}");
    let expected = ["mig:7g.80gb a/c 0.25 0.5 280", "mig:7g.80gb / 0.75 0 0"];
    assert_rows("", &sliced, &[instance(1, "7g.79gb", "pod=a,vgpu=0", 0.5)], &expected);
}

#[test]
fn a_profile_is_spelt_as_its_node_spells_it_whoever_holds_it() {
    let offering = |capacity: &str| {
        format!("- {{kind: Node, metadata: {{name: n1}}, status: {{capacity: {{{capacity}}}}}}}\n")
    };
    let asking = "- {kind: Pod, metadata: {namespace: ml, name: a, labels: {mig_profile: forged}}, \
                  spec: {nodeName: n1, containers: [{name: c, resources: {limits: {nvidia.com/mig-1g.9gb: '1'}}}]}}\n";
    for (objects, expected) in [
        (offering("nvidia.com/mig-1g.12gb: '1'"), "1g.12gb"),
        (offering("nvidia.com/mig-1g.12gb.shared: '0'"), "1g.12gb"),
        (offering("nvidia.com/mig-1g.10gb: '1', nvidia.com/mig-1g.12gb: '1'"), "1g.12gb"),
        (offering("nvidia.com/mig-1g.24gb: '1', nvidia.com/mig-1g.12gb.me: '1'"), "1g.11gb"),
        (node("labels: {nvidia.com/mig-1g.12gb.count: '1'}"), "1g.12gb"),
        (node("labels: {nvidia.com/gpu.product: NVIDIA-H100-NVL-MIG-1g.12gb-SHARED}"), "1g.12gb"),
        (node("") + asking, "1g.11gb"),
    ] {
        for holder in ["pod=a,mig_profile=forged", ""] {
            let all = run("", &objects, &[instance(1, "1g.11gb", holder, 0.5)]).series();
            let first = all.iter().find(|series| series.name == "labelgraft_gpu_share").expect("a row");
            assert_eq!(first.get("mig_profile"), expected, "{objects}");
        }
    }
}

#[test]
fn a_whole_card_has_no_profile_whatever_labels_the_exporter_copies() {
    let card = [line(UTIL, "pod=a,mig_profile=1g.5gb,GPU_I_PROFILE=1g.5gb", 80)];
    assert_rows("", &node(""), &card, &["none a/c 1 0.8 -"]);
}

#[test]
fn replicas_hold_their_part_of_a_card_in_both_of_the_exporters_forms() {
    let holders = ["pod=a,vgpu=0", "pod=a,vgpu=1", "pod=b,vgpu=2"];
    let each = |metric, values: [u32; 3]| {
        holders.iter().zip(values).map(|(it, value)| line(metric, it, value)).collect()
    };
    let four = node("labels: {nvidia.com/gpu.replicas: '4', nvidia.com/gpu.sharing-strategy: time-slicing}");
    let by_share = ["replicas a/c 0.5 0.4 40", "replicas b/c 0.25 0.2 20", "replicas / 0.25 0 0"];
    let copies = [each(UTIL, [60; 3]), each(POWER, [60; 3])];
    assert_rows("", &four, &copies, &by_share);
    assert_rows("", &node(""), &copies, &["replicas a/c 0.667 0.4 40", "replicas b/c 0.333 0.2 20"]);

    let measured = |values| [line(UTIL, "", 60), each(UTIL, values), each(POWER, [60; 3])];
    let expected = ["replicas a/c 0.5 0.15 20", "replicas b/c 0.25 0.45 35", "replicas / 0.25 0 5"];
    assert_rows("idle_watts: 20", &four, &measured([10, 10, 30]), &expected);
    assert_rows("", &four, &measured([0, 0, 0]), &by_share);
    assert_rows("", &four, &measured([10, 10, 4294967295]), &by_share);
    assert_rows("", &node(""), &[line(UTIL, "", 60), line(UTIL, "pod=a", 55)], &["none a/c 1 0.6 -"]);
}

#[test]
fn the_pods_own_values_are_not_taken_for_a_missing_total() {
    let card = [line(UTIL, "pod=a,vgpu=0", 10), line(UTIL, "pod=b,vgpu=1", 70)];
    assert_rows("", &node(""), &card, &["replicas a/c 0.5 - -", "replicas b/c 0.5 - -"]);
}

#[test]
fn a_replica_that_two_containers_name_counts_once() {
    let card = ["pod=a,vgpu=0", "pod=a,vgpu=0,container=d", "pod=b,vgpu=1"].map(|it| line(UTIL, it, 80));
    assert_rows(
        "",
        &node(""),
        &card,
        &["replicas a/c 0.25 0.2 -", "replicas a/d 0.25 0.2 -", "replicas b/c 0.5 0.4 -"],
    );
}

#[test]
fn containers_that_share_a_dra_claim_split_the_card() {
    let card = ["pod=a,dra_claim_name=x", "pod=a,container=d,dra_claim_name=x"]
        .map(|it| line(UTIL, it, 0) + &line(POWER, it, 30));
    assert_rows("idle_watts: 50", &node(""), &card, &["replicas a/c 0.5 0 15", "replicas a/d 0.5 0 15"]);
}

const VOLCANO: &str =
    "annotations: {volcano.sh/node-vgpu-register: 'GPU-0,10,40000,NVIDIA,true:GPU-1,10,40000,NVIDIA,true:'}";

/// A running pod whose containers `c`, `d`, ... have these limits.
fn pod(name: &str, annotation: &str, limits: &[&str]) -> String {
    let container = |(name, limits)| format!("{{name: {name}, resources: {{limits: {{{limits}}}}}}}");
    let containers: Vec<_> = ('c'..).zip(limits).map(container).collect();
    format!(
        "- {{kind: Pod, metadata: {{namespace: ml, name: {name}, annotations: {{{annotation}}}}}, \
         spec: {{nodeName: n1, containers: [{}]}}, status: {{phase: Running}}}}\n",
        containers.join(",")
    )
}

fn volcano_pod(name: &str, record: &str, limits: &[&str]) -> String {
    pod(name, &format!("volcano.sh/vgpu-ids-new: '{record}'"), limits)
}

#[test]
fn vgpu_holders_come_from_annotations() {
    let card = [line(UTIL, "", 60), line(POWER, "", 160)];
    let one = "volcano.sh/vgpu-number: 1";
    let a = volcano_pod("a", "GPU-0,NVIDIA,20000,30:;", &[one]);
    let b = volcano_pod(
        "b",
        ",,0,0:;GPU-0,NVIDIA,4000,1:;",
        &["", "volcano.sh/vgpu-memory: 4k, volcano.sh/vgpu-cores: 25"],
    );
    let gone = [
        a.replace("name: a", "name: done").replace("Running", "Succeeded"),
        a.replace("name: a", "name: elsewhere").replace("n1", "n2"),
    ];
    let objects = node(VOLCANO) + &a + &b + &gone.concat();
    assert_rows(
        "idle_watts: 40",
        &objects,
        &card,
        &["vgpu a/c 0.5 0.4 100", "vgpu b/d 0.25 0.2 50", "vgpu / 0.25 0 10"],
    );
    assert_rows("", &node(VOLCANO), &card, &["vgpu / 1 0.6 160"]);
    for still_there in [
        a.replace("name: a", "name: a, deletionTimestamp: '2026-01-01T00:00:00Z'"),
        a.replace("Running", "Running, containerStatuses: [{name: c, state: {waiting: {}}}]"),
    ] {
        assert_rows("", &(node(VOLCANO) + &still_there), &card, &["vgpu a/c 0.5 0.6 160", "vgpu / 0.5 0 0"]);
    }

    let hami = |name| {
        pod(name, "hami.io/vgpu-devices-allocated: 'GPU-0[1-2],NVIDIA,80,0:;'", &["nvidia.com/gpumem: 80"])
    };
    let objects = node(r#"annotations: {hami.io/node-nvidia-register: '[{"id":"GPU-0","devmem":100}]'}"#)
        + &hami("a")
        + &hami("b");
    assert_rows("", &objects, &card, &["vgpu a/c 0.5 0.3 80", "vgpu b/c 0.5 0.3 80"]);
    assert_rows(
        "",
        &objects,
        &[instance(1, "3g.40gb", "", 0.7)],
        &["vgpu a/c 0.5 0.15 140", "vgpu b/c 0.5 0.15 140"],
    );
}

#[test]
fn a_false_record_holds_nothing_and_is_counted() {
    let one = "volcano.sh/vgpu-number: 1";
    for (record, limits, reason) in [
        ("GPU-9,NVIDIA,100,10:;", one, "unknown_card"),
        ("GPU-0,NVIDIA,100,10:;", "cpu: 1", "no_gpu_limit"),
        ("GPU-0,NVIDIA,100,10:GPU-1,NVIDIA,100,10:;", one, "over_limit"),
        ("GPU-0,NVIDIA,0,0:;", one, "empty_record"),
        ("GPU-0,NVIDIA,-5,10:;", one, "malformed_record"),
        ("GPU-0,NVIDIA,100,101:;", one, "malformed_record"),
        ("GPU-0,NVIDIA,99999999999999999999999,10:;", one, "malformed_record"),
        ("GPU-0,NVIDIA,40001,10:;", one, "malformed_record"),
        ("nonsense", one, "malformed_record"),
    ] {
        let run =
            run("", &(node(VOLCANO) + &volcano_pod("forger", record, &[limits])), &[line(UTIL, "", 50)]);
        assert_eq!(rows(&run), ["vgpu / 1 0.5 -"], "{record}");
        assert_eq!(run.stderr, format!("warning: GPU records ignored: 1 ({reason})\n"));
    }
    let objects =
        node(VOLCANO) + &volcano_pod("forger", "GPU-0,NVIDIA,100,10:;", &[one]) + &pod("a", "", &[]);
    let run = run("", &objects, &[line(UTIL, "pod=a", 50)]);
    assert_eq!(
        (rows(&run), &*run.stderr),
        (vec!["none a/c 1 0.5 -".to_owned()], "warning: GPU records ignored: 1 (held_by_other)\n")
    );
}

#[test]
fn suspects_are_named_and_hold_nothing() {
    let with = |name, container: &str| pod(name, "", &[""]).replace("resources: {limits: {}}", container);
    let visible = |value| format!("env: [{{name: NVIDIA_VISIBLE_DEVICES, value: '{value}'}}]");
    let privileged = "securityContext: {privileged: true}";
    let debugged = |name, state| {
        pod(name, "", &[""])
            .replace(
                "nodeName: n1",
                &format!("nodeName: n1, ephemeralContainers: [{{name: e, {privileged}}}]"),
            )
            .replace(
                "Running",
                &format!("Running, ephemeralContainerStatuses: [{{name: e, state: {{{state}: {{}}}}}}]"),
            )
    };
    let objects = [
        node(""),
        debugged("debugged", "running"),
        debugged("debugged-once", "terminated"),
        with("leaving, deletionTimestamp: '2026-01-01T00:00:00Z'", privileged),
        with("nic", &(visible("all") + ", resources: {limits: {nvidia.com/hostdev: 1}}")),
        with("root", privileged),
        with("all", &visible("all")),
        with("named", &visible("GPU-0, GPU-7")),
        with("void", &visible("void")),
        with("given", &(visible("all") + ", resources: {limits: {nvidia.com/gpu: 1}}")),
        with("waiting", privileged).replace("Running", "Pending"),
        with("driver, ownerReferences: [{kind: DaemonSet, name: d, controller: true}]", privileged),
    ];
    let run = run("", &objects.concat(), &[line(UTIL, "", 90)]);
    assert_eq!(rows(&run), ["none / 1 0.9 -"]);
    let suspects = run.series().into_iter().filter(|series| series.name == "labelgraft_gpu_access_info");
    let suspects: Vec<_> = suspects
        .map(|it| ["workload", "access", "UUID", "node"].map(|label| it.get(label)).join(" "))
        .collect();
    assert_eq!(
        suspects,
        [
            "all visible_devices  n1",
            "debugged privileged  n1",
            "leaving privileged  n1",
            "named visible_devices GPU-0 n1",
            "nic visible_devices  n1",
            "root privileged  n1"
        ]
    );
}

#[test]
fn the_ledger_can_be_rolled_up_or_switched_off() {
    let scrape = line(UTIL, "pod=a", 50) + &line(UTIL, "UUID=GPU-1", 0);
    let keys = "keep: [], rollups: {held: {of: labelgraft_gpu_share, where: {pod: '*'}}}";
    assert!(enrich(&config("", "dcgm", keys), &node(""), &scrape).stdout.ends_with("\nheld 1\n"));
    assert_eq!(enrich(&config("", "dcgm", "keep: [], ledger: false"), &node(""), &scrape).stdout, "");
}
