//! The recipe of the weekly digest, with its two containers' commands run here.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use labelgraft_tests::{ApiServer, Dir, labelgraft, objects, program, repository, run};
use serde_json::Value;

use crate::cache::now;
use crate::month::RATE_CARD;
use crate::recording::{HOUR, Recording, every};

fn recipe() -> Value {
    let text = std::fs::read_to_string(repository().join("deploy/recipes/weekly-digest.yaml")).unwrap();
    serde_yaml::from_str(&text).unwrap()
}

/// Takes one POST, and gives its JSON.
fn receive(webhook: &TcpListener) -> Value {
    let mut socket = BufReader::new(webhook.accept().unwrap().0);
    let head = Vec::from_iter((&mut socket).lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap();
    let json = serde_json::from_reader((&mut socket).take(length.parse().unwrap())).unwrap();
    socket.get_mut().write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n").unwrap();
    json
}

#[test]
fn each_persons_week_reaches_the_webhook() {
    let recipe = recipe();
    let api = ApiServer::start();
    api.create(&objects::namespace("labelgraft", &[]));
    api.create(&recipe);

    let fortnight = every(240, now() - 15 * 24 * HOUR..now() + 540);
    let mut recording = Recording::default();
    recording.row("a", "vision", &fortnight, &[("user", "ada")]).row(
        "b",
        "vision",
        &fortnight,
        &[("user", "b\"o $(id)")],
    );
    let (prometheus, dir) = (recording.serve(), Dir::new());
    dir.write("prices.yaml", RATE_CARD);
    let pod = &recipe["spec"]["jobTemplate"]["spec"]["template"]["spec"];
    let texts = |list: &Value| {
        Vec::from_iter(list.as_array().unwrap().iter().map(|it| it.as_str().unwrap().to_owned()))
    };
    let here = |flag: String| match flag.split_once('=') {
        Some(("--prometheus", _)) => format!("--prometheus={}", prometheus.url()),
        _ => flag.replace("=/prices/", "=").replace("=/digest", "=."),
    };
    run(labelgraft()
        .current_dir(dir.path())
        .args(texts(&pod["initContainers"][0]["args"]).into_iter().map(here)))
    .success();

    let webhook = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/hook", webhook.local_addr().unwrap());
    let posts =
        std::thread::spawn(move || [(); 2].map(|()| receive(&webhook)["text"].as_str().unwrap().to_owned()));
    let command = texts(&pod["containers"][0]["command"]);
    let script = command[2].replace("curl ", "recent-curl --noproxy '*' ");
    run(program(&command[0]).args([&command[1], &script]).current_dir(dir.path()).env("WEBHOOK_URL", url))
        .success();
    let [ada, bo] = posts.join().unwrap();
    // 168 hours at 2.30.
    assert!(
        ada.starts_with("## GPUs of `ada`") && ada.contains("**386.40 EUR** for 168 GPU-hours. The same as"),
        "{ada}"
    );
    assert!(bo.starts_with("## GPUs of `b\"o $(id)`"), "{bo}");
}
