//! Making the spool's changes survive a power cut.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::Error;
use super::segment::sync_directory;

/// Remembers a failed sync. The system may have dropped the pages, so no later one proves anything.
#[derive(Clone, Default)]
pub(super) struct Health(Arc<OnceLock<String>>);

impl Health {
    pub(super) fn check(&self, directory: &Path) -> Result<(), Error> {
        self.0.get().map_or(Ok(()), |cause| {
            Err(Error::Broken {
                directory: directory.to_owned(),
                cause: cause.clone(),
            })
        })
    }

    /// Does work whose failure leaves the state of the disk unknown.
    pub(super) fn watch(
        &self,
        directory: &Path,
        work: impl FnOnce() -> io::Result<()>,
    ) -> Result<(), Error> {
        if let Err(cause) = work() {
            self.0.get_or_init(|| cause.to_string());
        }
        self.check(directory)
    }
}

/// The disk work that makes the changes so far survive a power cut. It needs no lock on the spool,
/// so appends go on meanwhile and share the next one.
#[must_use]
pub struct Sync {
    pub(super) files: Vec<Arc<File>>,
    pub(super) directory: PathBuf,
    pub(super) directory_dirty: bool,
    pub(super) health: Health,
}

impl Sync {
    /// Waits for the disk.
    pub fn run(self) -> Result<(), Error> {
        self.health.watch(&self.directory, || {
            self.files.iter().try_for_each(|file| file.sync_data())?;
            if self.directory_dirty {
                sync_directory(&self.directory)?;
            }
            Ok(())
        })
    }
}
