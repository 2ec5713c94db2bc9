mod holders;
mod jobs;
mod readings;

use std::collections::BTreeSet;
use std::time::Duration;

use super::*;

fn at(elapsed: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(1_790_000_000 + elapsed)
}

fn cluster() -> Cluster {
    Cluster::demo(at(0))
}

fn all_dcgm(elapsed: u64) -> String {
    cluster().gpu_nodes().iter().filter_map(|node| cluster().dcgm(node, at(elapsed))).collect()
}

fn samples(body: &str) -> impl Iterator<Item = &str> {
    body.lines().filter(|line| !line.starts_with('#'))
}

fn label<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = line.split_once(&format!(",{name}=\""))?;
    rest.split('"').next()
}

fn value(line: &str) -> f64 {
    line.rsplit(' ').next().unwrap().parse().unwrap()
}

/// The lines of one `DCGM_FI_` field of one card.
fn card(node: &str, gpu: usize, field: &str, elapsed: u64) -> Vec<String> {
    let prefix = format!("DCGM_FI_{field}{{gpu=\"{gpu}\"");
    let body = cluster().dcgm(node, at(elapsed)).unwrap();
    body.lines().filter(|line| line.starts_with(&prefix)).map(str::to_owned).collect()
}

#[test]
fn the_exporters_report_every_card() {
    let body = all_dcgm(0);
    let cards: BTreeSet<_> = samples(&body).filter_map(|line| label(line, "UUID")).collect();
    let of_amd = cluster().amd("gpu-amd-1", at(0)).unwrap();
    let serials: BTreeSet<_> = samples(&of_amd).filter_map(|line| label(line, "serial_number")).collect();
    assert_eq!((cards.len(), serials.len(), cluster().physical_gpus()), (69, 4, 73));
    assert_eq!(cluster().dcgm("system-1", at(0)), None);
}

#[test]
fn no_series_repeats_and_no_reading_is_impossible() {
    for elapsed in (0..1200).step_by(97) {
        let body = all_dcgm(elapsed)
            + &cluster().amd("gpu-amd-1", at(elapsed)).unwrap()
            + &cluster().kube_state_metrics(0, 1, at(elapsed))
            + &cluster().volcano(at(elapsed));
        let mut seen = BTreeSet::new();
        for line in samples(&body) {
            assert!(seen.insert(line.rsplit_once(' ').unwrap().0), "{line}");
            assert!(value(line).is_sign_positive(), "{line}");
            assert!(!line.starts_with("DCGM_FI_PROF_GR_ENGINE_ACTIVE") || value(line) <= 1.0, "{line}");
        }
    }
}

#[test]
fn the_exporters_name_only_running_pods_of_their_own_node() {
    for elapsed in (0..400).step_by(37) {
        let objects = cluster().objects(at(elapsed));
        let body = all_dcgm(elapsed);
        let named: BTreeSet<_> = samples(&body)
            .filter_map(|l| label(l, "pod").zip(label(l, "Hostname").or(label(l, "hostname"))))
            .collect();
        assert!(named.len() > 20);
        for (name, node) in named {
            let pod = objects["items"]
                .as_array()
                .unwrap()
                .iter()
                .find(|item| item["metadata"]["name"] == name)
                .unwrap();
            assert_eq!(pod["spec"]["nodeName"], node);
            assert!(pod["status"]["containerStatuses"][0]["state"]["running"].is_object());
        }
    }
}

#[test]
fn a_job_ends_in_the_first_half_minute_at_whatever_time_of_day_the_demo_starts() {
    for start in (0..1800).step_by(173) {
        let cluster = Cluster::demo(at(start));
        let is_held = |elapsed| {
            let body = cluster.dcgm("gpu-h100-2", at(start + elapsed)).unwrap();
            body.contains("pod=\"eval-")
        };
        assert_eq!([0, 10, 30].map(is_held), [true, true, false], "started at {start}");
    }
}

#[test]
fn energy_is_the_integral_of_power_while_jobs_come_and_go() {
    let read = |field, elapsed| value(&card("gpu-a100-1", 3, field, elapsed)[0]);
    let joules: f64 = (0..240).step_by(2).map(|second| 2.0 * read("DEV_POWER_USAGE", second + 1)).sum();
    let counted = (read("DEV_TOTAL_ENERGY_CONSUMPTION", 240) - read("DEV_TOTAL_ENERGY_CONSUMPTION", 0)) / 1e3;
    assert!((counted / joules - 1.0).abs() < 0.01, "{counted} J counted, {joules} J drawn");
}

#[test]
fn mig_instances_repeat_the_boards_power_and_have_no_utilisation() {
    let power = card("gpu-mig-1", 0, "DEV_POWER_USAGE", 0);
    let profiles: Vec<_> = power.iter().filter_map(|line| label(line, "GPU_I_PROFILE")).collect();
    assert_eq!(profiles, ["3g.40gb", "2g.20gb", "1g.10gb", "1g.10gb"]);
    assert!(power.iter().all(|line| value(line) == value(&power[0])));
    assert_eq!(label(&power[3], "pod"), None);
    assert!(card("gpu-mig-1", 0, "DEV_GPU_UTIL", 0).is_empty());
}

#[test]
fn time_slicing_comes_in_both_forms() {
    let copies = card("gpu-sliced-1", 0, "DEV_GPU_UTIL", 0);
    assert_eq!(copies.len(), 2);
    assert!(copies.iter().all(|line| label(line, "vgpu").is_some() && value(line) == value(&copies[0])));

    let [total, first, second] = &card("gpu-sliced-1", 1, "DEV_FB_USED", 0)[..] else {
        panic!("not three series")
    };
    assert_eq!(label(total, "pod"), None);
    assert_eq!(value(total), value(first) + value(second));
}

#[test]
fn vgpu_and_privileged_pods_are_busy_but_never_named() {
    for (node, gpu) in [("gpu-vgpu-1", 0), ("gpu-h100-3", 7)] {
        let line = &card(node, gpu, "DEV_GPU_UTIL", 0)[0];
        assert!(label(line, "pod").is_none() && value(line) > 10.0, "{line}");
    }
}

#[test]
fn an_xid_leaves_the_window_but_stays_the_last_code() {
    let counted = |elapsed| all_dcgm(elapsed).contains(",xid=\"48\"} 1");
    assert!(counted(0) && !counted(400));
    assert_eq!(value(&card("gpu-a100-2", 2, "DEV_XID_ERRORS", 400)[0]), 48.0);
}

#[test]
fn shards_split_the_series_between_them() {
    let [whole, first, second] =
        [(0, 1), (0, 2), (1, 2)].map(|(n, of)| cluster().kube_state_metrics(n, of, at(0)));
    let mut joined: Vec<_> = samples(&first).chain(samples(&second)).collect();
    let mut expected: Vec<_> = samples(&whole).collect();
    joined.sort_unstable();
    expected.sort_unstable();
    assert_eq!(joined, expected);
    assert!(first.contains("kube_pod_info{") && second.contains("kube_pod_info{"));
}

#[test]
fn a_queue_requests_what_it_holds_and_waits_for() {
    let body = cluster().volcano(at(0));
    for (family, thousandths) in [("allocated", 12_000), ("request", 20_000)] {
        let labels = r#"{queue_name="pretrain",resource="nvidia.com/gpu"}"#;
        assert!(body.contains(&format!("volcano_queue_{family}_scalar_resources{labels} {thousandths}\n")));
    }
}
