//! One file of the spool.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::format;

pub(super) struct Segment {
    pub(super) path: PathBuf,
    /// Shared with a sync in progress, which runs outside the spool's lock.
    pub(super) file: Arc<File>,
    pub(super) salt: u32,
    /// Where the last whole record ends.
    pub(super) length: u64,
    /// Records that are not yet settled.
    pub(super) pending: usize,
    /// Whether the file has changed since the last sync began.
    pub(super) dirty: bool,
}

/// Returns options for reading and writing a file that only its owner may open.
pub(super) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub(super) fn create_private_directory(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Makes the creation and removal of files in a directory durable. Windows has no such call.
pub(super) fn sync_directory(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(path)?.sync_all()?;
    }
    Ok(())
}

impl Segment {
    pub(super) fn create(path: PathBuf, cluster_id: &str, salt: u32) -> io::Result<Self> {
        let file = private_file().create_new(true).open(&path)?;
        let mut segment = Self::over(path, file, salt, 0, 0);
        let header = format::file_header(cluster_id.as_bytes(), salt);
        // Synced at once, so that a power cut cannot leave records behind a missing header.
        if let Err(error) = segment
            .append(&header)
            .and_then(|_| segment.file.sync_data())
        {
            fs::remove_file(&segment.path)?;
            return Err(error);
        }
        Ok(segment)
    }

    pub(super) fn over(path: PathBuf, file: File, salt: u32, length: u64, pending: usize) -> Self {
        Self {
            path,
            file: Arc::new(file),
            salt,
            length,
            pending,
            dirty: false,
        }
    }

    /// Adds `bytes` and returns their offset. After a failure the file must take no more.
    pub(super) fn append(&mut self, bytes: &[u8]) -> io::Result<u64> {
        let offset = self.length;
        if let Err(error) = self.write_at(offset, bytes) {
            // If this fails too, what is left reads as a torn tail.
            let _best_effort = self.file.set_len(offset);
            return Err(error);
        }
        self.length += bytes.len() as u64;
        Ok(offset)
    }

    pub(super) fn mark_settled(&mut self, offset: u64) -> io::Result<()> {
        self.write_at(offset, &[format::SETTLED])?;
        self.pending -= 1;
        Ok(())
    }

    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.dirty = true;
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(bytes)
    }
}
