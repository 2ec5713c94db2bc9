//! The files of a release, and today's binary as that release's users run it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use labelgraft_tests::{Authority, Dir, Identity, Metrics, Sample, labelgraft, repository, run};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::offered::Offered;

/// The oldest is first.
const RELEASES: [&str; 2] = ["b37c8ab", "4e82622"];

/// The first release with `top`, `report`, `views` and `rule-files`.
pub(crate) const WITH_FIGURES: &str = "4e82622";

pub(crate) struct Release {
    pub name: &'static str,
    pub offered: Offered,
    /// It signed `tls.crt`, and is `ca.crt`.
    pub authority: Authority,
    /// `tls.crt` and `tls.key`, for `localhost`.
    pub identity: Identity,
    /// The release's folder laid over those of the earlier ones, so that no file is stored twice.
    dir: Dir,
}

impl Release {
    pub(crate) fn all() -> Vec<Self> {
        Self::since(RELEASES[0])
    }

    /// This release and the later ones.
    pub(crate) fn since(name: &str) -> Vec<Self> {
        let first = RELEASES.iter().position(|release| *release == name).expect("it is a release");
        (first..RELEASES.len()).map(Self::open).collect()
    }

    fn open(index: usize) -> Self {
        let dir = Dir::new();
        for name in &RELEASES[..=index] {
            copy_folder(&repository().join("tests/released").join(name), dir.path());
        }
        let authority = Authority::new("monitoring");
        let identity = authority.issue("localhost");
        dir.write("ca.crt", authority.certificate());
        dir.write("tls.crt", &identity.certificate);
        dir.write("tls.key", &identity.key);
        dir.write("token", "token");
        Self { name: RELEASES[index], offered: yaml(dir.join("offered.yaml")), authority, identity, dir }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    /// The files in one of its folders, by name.
    pub(crate) fn files(&self, folder: &str) -> Vec<PathBuf> {
        files(&self.path(folder))
    }

    /// Today's binary, in the release's folder and with the variables that its configs name.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = labelgraft();
        command.current_dir(self.dir.path()).args(arguments.split_whitespace());
        command.env("NODE_NAME", "n1").env("NODE_IP", "127.0.0.1");
        command
    }

    /// What a config serves today for a folder, which has `objects.yaml` and scrapes named after their kind.
    pub(crate) fn served(&self, config: &Path, folder: &str) -> String {
        let mut served = String::new();
        let parsed: Value = yaml(config);
        for (name, upstream) in parsed["upstreams"].as_object().expect("the config has upstreams") {
            let kind = upstream["kind"].as_str().expect("an upstream has a kind");
            let mut scrapes = self.files(folder);
            scrapes.retain(|file| file.file_name().unwrap().to_string_lossy().starts_with(kind));
            assert!(!scrapes.is_empty(), "{folder} has no scrape of {kind}");
            for scrape in scrapes {
                let mut enrich = self.command(&format!("enrich --objects {folder}/objects.yaml"));
                enrich.args(["--upstream", name, "--config"]).arg(config).arg(scrape);
                served += &run(&mut enrich).success();
            }
        }
        served
    }

    /// What its `views.yaml` serves today for its cluster.
    pub(crate) fn cluster_samples(&self) -> Vec<Sample> {
        Metrics::parse(&self.served(&self.path("config/views.yaml"), &self.offered.cluster)).samples
    }
}

#[track_caller]
pub(crate) fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

#[track_caller]
pub(crate) fn yaml<T: DeserializeOwned>(path: impl AsRef<Path>) -> T {
    let path = path.as_ref();
    serde_yaml::from_str(&read(path)).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty(), "{} is empty", folder.display());
    files.sort();
    files
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in files(from) {
        let copy = to.join(file.file_name().unwrap());
        if file.is_dir() {
            copy_folder(&file, &copy);
        } else {
            fs::copy(file, copy).unwrap();
        }
    }
}
