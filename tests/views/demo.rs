//! The rules and every shipped query, over the first minutes of the demo's cluster.

use std::collections::BTreeSet;

use labelgraft_tests::{Proxy, Question, Replay, Sample};
use serde_json::Value;

use crate::demo_scrapes::scrapes;
use crate::manual;
use crate::shipped::{self, Query, fill, items, parse, regex, text};

/// A node fails in minute 1, and the rules say 35 minutes later whether it recovered.
const LAST_MINUTE: usize = 37;
/// The hung job has then hung for long enough to fire its alert, and has yet to go on.
const WHILE_HUNG: usize = 34;

#[test]
fn every_query_has_data() {
    let scrapes = scrapes(LAST_MINUTE);
    the_demo_command_serves_the_same_series(&scrapes);

    let mut questions = Vec::new();
    for dashboard in &shipped::dashboards() {
        questions.extend(each_panel_shows_a_number(dashboard));
        questions.extend(each_variable_offers_values_that_the_panels_know(dashboard, &scrapes));
    }
    questions.extend(the_figures_are_those_of_the_simulated_cluster());
    questions.extend(the_telling_workloads_are_recognised());
    questions.extend(the_autoscalers_get_their_readings());

    questions.extend(manual::queries().iter().map(|query| has(query)));

    let mut replay = Replay::default();
    scrapes.iter().for_each(|samples| replay.push(samples));
    replay.assert_answers(&questions);
}

/// The demo may be of any age when it is scraped, so this asks only for what every minute has.
fn the_demo_command_serves_the_same_series(scrapes: &[Vec<Sample>]) {
    let names = |samples: &[Sample]| -> BTreeSet<String> {
        let served = samples.iter().filter(|sample| sample.label("job") != "own" && sample.name != "up");
        served.map(|sample| sample.name.clone()).collect()
    };
    let lasting = scrapes.iter().map(|samples| names(samples)).reduce(|all, next| &all & &next).unwrap();
    let lacking = &lasting - &names(&Proxy::demo().scrape().samples);
    assert!(lacking.is_empty(), "the demo lacks {lacking:?}");
}

/// Every container of the demo is on a card. The table of those that are not has a case of its own.
fn queries_of_the_demo(dashboard: &Value) -> Vec<Query> {
    let mut queries = shipped::queries(dashboard);
    queries.retain(|query| !query.place.contains("Unplaced containers"));
    queries
}

/// The numbers that a panel would show at some time from [`WHILE_HUNG`] to [`LAST_MINUTE`].
fn numbers(query: &Query, chosen: &[(&str, &str)]) -> String {
    // Grafana makes it four scrape intervals.
    let expr = fill(&query.expr.replace("$__rate_interval", "4m"), chosen);
    let minutes = LAST_MINUTE - WHILE_HUNG + 1;
    format!("last_over_time((({expr}) > -Inf < Inf)[{minutes}m:1m])")
}

fn each_panel_shows_a_number(dashboard: &Value) -> Vec<Question> {
    let question = |query: &Query| Question {
        about: format!("{} has data", query.place),
        minute: LAST_MINUTE,
        query: numbers(query, &[]),
    };
    queries_of_the_demo(dashboard).iter().map(question).collect()
}

/// A filter on a label that a series lacks would pass under "All", and empty the panel otherwise.
fn each_variable_offers_values_that_the_panels_know(
    dashboard: &Value,
    scrapes: &[Vec<Sample>],
) -> Vec<Question> {
    let label_values = regex(r"^label_values\((.+), (\w+)\)$");
    let queries = queries_of_the_demo(dashboard);
    let mut questions = Vec::new();
    // The first two are the data source, and the cluster, for which a lone Prometheus has no label.
    for variable in items(&dashboard["templating"]["list"]).skip(2) {
        let name = text(&variable["name"]);
        let (_, [selector, label]) =
            label_values.captures(text(&variable["query"])).expect("a query").extract();
        let selector = fill(selector, &[]);
        let mut scraped: BTreeSet<_> =
            scrapes[LAST_MINUTE].iter().map(|sample| sample.label(label)).collect();
        scraped.remove("");

        for query in queries.iter().filter(|query| query.expr.contains(&format!("${name}\""))) {
            let offered_and_known = |value: &&str| {
                let offered = selector.replacen('{', &format!("{{{label}={value:?}, "), 1);
                format!(
                    "group(last_over_time({offered}[1h])) and group({})",
                    numbers(query, &[(name, value)])
                )
            };
            questions.push(Question {
                about: format!("{} has data for some {name}", query.place),
                minute: LAST_MINUTE,
                query: scraped.iter().map(offered_and_known).collect::<Vec<_>>().join(" or "),
            });
        }
    }
    questions
}

fn has(query: &str) -> Question {
    Question { about: "has a series".to_owned(), minute: WHILE_HUNG, query: query.to_owned() }
}

/// The query gives something, and all that it gives is near `expected`.
fn near(query: &str, expected: f64, tolerance: f64) -> Question {
    let farthest = format!("max(abs(({query}) - {expected}))");
    Question {
        about: format!("is {expected}"),
        minute: WHILE_HUNG,
        query: format!("{farthest} <= {tolerance}"),
    }
}

