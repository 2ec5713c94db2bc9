//! Values that are made from files, and made again when the files change.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use crate::files::{self, FileError};

/// The files that something was made from, as they were then.
#[derive(Default)]
pub(crate) struct FilesRead(Vec<(PathBuf, Option<Vec<u8>>)>);

impl FilesRead {
    /// Reads a file, and remembers it whether that works or not.
    pub(crate) fn text(&mut self, path: &Path) -> Result<String, FileError> {
        let bytes = files::read(path, files::SETTINGS_BYTES);
        self.0.push((path.to_owned(), bytes.as_ref().ok().cloned()));
        files::decode(path, bytes.map_err(|error| FileError::unreadable(path, &error))?)
    }

    /// Contents are compared, since Kubernetes updates a mounted file by swapping a link above it.
    fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, bytes)| files::read(path, files::SETTINGS_BYTES).ok() != *bytes)
    }
}

type Make<T> = dyn Fn(&mut FilesRead, Option<&T>) -> Result<T, String> + Send + Sync;

/// A value that is made from files, and made again when they change. While the files are bad, as they
/// are between the writes of a certificate and its key, the last good value stays.
pub(crate) struct Reloadable<T> {
    make: Box<Make<T>>,
    interval: Duration,
    state: Mutex<Loaded<T>>,
}

struct Loaded<T> {
    value: Arc<T>,
    files: FilesRead,
    checked: Instant,
    refusal: Option<String>,
}

impl<T> Reloadable<T> {
    /// The files are looked at when the value is used, at most once in `interval`.
    /// `make` is given the value that it is to replace.
    pub(crate) fn new<E: Display>(
        interval: Duration,
        make: impl Fn(&mut FilesRead, Option<&T>) -> Result<T, E> + Send + Sync + 'static,
    ) -> Result<Self, E> {
        let mut files = FilesRead::default();
        let value = Arc::new(make(&mut files, None)?);
        let state = Loaded { value, files, checked: Instant::now(), refusal: None };
        let make = move |files: &mut FilesRead, before: Option<&T>| {
            make(files, before).map_err(|error| error.to_string())
        };
        Ok(Self { make: Box::new(make), interval, state: Mutex::new(state) })
    }

    /// A value that comes from no file.
    pub(crate) fn fixed(value: T) -> Self {
        let state = Loaded {
            value: Arc::new(value),
            files: FilesRead::default(),
            checked: Instant::now(),
            refusal: None,
        };
        Self {
            make: Box::new(|_, _| unreachable!("it has no file to change")),
            interval: Duration::MAX,
            state: Mutex::new(state),
        }
    }

    pub(crate) fn get(&self) -> Arc<T> {
        Arc::clone(&self.refreshed().value)
    }

    /// Why the files, as they are now, are not in force.
    pub(crate) fn refusal(&self) -> Option<String> {
        self.refreshed().refusal.clone()
    }

    fn refreshed(&self) -> MutexGuard<'_, Loaded<T>> {
        let mut state = self.state.lock();
        let Loaded { value, files, checked, refusal } = &mut *state;
        if checked.elapsed() >= self.interval {
            *checked = Instant::now();
            if files.have_changed() {
                *files = FilesRead::default();
                match (self.make)(files, Some(value)) {
                    Ok(new) => {
                        *value = Arc::new(new);
                        *refusal = None;
                    }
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
