//! Everyday tasks on the demo's pages, in a real browser.

use labelgraft_tests::browser::{DESKTOP, LOWEST_CONTRAST, NARROW, Scheme, evaluate_page};
use labelgraft_tests::{Proxy, labelgraft, run};
use serde_json::{Value, json};

use crate::attention::columns;
use crate::pages::{api, follow, look};

/// They share one demo, which takes some seconds to make up its month.
#[test]
fn the_demo_shows_all_of_it() {
    let demo = Proxy::demo();
    let kinds = columns(&api(&demo, "attention/findings"), &["kind"]);
    for kind in ["idle", "hung", "straggler", "fault", "smaller_gpu", "no_holder"] {
        assert!(kinds.as_array().unwrap().contains(&json!([kind])), "{kind} is not among {kinds}");
    }
    the_bill_leads_to_a_statement(&demo);
    the_jobs_have_their_findings_and_reasons(&demo);
    a_fault_leads_to_the_job_that_it_hit(&demo);
    unusable_cards_are_told_from_the_rest(&demo);
    a_filter_that_misses_says_so_and_a_mistake_loses_nothing(&demo);
    each_page_is_readable_in_light_and_dark_and_on_a_phone(&demo);
}

fn the_bill_leads_to_a_statement(demo: &Proxy) {
    let bill = api(demo, "bill?range=7d");
    assert!(bill["notices"].to_string().contains("made-up examples"), "{}", bill["notices"]);
    assert_eq!(bill["figures"]["coverage"].as_f64().map(|it| (it * 100.0).round()), Some(100.0));
    assert_eq!(bill["tables"]["budgets"]["rows"].as_array().unwrap().len(), 3);
    let link = follow(demo, "bill?range=7d", "rows", "vision");
    assert!(api(demo, &link)["figures"]["due_before"].as_f64() > Some(0.0));
    let parts = "['rates', 'idle', 'jobs', 'days'].map(id => all(`#${id} tbody tr`).length > 0)";
    assert_eq!(look(demo, &link, parts), Value::from(vec![true; 4]));
}

fn the_jobs_have_their_findings_and_reasons(demo: &Proxy) {
    let marks = "['reward-model', 'diffusion'].map(name => {
        const row = all('#running tr').find(row => row.querySelector('td a')?.innerText == name);
        return [row.querySelector('.badge').innerText, row.querySelector('.bar').className];
    })";
    assert_eq!(look(demo, "jobs", marks), json!([["may be hung", "bar fault"], ["straggler", "bar idle"]]));

    let answers = "all('#why td[data-heading=Answer]').map(cell => cell.innerText.split('.')[0])";
    assert_eq!(
        look(demo, "job?namespace=llm&workload=long-context", answers),
        json!(["No node has enough free GPUs for one of its pods", "No", "Yes"])
    );

    let jobs = api(demo, "jobs?user=user-08");
    let sum = |key: &str| -> f64 {
        let tables = jobs["tables"].as_object().unwrap().values();
        tables.flat_map(|table| table["rows"].as_array().unwrap()).filter_map(|row| row[key].as_f64()).sum()
    };
    let of_rows = sum("succeeded_runs") / (sum("succeeded_runs") + sum("failed_runs"));
    assert!((jobs["figures"]["success_rate"].as_f64().unwrap() - of_rows).abs() < 1e-5, "{jobs}");
}

fn a_fault_leads_to_the_job_that_it_hit(demo: &Proxy) {
    let job = api(demo, &follow(demo, "cluster", "faults", "backfill"));
    assert_eq!(
        columns(&job["tables"]["faults"], &["node", "fault"]),
        json!([["gpu-a100-2", "fatal XID 48"]])
    );
    let card =
        "[all('.card .hit a').map(link => link.innerText), all('.holder')[0].querySelectorAll('a').length]";
    assert_eq!(look(demo, "nodes?node=gpu-a100-2", card), json!([["backfill"], 3]));
}

