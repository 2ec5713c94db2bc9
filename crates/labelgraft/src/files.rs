//! Reads the files that people write, and notices when they change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use crate::config::ConfigError;

pub(crate) fn read_text(path: &Path) -> Result<String, ConfigError> {
    text_of(path, std::fs::read(path))
}

fn text_of(path: &Path, read: std::io::Result<Vec<u8>>) -> Result<String, ConfigError> {
    decode(path, read.map_err(|error| ConfigError::in_file(path, None, format!("cannot read it: {error}")))?)
}

/// UTF-8 with or without a byte order mark, or UTF-16 as PowerShell writes it. Lines end with LF afterwards.
pub(crate) fn decode(path: &Path, bytes: Vec<u8>) -> Result<String, ConfigError> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (units, rest) = bytes.as_chunks();
        let text = char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<String, _>>();
        text.ok()
            .filter(|_| rest.is_empty())
            .ok_or_else(|| ConfigError::in_file(path, None, "it is broken UTF-16"))
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            ConfigError::in_file(
                path,
                Some(valid.split(|&byte| byte == b'\n').count()),
                "it is not UTF-8; save it as UTF-8",
            )
        })?,
    };
    match text.starts_with('\u{feff}') || text.contains('\r') {
        true => Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")),
        false => Ok(text),
    }
}

/// The files that something was made from, as they were then.
#[derive(Default)]
pub(crate) struct Reads(Vec<(PathBuf, Option<Vec<u8>>)>);

impl Reads {
    pub(crate) fn text(&mut self, path: &Path) -> Result<String, ConfigError> {
        let bytes = std::fs::read(path);
        self.0.push((path.to_owned(), bytes.as_ref().ok().cloned()));
        text_of(path, bytes)
    }

    /// Contents are compared, since Kubernetes updates a mounted file by swapping a link above it.
    fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, bytes)| std::fs::read(path).ok() != *bytes)
    }
}

type Make<T> = dyn Fn(&mut Reads, Option<&T>) -> Result<T, ConfigError> + Send + Sync;

/// A value that is made from files, and made again when they change. While the files are bad, as they
/// are between the writes of a certificate and its key, the last good value stays.
pub(crate) struct Fresh<T> {
    make: Box<Make<T>>,
    interval: Duration,
    state: Mutex<State<T>>,
}

struct State<T> {
    value: Arc<T>,
    reads: Reads,
    checked: Instant,
    refusal: Option<String>,
}

impl<T> Fresh<T> {
    /// The files are looked at when the value is used, at most once in `interval`.
    /// `make` is given the value that it is to replace.
    pub(crate) fn new(
        interval: Duration,
        make: impl Fn(&mut Reads, Option<&T>) -> Result<T, ConfigError> + Send + Sync + 'static,
    ) -> Result<Self, ConfigError> {
        let mut reads = Reads::default();
        let value = Arc::new(make(&mut reads, None)?);
        let state = State { value, reads, checked: Instant::now(), refusal: None };
        Ok(Self { make: Box::new(make), interval, state: Mutex::new(state) })
    }

    pub(crate) fn get(&self) -> Arc<T> {
        Arc::clone(&self.refreshed().value)
    }

    /// Why the files, as they are now, are not in force.
    pub(crate) fn refusal(&self) -> Option<String> {
        self.refreshed().refusal.clone()
    }

    fn refreshed(&self) -> MutexGuard<'_, State<T>> {
        let mut state = self.state.lock();
        let State { value, reads, checked, refusal } = &mut *state;
        if checked.elapsed() >= self.interval {
            *checked = Instant::now();
            if reads.have_changed() {
                *reads = Reads::default();
                match (self.make)(reads, Some(value)) {
                    Ok(new) => (*value, *refusal) = (Arc::new(new), None),
                    Err(error) => {
                        let message =
                            refusal.insert(format!("{error}; the settings from before stay in force"));
                        tracing::error!("{message}");
                    }
                }
            }
        }
        state
    }
}
