//! Folders: a test's own, the repository, and the captures.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// A temporary folder, removed when dropped.
#[derive(Debug)]
pub struct Dir(TempDir);

impl Dir {
    /// An empty folder.
    pub fn new() -> Self {
        Self(TempDir::with_prefix("labelgraft-test-").expect("cannot create a temporary folder"))
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The path of `name` in the folder.
    pub fn join(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    /// Creates or replaces a file in one step, so that no reader sees half of it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.join(name);
        let draft = self.join(&format!("{name}.draft"));
        fs::create_dir_all(path.parent().expect("a file has a folder"))
            .and_then(|()| fs::write(&draft, content))
            .and_then(|()| fs::rename(&draft, &path))
            .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
        path
    }
}

impl Default for Dir {
    fn default() -> Self {
        Self::new()
    }
}

/// The top of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are a workspace member")
}

/// The folder of captures and schemas that `LABELGRAFT_SAMPLES` names.
pub fn samples() -> PathBuf {
    let named = std::env::var_os("LABELGRAFT_SAMPLES")
        .expect("LABELGRAFT_SAMPLES must name the folder of captures: see CONTRIBUTING.md");
    let folder = repository().join(named);
    assert!(folder.is_dir(), "LABELGRAFT_SAMPLES names {}, which is no folder", folder.display());
    folder
}
