//! The files of the release, and the binary as its users run it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use labelgraft_tests::{labelgraft, repository, run};
use serde_json::Value;

/// The path of one of the release's files.
pub(crate) fn path(name: &str) -> PathBuf {
    repository().join("tests/released/b37c8ab").join(name)
}

#[track_caller]
pub(crate) fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

#[track_caller]
pub(crate) fn yaml(path: impl AsRef<Path>) -> Value {
    serde_yaml::from_str(&read(path)).expect("not YAML")
}

/// Today's binary, in the release's folder and with the variables that its configs name.
pub(crate) fn command(arguments: &str) -> Command {
    let mut command = labelgraft();
    command.current_dir(path("")).args(arguments.split_whitespace());
    command.env("NODE_NAME", "n1").env("NODE_IP", "127.0.0.1");
    command
}

/// What each upstream of a config serves today for the saved scrape of its kind.
pub(crate) fn served_by(config: &Path) -> String {
    let mut served = String::new();
    for (name, upstream) in yaml(config)["upstreams"].as_object().expect("the config has upstreams") {
        let kind = upstream["kind"].as_str().expect("an upstream has a kind");
        let arguments = format!("enrich --objects input/objects.yaml --upstream {name} input/{kind}.prom");
        served += &run(command(&arguments).arg("--config").arg(config)).success();
    }
    served
}
