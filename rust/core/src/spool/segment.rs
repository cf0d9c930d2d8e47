//! One file of the spool.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::format::{self, Contents, Kind, Pending};
use super::{Error, Ticket};

pub(super) struct Segment {
    pub(super) path: PathBuf,
    /// Shared with a sync in progress, which runs outside the spool's lock.
    pub(super) file: Arc<File>,
    pub(super) salt: u32,
    pub(super) kind: Kind,
    pub(super) length: u64,
    /// Records that are not yet settled.
    pub(super) pending: BTreeMap<Ticket, Pending>,
    /// The sum of their lengths.
    pub(super) pending_bytes: u64,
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
    pub(super) fn create(
        path: PathBuf,
        kind: Kind,
        cluster_id: &str,
        salt: u32,
    ) -> io::Result<Self> {
        let file = private_file().create_new(true).open(&path)?;
        let mut segment = Self::over(path, file, kind, salt, 0);
        let header = format::file_header(kind, cluster_id.as_bytes(), salt);
        // Synced at once, so that a power cut cannot leave records behind a missing header.
        if let Err(error) = segment
            .extend(&header)
            .and_then(|()| segment.file.sync_data())
        {
            fs::remove_file(&segment.path)?;
            return Err(error);
        }
        Ok(segment)
    }

    /// Reads an earlier run's file. It holds no record until the caller has given it a ticket.
    pub(super) fn load(path: PathBuf) -> Result<(Self, Contents), Error> {
        let read = || {
            let file = private_file().open(&path)?;
            Ok((format::scan(&file)?, file.metadata()?.len(), file))
        };
        match read() {
            Ok((contents, length, file)) => {
                let segment = Self::over(path, file, contents.kind, contents.salt, length);
                Ok((segment, contents))
            }
            Err(cause) => Err(Error::Unreadable { path, cause }),
        }
    }

    fn over(path: PathBuf, file: File, kind: Kind, salt: u32, length: u64) -> Self {
        Self {
            path,
            file: Arc::new(file),
            salt,
            kind,
            length,
            pending: BTreeMap::new(),
            pending_bytes: 0,
            dirty: false,
        }
    }

    /// The length of what is settled, torn or a header.
    pub(super) fn spent_bytes(&self) -> u64 {
        self.length - self.pending_bytes
    }

    /// Notes a record of this file as pending.
    pub(super) fn hold(&mut self, ticket: Ticket, record: Pending) {
        self.pending_bytes += record.bytes;
        self.pending.insert(ticket, record);
    }

    /// Adds a record. After a failure the file must take no more.
    pub(super) fn append(&mut self, stamp: u64, payload: &[u8]) -> io::Result<Pending> {
        let offset = self.length;
        let mut record = Vec::with_capacity(payload.len() + 32);
        format::put_record(&mut record, self.salt, stamp, payload);
        self.extend(&record)?;
        Ok(Pending {
            offset,
            bytes: record.len() as u64,
            stamp,
        })
    }

    /// Returns the stamp and payload of a pending record.
    pub(super) fn read(&self, ticket: Ticket) -> Result<(u64, Vec<u8>), Error> {
        format::read_record(&*self.file, self.salt, self.pending[&ticket].offset).map_err(|cause| {
            Error::Unreadable {
                path: self.path.clone(),
                cause,
            }
        })
    }

    /// Even if the mark fails, the record no longer keeps its file from being removed.
    pub(super) fn settle(&mut self, ticket: Ticket) -> io::Result<()> {
        let record = self.pending.remove(&ticket).expect("a pending ticket");
        self.pending_bytes -= record.bytes;
        self.write_at(record.offset, &[format::SETTLED])
    }

    fn extend(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Err(error) = self.write_at(self.length, bytes) {
            // If this fails too, what is left reads as a torn tail.
            let _best_effort = self.file.set_len(self.length);
            return Err(error);
        }
        self.length += bytes.len() as u64;
        Ok(())
    }

    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.dirty = true;
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(bytes)
    }
}
