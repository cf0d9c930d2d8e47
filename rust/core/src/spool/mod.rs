//! A log of accepted writes that outlives the process, for replay at the next start.
//!
//! A spool is a locked directory of append-only files; [`format`] gives their bytes. A write is
//! appended before it is accepted, and settled once HBase has it or its failure is reported. A file
//! goes when all its writes are settled, or sooner if few are left and can be copied.
//! Payloads are opaque here, and the time is an argument.

pub mod format;
mod segment;
mod shrink;
mod stamps;
mod sync;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use format::{Kind, Unreadable};
use segment::{Segment, create_private_directory, private_file};
use stamps::Stamps;
use sync::Health;
pub use sync::Sync;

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
    /// A sync has failed.
    #[error(
        "The spool {} could not be synced: {cause}; check its disk and free space, then connect \
         again",
        directory.display()
    )]
    Broken {
        /// The spool.
        directory: PathBuf,
        /// What the operating system said.
        cause: String,
    },
}

/// Names one record until it is settled. Tickets rise in the order accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(pub u64);

/// What opening a spool found.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Recovery {
    /// Writes quarantined for their age.
    pub expired: u64,
    /// Writes quarantined because they lay behind a hole.
    pub stranded: u64,
    /// Bytes of holes and unfinished records that were dropped.
    pub torn_bytes: u64,
}

/// A write that an earlier run left.
#[derive(Debug, PartialEq, Eq)]
pub struct Leftover {
    /// Settles it.
    pub ticket: Ticket,
    /// The timestamp that it was given.
    pub stamp: u64,
    /// Whether a person has released it from quarantine, and so wants it whatever the risk.
    pub released: bool,
    /// What was appended.
    pub payload: Vec<u8>,
}

/// An open spool. Dropping it releases the directory and keeps what is not settled.
pub struct Spool {
    directory: PathBuf,
    cluster_id: String,
    /// Every file with pending records, and the active one. No ticket of a file is below its key.
    segments: BTreeMap<Ticket, Segment>,
    /// The file that takes appends, if there is one. Files of earlier runs never do.
    active: Option<Ticket>,
    quarantine: Option<Segment>,
    next_ticket: Ticket,
    /// The tickets below this one are of earlier runs.
    first_new: Ticket,
    files_created: u32,
    directory_dirty: bool,
    /// Set when a rewrite has failed, until a file comes or goes.
    cannot_shrink: bool,
    health: Health,
    stamps: Stamps,
    random: fastrand::Rng,
    _lock: File,
}

fn io_failure(directory: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Io {
        directory: directory.to_owned(),
        cause,
    }
}

/// Lists the spool files in `directory`, oldest first.
fn files(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory)? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|found| found == EXTENSION));
    paths.sort();
    Ok(paths)
}

