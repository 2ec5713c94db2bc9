//! A folder of files, and the binary run in it.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};

use labelgraft_exposition::{Event, Format, Next, Parser, unescape};
use tempfile::TempDir;

pub(crate) struct Sandbox(TempDir);

#[derive(Debug)]
pub(crate) struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub(crate) struct Series {
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub value: f64,
}

impl Sandbox {
    /// With `config.yaml`, `objects.yaml` and `scrape.txt`.
    pub(crate) fn new(config: impl AsRef<[u8]>, objects: impl AsRef<[u8]>, scrape: impl AsRef<[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, bytes) in [
            ("config.yaml", config.as_ref()),
            ("objects.yaml", objects.as_ref()),
            ("scrape.txt", scrape.as_ref()),
        ] {
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        Self(folder)
    }

    pub(crate) fn run(&self, arguments: &str) -> Run {
        let output = Command::new(env!("CARGO_BIN_EXE_labelgraft"))
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .envs([("NODE_NAME", "n1"), ("NODE_IP", "127.0.0.1"), ("PORT", "9400"), ("RUST_LOG", "info")])
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: output.status.code().unwrap(), stdout, stderr }
    }

    pub(crate) fn enrich(&self, flags: &str) -> Run {
        self.run(&format!("enrich --config config.yaml --objects objects.yaml {flags} scrape.txt"))
    }
}

/// A config with the one upstream `u`, whose further `keys` are in flow style, below the keys of `top`.
pub(crate) fn config(top: &str, kind: &str, keys: &str) -> String {
    format!("{top}\nupstreams:\n  u: {{kind: {kind}, url: 'http://127.0.0.1:1/', {keys}}}\n")
}

#[track_caller]
pub(crate) fn enrich(config: &str, objects: &str, scrape: &str) -> Run {
    let run = Sandbox::new(config, objects, scrape).enrich("");
    assert_eq!(run.code, 0, "{}", run.stderr);
    run
}

impl Run {
    pub(crate) fn series(&self) -> Vec<Series> {
        let mut all = Vec::new();
        let mut collect = |event: Event<'_>| {
            match event {
                Event::Sample(_, sample) => all.push(Series {
                    name: sample.name().to_owned(),
                    labels: sample
                        .labels()
                        .map(|label| (label.name.to_owned(), unescape(label.value).into_owned()))
                        .collect(),
                    value: sample.value(),
                }),
                Event::Dropped(bad) => panic!("the output has a bad {bad}"),
                Event::Help(..) | Event::Type(..) => {}
            }
            Next::Continue
        };
        Parser::new(Format::Text, usize::MAX).feed(self.stdout.as_bytes(), &mut collect).unwrap();
        all
    }

    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl Series {
    pub(crate) fn get(&self, label: &str) -> &str {
        self.labels.get(label).map_or("", String::as_str)
    }
}
