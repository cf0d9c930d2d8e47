//! A log of accepted writes that outlives the process, for replay at the next start.
//!
//! A spool is a locked directory of append-only files; [`format`] gives their bytes. A write is
//! appended before it is accepted, and settled once HBase has it or its failure is reported. A file
//! goes when all its writes are settled. Payloads are opaque here, and the time is an argument.

pub mod format;
mod segment;
mod stamps;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use format::Unreadable;
use segment::{Segment, create_private_directory, private_file, sync_directory};
use stamps::Stamps;

/// A file takes no more records once it has this size.
const SEGMENT_BYTES: u64 = 16 << 20;
const EXTENSION: &str = "spool";
const QUARANTINE_EXTENSION: &str = "quarantined";

/// Why the spool cannot do its job.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Someone else holds the lock.
    #[error(
        "The spool {} is in use by another process or connection; give each its own \
         cellguard.spool.dir",
        .0.display()
    )]
    Locked(PathBuf),
    /// A file holds writes for another cluster.
    #[error(
        "The spool file {} holds writes for cluster {found}, not {expected}; connect to that \
         cluster to replay them, or choose another cellguard.spool.dir",
        path.display()
    )]
    OtherCluster {
        /// The file.
        path: PathBuf,
        /// The cluster that it names.
        found: String,
        /// The cluster of this connection.
        expected: String,
    },
    /// A file cannot be replayed.
    #[error(
        "The spool file {} cannot be replayed: {cause}; move it away to go on without its writes",
        path.display()
    )]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Unreadable,
    },
    /// The disk is full or failing, or the directory is not ours.
    #[error(
        "The spool {} cannot be written: {cause}; check its free space and permissions",
        directory.display()
    )]
    Io {
        /// The spool.
        directory: PathBuf,
        /// What the operating system said.
        cause: io::Error,
    },
}

/// Names one record until it is settled: its file's number, then its offset, 32 bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(pub u64);

impl Ticket {
    fn new(segment: u32, offset: u64) -> Self {
        Self(u64::from(segment) << 32 | offset)
    }

    fn split(self) -> (u32, u64) {
        ((self.0 >> 32) as u32, self.0 & u64::from(u32::MAX))
    }
}

/// What opening a spool found.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Recovery {
    /// Writes to replay.
    pub pending: u64,
    /// Writes set aside for their age.
    pub expired: u64,
    /// Bytes of unfinished records that were dropped.
    pub torn_bytes: u64,
}

/// A write that an earlier run left.
#[derive(Debug, PartialEq, Eq)]
pub struct Leftover {
    /// Settles it.
    pub ticket: Ticket,
    /// The timestamp that it was given.
    pub stamp: u64,
    /// What was appended.
    pub payload: Vec<u8>,
}

/// An open spool. Dropping it releases the directory and keeps what is not settled.
pub struct Spool {
    directory: PathBuf,
    cluster_id: String,
    /// Every file with pending records, and the one being appended to.
    segments: BTreeMap<u32, Segment>,
    next_number: u32,
    /// The file that takes appends, once there is one. Files of earlier runs never do.
    active: Option<u32>,
    quarantine: Option<Segment>,
    leftovers: VecDeque<Ticket>,
    directory_dirty: bool,
    stamps: Stamps,
    random: fastrand::Rng,
    _lock: File,
}

/// The disk work that makes the changes so far survive a power cut. It needs no lock on the spool,
/// so appends go on meanwhile and share the next one.
#[must_use]
pub struct Sync {
    files: Vec<Arc<File>>,
    directory: PathBuf,
    directory_dirty: bool,
}

impl Sync {
    /// Waits for the disk.
    pub fn run(self) -> Result<(), Error> {
        let failed = io_failure(&self.directory);
        for file in &self.files {
            file.sync_data().map_err(&failed)?;
        }
        if self.directory_dirty {
            sync_directory(&self.directory).map_err(&failed)?;
        }
        Ok(())
    }
}

fn io_failure(directory: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Io {
        directory: directory.to_owned(),
        cause,
    }
}

