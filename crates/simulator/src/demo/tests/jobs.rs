//! The objects of jobs and queues, held against the pods and nodes.

use super::*;

fn objects(elapsed: u64) -> Vec<Value> {
    cluster().objects(at(elapsed))["items"].as_array().unwrap().clone()
}

fn named<'a>(objects: &'a [Value], kind: &str, name: &str) -> &'a Value {
    objects.iter().find(|object| object["kind"] == kind && object["metadata"]["name"] == name).unwrap()
}

fn dependents<'a>(objects: &'a [Value], kind: &str, owner: &Value) -> Vec<&'a Value> {
    let is_owned =
        |object: &Value| object["metadata"]["ownerReferences"][0]["uid"] == owner["metadata"]["uid"];
    objects.iter().filter(|object| object["kind"] == kind && is_owned(object)).collect()
}

fn gpus(resources: &Value) -> usize {
    resources["nvidia.com/gpu"].as_str().map_or(0, |count| count.parse().unwrap())
}

fn requested_gpus(pod: &Value) -> usize {
    gpus(&pod["spec"]["containers"][0]["resources"]["requests"])
}

/// The free cards of each node that hands out whole ones.
fn free_gpus(objects: &[Value]) -> Vec<usize> {
    let offers_whole_cards = |node: &&Value| {
        node["metadata"]["labels"]["nvidia.com/gpu.replicas"] == "1" && node["spec"]["unschedulable"] != true
    };
    let free = |node: &Value| {
        let pods = objects
            .iter()
            .filter(|pod| pod["kind"] == "Pod" && pod["spec"]["nodeName"] == node["metadata"]["name"]);
        let unfinished =
            pods.filter(|pod| matches!(pod["status"]["phase"].as_str(), Some("Pending" | "Running")));
        gpus(&node["status"]["allocatable"]) - unfinished.map(requested_gpus).sum::<usize>()
    };
    objects.iter().filter(offers_whole_cards).map(free).collect()
}

#[test]
fn a_gang_waits_while_enough_gpus_are_free_but_no_node_has_room() {
    for elapsed in (0..400).step_by(43) {
        let objects = objects(elapsed);
        let job = named(&objects, "Job", "long-context");
        let pods = dependents(&objects, "Pod", job);
        assert_eq!(pods.iter().map(|pod| requested_gpus(pod)).collect::<Vec<_>>(), [4, 4]);
        let free = free_gpus(&objects);
        assert!(free.iter().sum::<usize>() >= 8 && free.iter().all(|count| *count < 4), "{free:?}");

        assert_eq!(job["status"]["state"]["phase"], "Pending");
        for waiting in [pods, dependents(&objects, "PodGroup", job)].concat() {
            let message = waiting["status"]["conditions"][0]["message"].as_str().unwrap();
            assert!(
                message.ends_with("0/15 nodes are unavailable: 15 Insufficient nvidia.com/gpu."),
                "{message}"
            );
        }
    }
}

#[test]
fn kueue_holds_a_job_with_no_pods_for_want_of_quota() {
    let objects = objects(0);
    let job = named(&objects, "Job", "query-rewriter");
    assert_eq!(job["spec"]["suspend"], true);
    assert_eq!(job["spec"]["parallelism"], 2);
    assert_eq!(requested_gpus(&job["spec"]["template"]), 2);
    assert!(dependents(&objects, "Pod", job).is_empty());

    let local = named(
        &objects,
        "LocalQueue",
        job["metadata"]["labels"]["kueue.x-k8s.io/queue-name"].as_str().unwrap(),
    );
    assert_eq!(local["metadata"]["namespace"], job["metadata"]["namespace"]);
    let queue = named(&objects, "ClusterQueue", local["spec"]["clusterQueue"].as_str().unwrap());
    assert_eq!(queue["spec"]["resourceGroups"][0]["flavors"][0]["resources"][0]["nominalQuota"], "4");
    assert_eq!(queue["status"]["flavorsUsage"][0]["resources"][0]["total"], "1");
    assert_eq!(queue["status"]["pendingWorkloads"], 1);
    let reason = &dependents(&objects, "Workload", job)[0]["status"]["conditions"][0]["message"];
    assert!(reason.as_str().unwrap().ends_with(", 1 more needed"), "{reason}");
}

#[test]
fn each_pod_of_a_job_leads_to_an_object_in_the_same_state() {
    let objects = objects(30);
    let mut seen = BTreeSet::new();
    for pod in objects.iter().filter(|object| object["kind"] == "Pod") {
        let owner = &pod["metadata"]["ownerReferences"][0];
        if !owner["kind"].as_str().is_some_and(|kind| kind.ends_with("Job")) {
            continue;
        }
        let job = objects.iter().find(|object| object["metadata"]["uid"] == owner["uid"]).unwrap();
        let last_condition = job["status"]["conditions"].as_array().and_then(|all| all.last());
        let state = job["status"]["state"].get("phase").or(last_condition.map(|last| &last["type"]));
        let state = state.and_then(Value::as_str).unwrap_or("no condition");
        seen.insert(format!(
            "{} {}: {state}",
            job["apiVersion"].as_str().unwrap(),
            pod["status"]["phase"].as_str().unwrap()
        ));
    }
    let expected = [
        "batch.volcano.sh/v1alpha1 Failed: Failed",
        "batch.volcano.sh/v1alpha1 Pending: Pending",
        "batch.volcano.sh/v1alpha1 Running: Running",
        "batch.volcano.sh/v1alpha1 Succeeded: Completed",
        "batch/v1 Failed: Failed",
        "batch/v1 Running: no condition",
        "batch/v1 Succeeded: Complete",
        "kubeflow.org/v1 Running: Running",
    ];
    assert_eq!(Vec::from_iter(seen), expected);
}

#[test]
fn a_volcano_queue_has_its_limit_and_what_it_holds() {
    let objects = objects(0);
    let queue = named(&objects, "Queue", "pretrain");
    assert_eq!(gpus(&queue["spec"]["capability"]), 20);
    assert_eq!(gpus(&queue["status"]["allocated"]), 12);
}
