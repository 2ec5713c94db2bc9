//! The binary that is measured.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use labelgraft_tests::{Dir, Proxy, repository, run};
use serde_json::Value;

pub(crate) static PATH: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::var_os("LABELGRAFT_BIN").map_or_else(build, |path| repository().join(path)));

/// Builds it as the image does.
fn build() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository()).stderr(Stdio::inherit());
    cargo.args(["build", "--profile=dist", "--locked", "--package=labelgraft", "--features=isal"]);
    cargo.arg("--message-format=json-render-diagnostics");
    // Build scripts watch the variables that `cargo bench` sets for us, and would run again.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let executable = |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
    run(&mut cargo).success().lines().find_map(executable).expect("cargo built no executable")
}

/// Serves a config, and waits until the proxy is ready.
pub(crate) fn serve(config: &Value) -> Proxy {
    let dir = Dir::new();
    let file = dir.write("config.yaml", config.to_string());
    // No variable of the caller's may tune the allocator, the runtime or the log.
    Proxy::spawn(dir, Command::new(&*PATH).env_clear().args(["serve", "--config"]).arg(file)).ready()
}