fn unusable_cards_are_told_from_the_rest(demo: &Proxy) {
    let node = api(demo, "nodes/nodes?node=gpu-a100-2");
    assert_eq!(
        columns(&node, &["free_gpus", "usable_gpus", "why_unusable"]),
        json!([[3.0, 0.0, "faulty, node cordoned"]])
    );
    let room = |filter| columns(&api(demo, &format!("nodes/fit?fit=3&{filter}")), &["node"])[0].clone();
    assert_eq!(
        ["user=user-01", "modelName=*H100*"].map(room),
        [json!(["gpu-video-1"]), json!(["gpu-h100-3"])]
    );
    assert_eq!(room("resource=amd_com_gpu&node=gpu-video-1"), Value::Null);
    let free = ["--where=node=gpu-a100-2", "--where=state=free", "--output=json"];
    let top = run(labelgraft().args(["top", "--proxy", &demo.url("/")]).args(free)).success();
    assert_eq!(
        columns(&serde_json::from_str(&top).unwrap(), &["gpus", "unusable_gpus"]),
        json!([[3.0, 3.0]])
    );
}

fn a_filter_that_misses_says_so_and_a_mistake_loses_nothing(demo: &Proxy) {
    let miss = "[all('h1')[0].innerText, all('.choices a')[0].getAttribute('href'), all('section').length,
                 all('#offers option').some(offer => offer.value == 'person=user-03')]";
    assert_eq!(
        look(demo, "nodes?team=Vision&range=7d", miss),
        json!(["Nothing fits", "nodes?team=vision&range=7d", 0, true])
    );
    for (filter, words) in
        [("user=user-3", "The nearest: `user=user-03`"), ("team=a,b", "add a filter for each")]
    {
        assert!(api(demo, &format!("people?{filter}"))["notices"].to_string().contains(words), "{filter}");
    }

    assert_eq!(demo.get("/jobs?where=user-03&range=7d").header("location"), "jobs?user=user-03&range=7d");
    assert_eq!(
        demo.get("/nodes?where=long-context").header("location"),
        "jobs?workload=long-context&range=30d"
    );
    assert!(!api(demo, "nodes?workload=long-context").to_string().contains("Nothing fits"));
    assert!(demo.get("/jobs?where=sweep").text().contains("api/v1/jobs/found.csv?where=sweep"));
    assert_eq!(demo.get("/jobs/?range=7d").header("location"), "../jobs?range=7d");
    for typed in ["job%3Ddetector", "person+%3D+user-03"] {
        let running = columns(&api(demo, &format!("jobs/running?where={typed}")), &["workload"]);
        assert_eq!(running[0], json!(["detector"]), "{typed}");
    }

    let tabs = "all('header nav a').map(tab => tab.getAttribute('href').split('?')[1])";
    let mistaken = "jobs?team=vision&range=7d&where=a-b%3Dc&from=soon";
    assert_eq!(demo.get(&format!("/{mistaken}")).status, 400);
    assert_eq!(look(demo, mistaken, tabs), Value::from(vec!["team=vision&range=7d"; 7]));
}

fn each_page_is_readable_in_light_and_dark_and_on_a_phone(demo: &Proxy) {
    let question = format!("[{LOWEST_CONTRAST}, document.documentElement.scrollWidth > innerWidth]");
    for page in ["attention", "trends", "nodes?fit=3&team=vision", "jobs"] {
        api(demo, page);
        let response = demo.get(&format!("/{page}"));
        assert_eq!(response.status, 200, "{page}");
        for (scheme, width) in [(Scheme::Light, NARROW), (Scheme::Dark, DESKTOP)] {
            let answer = evaluate_page(response.text(), scheme, width, &question);
            assert!(answer[0].as_f64() >= Some(4.5) && answer[1] == false, "{page} in {scheme:?}: {answer}");
        }
    }
}
