//! The config, objects and saved scrape that a command is pointed at.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use labelgraft_exposition::Format;

use crate::cli::{self, Inputs, Saved};
use crate::config::{Config, ConfigError, ConfigSource, Override, Upstream};
use crate::upstream::{CHUNK_BYTES, FetchError};
use crate::yaml::suggestion;

/// A flag's path starts at the working folder, and not at the config's.
pub(super) fn absolute(path: &Path) -> String {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).to_string_lossy().into_owned()
}

pub(super) fn objects_overrides(paths: &[PathBuf]) -> Vec<Override> {
    if paths.is_empty() {
        return Vec::new();
    }
    vec![
        Override::list("--objects", &["kubernetes", "objects"], paths.iter().map(|path| absolute(path))),
        Override::unset("--objects", &["kubernetes", "kubeconfig"]),
    ]
}

impl Inputs {
    pub(super) fn load(&self) -> Result<Config, ConfigError> {
        ConfigSource { path: Some(self.config.clone()), overrides: objects_overrides(&self.objects) }.load()
    }
}

impl Saved {
    pub(super) fn upstream<'a>(&self, config: &'a Config) -> Result<&'a Upstream, ConfigError> {
        let names: Vec<_> = config.upstreams.iter().map(Upstream::name).collect();
        match (&self.upstream, &config.upstreams[..]) {
            (None, [only]) => Ok(only),
            (None, _) => Err(ConfigError(format!(
                "--upstream is required, since the config has several: {}",
                names.join(", ")
            ))),
            (Some(name), all) => (all.iter().find(|upstream| upstream.name() == name)).ok_or_else(|| {
                ConfigError(format!(
                    "--upstream: the config has no upstream `{name}`; {}",
                    suggestion(name, &names)
                ))
            }),
        }
    }

    pub(super) fn open(&self, limit: usize) -> Result<SavedBody, ConfigError> {
        let reader: Box<dyn Read> = match self.file.as_deref().filter(|path| *path != Path::new("-")) {
            Some(path) => Box::new(
                File::open(path)
                    .map_err(|error| ConfigError::in_file(path, None, format!("cannot read it: {error}")))?,
            ),
            None => Box::new(io::stdin()),
        };
        let format = match self.format {
            cli::Format::Text => Format::Text,
            cli::Format::Openmetrics => Format::OpenMetrics,
        };
        Ok(SavedBody { reader, format, chunk: Vec::new(), size: 0, limit })
    }
}

pub(super) struct SavedBody {
    reader: Box<dyn Read>,
    pub format: Format,
    chunk: Vec<u8>,
    size: usize,
    limit: usize,
}

impl SavedBody {
    pub(super) fn next(&mut self) -> anyhow::Result<Option<&[u8]>> {
        self.chunk.clear();
        let read = self.reader.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut self.chunk);
        self.size += read.map_err(|error| anyhow::anyhow!("cannot read the scrape: {error}"))?;
        anyhow::ensure!(self.size <= self.limit, FetchError::TooLarge(self.limit));
        Ok(Some(&self.chunk[..]).filter(|chunk| !chunk.is_empty()))
    }
}