impl Spool {
    /// Locks `directory`, creating it if need be, and reads what earlier runs left. Writes stamped
    /// before `oldest_stamp` go to quarantine. `cluster_id` has at most
    /// [`format::CLUSTER_ID_BYTES`].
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
        let _usually_absent = fs::remove_file(directory.join(shrink::UNFINISHED));
        let mut spool = Self {
            directory: directory.to_owned(),
            cluster_id: cluster_id.to_owned(),
            segments: BTreeMap::new(),
            active: None,
            quarantine: None,
            next_ticket: Ticket(0),
            first_new: Ticket(0),
            files_created: 0,
            directory_dirty: false,
            cannot_shrink: false,
            health: Health::default(),
            stamps: Stamps::default(),
            random: fastrand::Rng::with_seed(seed),
            _lock: lock,
        };
        let mut recovery = Recovery::default();
        let mut unsafe_to_replay = Vec::new();
        for path in files(directory).map_err(&failed)? {
            unsafe_to_replay.extend(spool.load(path, oldest_stamp, &mut recovery)?);
        }
        spool.first_new = spool.next_ticket;
        spool.quarantine(&unsafe_to_replay)?;
        Ok((spool, recovery))
    }

    /// Adds an earlier run's file, and returns those of its writes that must not be replayed.
    fn load(
        &mut self,
        path: PathBuf,
        oldest_stamp: u64,
        recovery: &mut Recovery,
    ) -> Result<Vec<Ticket>, Error> {
        let (mut segment, contents) = Segment::load(path)?;
        let is_empty = contents.pending.is_empty() && contents.stranded.is_empty();
        if !is_empty && contents.cluster_id != self.cluster_id.as_bytes() {
            return Err(Error::OtherCluster {
                path: segment.path,
                found: String::from_utf8_lossy(&contents.cluster_id).into_owned(),
                expected: self.cluster_id.clone(),
            });
        }
        self.stamps.pass(contents.last_stamp);
        let first = self.take_ticket();
        let mut unsafe_to_replay = Vec::new();
        for record in contents.pending {
            let ticket = self.take_ticket();
            segment.hold(ticket, record);
            if record.stamp < oldest_stamp && segment.kind == Kind::Log {
                recovery.expired += 1;
                unsafe_to_replay.push(ticket);
            }
        }
        for record in contents.stranded {
            let ticket = self.take_ticket();
            segment.hold(ticket, record);
            recovery.stranded += 1;
            unsafe_to_replay.push(ticket);
        }
        recovery.torn_bytes += contents.torn_bytes;
        self.segments.insert(first, segment);
        Ok(unsafe_to_replay)
    }

    fn take_ticket(&mut self) -> Ticket {
        let ticket = self.next_ticket;
        self.next_ticket.0 += 1;
        ticket
    }

    fn segment_of(&mut self, ticket: Ticket) -> &mut Segment {
        let earlier = self.segments.range_mut(..=ticket).next_back();
        earlier.expect("a pending ticket").1
    }

    fn create(&mut self, stamp: u64, kind: Kind) -> Result<Segment, Error> {
        let salt = self.random.u32(..);
        let extension = match kind {
            Kind::Log => EXTENSION,
            Kind::Quarantine => QUARANTINE_EXTENSION,
        };
        let number = self.files_created;
        self.files_created = number.wrapping_add(1);
        let name = format!("{stamp:015}-{number:08x}-{salt:08x}.{extension}");
        self.directory_dirty = true;
        Segment::create(self.directory.join(name), kind, &self.cluster_id, salt)
            .map_err(io_failure(&self.directory))
    }

    fn start_file(&mut self, stamp: u64) -> Result<(), Error> {
        // Otherwise a power cut could keep this file's writes, and lose earlier ones of their rows.
        if let Some(last) = self.segments.values().next_back() {
            let sync = || last.file.sync_data();
            self.health.watch(&self.directory, sync)?;
        }
        let segment = self.create(stamp, Kind::Log)?;
        let first = self.take_ticket();
        self.segments.insert(first, segment);
        self.active = Some(first);
        self.cannot_shrink = false;
        Ok(())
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
        self.health.check(&self.directory)?;
        let stamp = self.stamps.next(row_hash, is_delete, now_ms);
        if self.active.is_none() {
            self.start_file(stamp)?;
        }
        let ticket = self.take_ticket();
        let segment = self.segment_of(ticket);
        match segment.append(stamp, payload) {
            Ok(record) => {
                segment.hold(ticket, record);
                if segment.length >= SEGMENT_BYTES {
                    self.active = None;
                }
                Ok((ticket, stamp))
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
        let mut outcome = Ok(());
        for &ticket in tickets {
            outcome = outcome.and(self.segment_of(ticket).settle(ticket));
        }
        self.segments.retain(|&first, segment| {
            if !segment.pending.is_empty() || Some(first) == self.active {
                return true;
            }
            self.directory_dirty = true;
            self.cannot_shrink = false;
            if let Err(cause) = fs::remove_file(&segment.path) {
                outcome = Err(cause);
            }
            false
        });
        self.shrink();
        outcome.map_err(io_failure(&self.directory))
    }

    /// Moves writes to a file that is not replayed until someone renames it to `*.spool`.
    pub fn quarantine(&mut self, tickets: &[Ticket]) -> Result<(), Error> {
        for &ticket in tickets {
            let (stamp, payload) = self.segment_of(ticket).read(ticket)?;
            let mut target = match self.quarantine.take() {
                Some(segment) if segment.length < SEGMENT_BYTES => segment,
                full => {
                    self.quarantine = full;
                    self.start_sync().run()?;
                    self.create(stamp, Kind::Quarantine)?
                }
            };
            target
                .append(stamp, &payload)
                .map_err(io_failure(&self.directory))?;
            self.quarantine = Some(target);
        }
        // The copies reach the disk before the originals go.
        self.start_sync().run()?;
        self.settle(tickets)
    }

    /// Returns the first pending write of an earlier run whose ticket is `from` or higher.
    pub fn next_leftover(&self, from: Ticket) -> Result<Option<Leftover>, Error> {
        for (_, segment) in self.segments.range(..self.first_new) {
            if let Some((&ticket, _)) = segment.pending.range(from..).next()
                && ticket < self.first_new
            {
                let (stamp, payload) = segment.read(ticket)?;
                return Ok(Some(Leftover {
                    ticket,
                    stamp,
                    released: segment.kind == Kind::Quarantine,
                    payload,
                }));
            }
        }
        Ok(None)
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
            health: self.health.clone(),
        }
    }

    /// Removes the last file if all its writes are settled, syncs, and releases the directory.
    pub fn close(mut self) -> Result<(), Error> {
        self.active = None;
        self.settle(&[])?;
        self.start_sync().run()
    }
}