impl Spool {
    /// Locks `directory`, creating it if need be, and reads what earlier runs left. Writes stamped
    /// before `oldest_stamp` go to quarantine: HBase may have compacted away a delete that should
    /// mask them. `cluster_id` has at most [`format::CLUSTER_ID_BYTES`].
    pub fn open(
        directory: &Path,
        cluster_id: &str,
        oldest_stamp: u64,
        seed: u64,
    ) -> Result<(Self, Recovery), Error> {
        let failed = io_failure(directory);
        create_private_directory(directory).map_err(&failed)?;
        let lock = private_file()
            .create(true)
            .open(directory.join("lock"))
            .map_err(&failed)?;
        lock.try_lock().map_err(|error| match error {
            fs::TryLockError::WouldBlock => Error::Locked(directory.to_owned()),
            fs::TryLockError::Error(cause) => failed(cause),
        })?;
        let mut spool = Self {
            directory: directory.to_owned(),
            cluster_id: cluster_id.to_owned(),
            segments: BTreeMap::new(),
            next_number: 0,
            active: None,
            quarantine: None,
            leftovers: VecDeque::new(),
            directory_dirty: false,
            stamps: Stamps::default(),
            random: fastrand::Rng::with_seed(seed),
            _lock: lock,
        };
        let mut recovery = Recovery::default();
        let mut expired = Vec::new();
        for path in Self::files(directory)? {
            let (number, contents) = spool.load(path)?;
            recovery.torn_bytes += contents.torn_bytes;
            for record in contents.pending {
                let ticket = Ticket::new(number, record.offset);
                if record.stamp < oldest_stamp {
                    expired.push(ticket);
                } else {
                    spool.leftovers.push_back(ticket);
                }
            }
        }
        spool.quarantine(&expired)?;
        recovery.expired = expired.len() as u64;
        recovery.pending = spool.leftovers.len() as u64;
        Ok((spool, recovery))
    }