/// The query gives something, and all that it gives has this value of the label.
fn only(label: &str, value: &str, query: &str) -> Question {
    let values = format!("group by ({label}) ({query})");
    let wanted = format!("label_replace(vector(1), {label:?}, {value:?}, '', '')");
    Question {
        about: format!("has only the {label} {value}"),
        minute: WHILE_HUNG,
        query: format!("count({values}) == 1 and count({values} and {wanted})"),
    }
}

fn the_figures_are_those_of_the_simulated_cluster() -> Vec<Question> {
    vec![
        near("sum(node:labelgraft_gpus:present)", 73.0, 0.0),
        near(r#"sum(node:labelgraft_gpus:allocated{node="gpu-h100-3"})"#, 5.0, 0.0),
        near(r#"sum(node:labelgraft_devices:requested{node="gpu-h100-3"})"#, 5.0, 0.0),
        // 6, 5 and 3 slices of 7; and 6 replicas of 4 to a card.
        near(r#"sum(node:labelgraft_gpus:allocated{node="gpu-mig-1"})"#, 2.0, 1e-6),
        near(r#"sum(node:labelgraft_gpus:allocated{node="gpu-sliced-1"})"#, 1.5, 1e-6),
        near(r#"sum(node:labelgraft_gpus:allocated{node="gpu-kai-1"})"#, 1.5, 1e-6),
        near(r#"sum(node:labelgraft_gpus:allocated{node="gpu-dra-1"})"#, 3.0, 0.0),
        // Two cards, and three partitions of eight.
        near(r#"sum(node:labelgraft_gpus:allocated{node="gpu-amd-1"})"#, 2.375, 0.0),
        near(r#"count(labelgraft_gpu_unplaced{job="demo"}) or vector(0)"#, 0.0, 0.0),
        near(r#"sum(workload:labelgraft_gpus:held{workload="pretrain-70b"})"#, 12.0, 0.0),
        // A gang of two pods of 4 waits, and no node has 4 cards free.
        near(r#"sum(workload:labelgraft_devices:pending{workload="long-context"})"#, 8.0, 0.0),
        near(r#"sum(workload:labelgraft_pods:fitting{workload="long-context"})"#, 0.0, 0.0),
        has(r#"workload:labelgraft_devices:stranded{workload="long-context"} >= 8"#),
        near("sum(owner:labelgraft_gpus:unpriced)", 0.0, 0.0),
        // A simulated H100 draws 70 W at rest and 600 W more at full activity, with some noise.
        near(r#"model:labelgraft_fit_watts:intercept1h{modelName=~".*H100.*"}"#, 70.0, 5.0),
        near(r#"model:labelgraft_fit_watts:slope1h{modelName=~".*H100.*"}"#, 600.0, 20.0),
        // One has failing memory, the other only an application's XID.
        near(r#"node:labelgraft_faulty:bool{node="gpu-a100-2"}"#, 1.0, 0.0),
        near(r#"max_over_time(node:labelgraft_faulty:bool{node="gpu-h100-3"}[1h])"#, 0.0, 0.0),
        has(r#"ALERTS{alertname="GpuHeldButIdle", workload="notebook-user-04"}"#),
        has(r#"ALERTS{alertname="GpuBusyButUnallocated", node="gpu-h100-3", gpu="7"}"#),
    ]
}

fn the_telling_workloads_are_recognised() -> Vec<Question> {
    let straggler = |lags_in| {
        format!(r#"workload_card:labelgraft_straggler:ratio10m{{workload="diffusion", lags_in="{lags_in}"}}"#)
    };
    let advice = |workload| format!(r#"pod:labelgraft_mig_advice:info{{workload="{workload}"}}"#);
    vec![
        only("workload", "reward-model", r#"ALERTS{alertname="GpuWorkloadHung", alertstate="firing"}"#),
        only("gpu", "2", &straggler("tensor")),
        only("gpu", "2", &straggler("clock")),
        only("node", "gpu-a100-3", r#"ALERTS{alertname="GpuThrottledByHeat"}"#),
        only("workload", "transcoder", "row:labelgraft_gpus:transcoding"),
        has(r#"absent_over_time(row:labelgraft_gpus:idle{workload="transcoder"}[1h])"#),
        only("profile", "1g.10gb", &advice("punctuator")),
        only("profile", "cannot tell", &advice("code-assist")),
        has(r#"ALERTS{alertname="GpuFaultHitWorkload", workload=~"align-.*", gpu="7"}"#),
    ]
}

fn the_autoscalers_get_their_readings() -> Vec<Question> {
    let keda = parse("deploy/autoscaling/keda.yaml");
    let load = text(&keda["spec"]["triggers"][0]["metadata"]["query"]);

    // As prometheus-adapter fills in its template.
    let rule = &parse("deploy/autoscaling/prometheus-adapter.yaml")["rules"]["custom"][0];
    let series_query = text(&rule["seriesQuery"]);
    let (series, _) = series_query.split_once('{').expect("a name with labels");
    let by_pod = text(&rule["metricsQuery"])
        .replace("<<.Series>>", series)
        .replace("<<.LabelMatchers>>", r#"namespace="llm",pod=~"chat-api-.*""#)
        .replace("<<.GroupBy>>", "pod");
    vec![
        near(&format!("count({load})"), 1.0, 0.0),
        // There are two replicas.
        has(&format!("({load}) >= 0.4 <= 1.8")),
        has(series_query),
        near(&format!("count({by_pod})"), 2.0, 0.0),
    ]
}