    /// Lists the spool files in `directory`, oldest first. It takes no lock.
    pub fn files(directory: &Path) -> Result<Vec<PathBuf>, Error> {
        let entries = match fs::read_dir(directory) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.and_then(Iterator::collect::<io::Result<Vec<_>>>),
        };
        let mut paths: Vec<_> = entries
            .map_err(io_failure(directory))?
            .iter()
            .map(fs::DirEntry::path)
            .filter(|path| path.extension().is_some_and(|found| found == EXTENSION))
            .collect();
        paths.sort();
        Ok(paths)
    }

    fn load(&mut self, path: PathBuf) -> Result<(u32, format::Contents), Error> {
        let read = || {
            let file = private_file().open(&path)?;
            let contents = format::scan(&file)?;
            Ok((file, contents))
        };
        let (file, contents) = read().map_err(|cause| Error::Unreadable {
            path: path.clone(),
            cause,
        })?;
        let pending = contents.pending.len();
        if pending > 0 && contents.cluster_id != self.cluster_id.as_bytes() {
            return Err(Error::OtherCluster {
                path,
                found: String::from_utf8_lossy(&contents.cluster_id).into_owned(),
                expected: self.cluster_id.clone(),
            });
        }
        self.stamps.pass(contents.last_stamp);
        let number = self.add(Segment::over(path, file, contents.salt, 0, pending));
        Ok((number, contents))
    }

    fn add(&mut self, segment: Segment) -> u32 {
        let number = self.next_number;
        self.next_number = number.wrapping_add(1);
        self.segments.insert(number, segment);
        number
    }

    fn create(&mut self, stamp: u64, extension: &str) -> Result<Segment, Error> {
        let salt = self.random.u32(..);
        let name = format!(
            "{stamp:015}-{:08x}-{salt:08x}.{extension}",
            self.next_number
        );
        self.directory_dirty = true;
        Segment::create(self.directory.join(name), &self.cluster_id, salt)
            .map_err(io_failure(&self.directory))
    }

    /// Hands a write to the operating system, where it survives this process, and returns its
    /// ticket and the timestamp that it must be sent with. After a failure it is not in the spool.
    pub fn append(
        &mut self,
        row_hash: u32,
        is_delete: bool,
        payload: &[u8],
        now_ms: u64,
    ) -> Result<(Ticket, u64), Error> {
        let stamp = self.stamps.next(row_hash, is_delete, now_ms);
        let number = match self.active {
            Some(number) if self.segments[&number].length < SEGMENT_BYTES => number,
            _ => {
                let segment = self.create(stamp, EXTENSION)?;
                self.add(segment)
            }
        };
        self.active = Some(number);
        let segment = self.segments.get_mut(&number).expect("the active file");
        let mut record = Vec::with_capacity(payload.len() + 32);
        format::put_record(&mut record, segment.salt, stamp, payload);
        match segment.append(&record) {
            Ok(offset) => {
                segment.pending += 1;
                Ok((Ticket::new(number, offset), stamp))
            }
            Err(cause) => {
                // Retiring the file lets its space come back as soon as its writes are settled.
                self.active = None;
                self.settle(&[])?;
                Err(io_failure(&self.directory)(cause))
            }
        }
    }

    /// Takes writes out of the spool. Each ticket is settled or quarantined at most once.
    pub fn settle(&mut self, tickets: &[Ticket]) -> Result<(), Error> {
        let failed = io_failure(&self.directory);
        for ticket in tickets {
            let (number, offset) = ticket.split();
            let segment = self.segments.get_mut(&number).expect("a pending ticket");
            segment.mark_settled(offset).map_err(&failed)?;
        }
        let done: Vec<u32> = self
            .segments
            .iter()
            .filter(|&(&number, segment)| segment.pending == 0 && Some(number) != self.active)
            .map(|(&number, _)| number)
            .collect();
        for segment in done
            .iter()
            .filter_map(|number| self.segments.remove(number))
        {
            self.directory_dirty = true;
            fs::remove_file(segment.path).map_err(&failed)?;
        }
        Ok(())
    }

    /// Moves writes to a file that is not replayed until someone renames it to `*.spool`.
    pub fn quarantine(&mut self, tickets: &[Ticket]) -> Result<(), Error> {
        for &ticket in tickets {
            let Leftover { stamp, payload, .. } = self.read(ticket)?;
            let mut target = match self.quarantine.take() {
                Some(segment) if segment.length < SEGMENT_BYTES => segment,
                full => {
                    self.quarantine = full;
                    self.start_sync().run()?;
                    self.next_number = self.next_number.wrapping_add(1);
                    self.create(stamp, QUARANTINE_EXTENSION)?
                }
            };
            let mut record = Vec::new();
            format::put_record(&mut record, target.salt, stamp, &payload);
            target
                .append(&record)
                .map_err(io_failure(&self.directory))?;
            self.quarantine = Some(target);
        }
        // The copies reach the disk before the originals go.
        self.start_sync().run()?;
        self.settle(tickets)
    }

    /// Returns the next write that an earlier run left, in the order accepted.
    pub fn poll_leftover(&mut self) -> Result<Option<Leftover>, Error> {
        let ticket = self.leftovers.pop_front();
        ticket.map(|ticket| self.read(ticket)).transpose()
    }

    fn read(&self, ticket: Ticket) -> Result<Leftover, Error> {
        let (number, offset) = ticket.split();
        let segment = &self.segments[&number];
        let (stamp, payload) =
            format::read_record(&*segment.file, segment.salt, offset).map_err(|cause| {
                Error::Unreadable {
                    path: segment.path.clone(),
                    cause,
                }
            })?;
        Ok(Leftover {
            ticket,
            stamp,
            payload,
        })
    }

    /// Collects the changes so far. Run one sync at a time: a later one omits what this one covers.
    pub fn start_sync(&mut self) -> Sync {
        let files = self.segments.values_mut().chain(&mut self.quarantine);
        Sync {
            files: files
                .filter_map(|segment| {
                    std::mem::take(&mut segment.dirty).then(|| segment.file.clone())
                })
                .collect(),
            directory: self.directory.clone(),
            directory_dirty: std::mem::take(&mut self.directory_dirty),
        }
    }

    /// Removes the last file if all its writes are settled, syncs, and releases the directory.
    pub fn close(mut self) -> Result<(), Error> {
        self.active = None;
        self.settle(&[])?;
        self.start_sync().run()
    }
}
