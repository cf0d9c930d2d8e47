//! The bytes of a spool file. Numbers are big-endian.
//!
//! ```text
//! file:   magic (16) | kind (1) | salt (4) | cluster id, padded with spaces (64) | CRC32 | record*
//! record: state (1) | stamp (8) | payload length (4) | payload CRC32 | header CRC32 | payload
//! ```
//!
//! The state byte is the only one that changes, in place, so settling a write needs no free space
//! and a file depends on no other. It lies outside the checksums. The header CRC starts from the
//! file's salt, so that a user's value cannot pass for a record.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use bytes::{Buf, BufMut};

const MAGIC: &[u8; 16] = b"cellguard spool\n";
const PENDING: u8 = 0xA5;
pub(super) const SETTLED: u8 = 0x5A;
const RECORD_HEADER_BYTES: usize = 21;
/// The unit in which a disk takes or loses a write.
const SECTOR_BYTES: usize = 512;
const FILE_HEADER_BYTES: usize = MAGIC.len() + 5 + CLUSTER_ID_BYTES + 4;

/// The longest cluster id. HBase's have 36 bytes.
pub const CLUSTER_ID_BYTES: usize = 64;

/// What a file was made for. A later format takes another number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Accepted writes. Release 0.1.0 also gave this kind to its quarantine files.
    #[default]
    Log = 1,
    /// Writes that were set aside. Found among the logs, it has been released by a person.
    Quarantine = 2,
}

/// Why a file cannot be read as a spool file.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    /// The operating system failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A newer Cellguard wrote the file.
    #[error("it has format version {0}, which needs a newer Cellguard")]
    Version(u8),
    /// Bytes are wrong in a way that neither a crash nor a power cut explains.
    #[error("it is damaged at byte {0}")]
    Damaged(u64),
}

/// Where a record that is not yet settled lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pending {
    /// The offset of its state byte.
    pub offset: u64,
    /// Its length, with its header.
    pub bytes: u64,
    /// The timestamp that its write was given.
    pub stamp: u64,
}

/// What a spool file holds.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Contents {
    /// What the file was made for.
    pub kind: Kind,
    /// The cluster that the writes are meant for.
    pub cluster_id: Vec<u8>,
    /// The seed of the records' header checksums.
    pub salt: u32,
    /// The records to replay, in the order written.
    pub pending: Vec<Pending>,
    /// Whole records behind a hole. An earlier write of their row may have been in it.
    pub stranded: Vec<Pending>,
    /// The highest stamp of any record.
    pub last_stamp: u64,
    /// The length of the holes, and of an unfinished last record or file header.
    pub torn_bytes: u64,
}

/// Returns the start of a file. `cluster_id` has at most [`CLUSTER_ID_BYTES`].
pub fn file_header(kind: Kind, cluster_id: &[u8], salt: u32) -> Vec<u8> {
    let mut header = MAGIC.to_vec();
    header.put_u8(kind as u8);
    header.put_u32(salt);
    header.put_slice(cluster_id);
    header.put_bytes(b' ', CLUSTER_ID_BYTES - cluster_id.len());
    header.put_u32(crc32fast::hash(&header));
    header
}

/// Appends a pending record to `out`. `payload` is shorter than 4 GiB.
pub fn put_record(out: &mut Vec<u8>, salt: u32, stamp: u64, payload: &[u8]) {
    out.put_u8(PENDING);
    let checked_from = out.len();
    out.put_u64(stamp);
    out.put_u32(payload.len().try_into().expect("a payload below 4 GiB"));
    out.put_u32(crc32fast::hash(payload));
    out.put_u32(salted_crc(salt, &out[checked_from..]));
    out.put_slice(payload);
}

fn salted_crc(salt: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(salt);
    hasher.update(bytes);
    hasher.finalize()
}

struct RecordHeader {
    state: u8,
    stamp: u64,
    payload_bytes: u32,
    payload_crc: u32,
}

impl RecordHeader {
    fn parse(bytes: &[u8; RECORD_HEADER_BYTES], salt: u32) -> Option<Self> {
        let mut rest = &bytes[..];
        let header = Self {
            state: rest.get_u8(),
            stamp: rest.get_u64(),
            payload_bytes: rest.get_u32(),
            payload_crc: rest.get_u32(),
        };
        (rest.get_u32() == salted_crc(salt, &bytes[1..RECORD_HEADER_BYTES - 4])).then_some(header)
    }

    /// Reads the payload that follows. Memory grows with the bytes found, not the length claimed.
    fn read_payload(&self, file: &mut impl Read, payload: &mut Vec<u8>) -> io::Result<bool> {
        payload.clear();
        file.take(self.payload_bytes.into()).read_to_end(payload)?;
        Ok(payload.len() as u64 == u64::from(self.payload_bytes)
            && crc32fast::hash(payload) == self.payload_crc)
    }
}

/// Fills `bytes`, or returns false if the file ends first.
fn fill(file: &mut impl Read, bytes: &mut [u8]) -> io::Result<bool> {
    match file.read_exact(bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        other => other.map(|()| true),
    }
}

/// Reads and checks a whole file, holding one record at a time.
pub fn scan(mut file: impl Read + Seek) -> Result<Contents, Unreadable> {
    let file_bytes = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let mut file = BufReader::new(file);
    let mut contents = Contents::default();
    if !read_file_header(&mut file, &mut contents)? {
        contents.torn_bytes = file_bytes;
        return Ok(contents);
    }
    let mut offset = file.stream_position()?;
    let mut payload = Vec::new();
    let mut bytes = [0; RECORD_HEADER_BYTES];
    while fill(&mut file, &mut bytes)? {
        // Garbage with no record after it is what a crash leaves.
        let mut may_be_last = true;
        if let Some(header) = RecordHeader::parse(&bytes, contents.salt) {
            let record = Pending {
                offset,
                bytes: RECORD_HEADER_BYTES as u64 + u64::from(header.payload_bytes),
                stamp: header.stamp,
            };
            let end = offset + record.bytes;
            let whole = header.read_payload(&mut file, &mut payload)?;
            if !whole && end >= file_bytes {
                break;
            }
            if header.state == SETTLED || (header.state == PENDING && whole) {
                match header.state {
                    SETTLED => {}
                    _ if contents.torn_bytes == 0 => contents.pending.push(record),
                    _ => contents.stranded.push(record),
                }
                contents.last_stamp = contents.last_stamp.max(header.stamp);
                offset = end;
                continue;
            }
            may_be_last = false;
        }
        let next = find_header(&mut file, offset, contents.salt)?;
        let end = next.unwrap_or(file_bytes);
        let is_tail = may_be_last && next.is_none();
        if !is_tail && !has_hole(&mut file, offset, end, file_bytes)? {
            return Err(Unreadable::Damaged(offset));
        }
        contents.torn_bytes += end - offset;
        offset = file.seek(SeekFrom::Start(end))?;
    }
    contents.torn_bytes += file_bytes - offset;
    Ok(contents)
}

/// Returns false if the header is missing, as it is after a crash at the file's creation.
fn read_file_header(file: &mut impl Read, contents: &mut Contents) -> Result<bool, Unreadable> {
    let mut header = [0; FILE_HEADER_BYTES];
    if !fill(file, &mut header)? || (header == [0; _] && !fill(file, &mut [0])?) {
        return Ok(false);
    }
    let mut rest = header.strip_prefix(MAGIC).ok_or(Unreadable::Damaged(0))?;
    contents.kind = match rest.get_u8() {
        1 => Kind::Log,
        2 => Kind::Quarantine,
        other => return Err(Unreadable::Version(other)),
    };
    contents.salt = rest.get_u32();
    contents.cluster_id = rest[..CLUSTER_ID_BYTES].trim_ascii_end().to_vec();
    if file_header(contents.kind, &contents.cluster_id, contents.salt) != header {
        return Err(Unreadable::Damaged(0));
    }
    Ok(true)
}

/// Returns where the next record starts, after the bad one at `offset`.
fn find_header(
    file: &mut (impl Read + Seek),
    mut offset: u64,
    salt: u32,
) -> io::Result<Option<u64>> {
    let mut window = [0; RECORD_HEADER_BYTES];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut window)?;
    loop {
        window.rotate_left(1);
        offset += 1;
        if !fill(file, &mut window[RECORD_HEADER_BYTES - 1..])? {
            return Ok(None);
        }
        if matches!(window[0], PENDING | SETTLED) && RecordHeader::parse(&window, salt).is_some() {
            return Ok(Some(offset));
        }
    }
}

/// Tells whether the bad bytes from `start` to `end` hold what a power cut makes of a sector that
/// was not yet synced: zeros, from the sector's start or from where the file had ended before.
fn has_hole(
    file: &mut (impl Read + Seek),
    start: u64,
    end: u64,
    file_bytes: u64,
) -> io::Result<bool> {
    let mut sector = [0; SECTOR_BYTES];
    let mut offset = file.seek(SeekFrom::Start(start))?;
    while offset < end {
        let next = (offset + 1).next_multiple_of(SECTOR_BYTES as u64);
        let length = usize::try_from(next.min(end) - offset).expect("at most a sector");
        let part = &mut sector[..length];
        file.read_exact(part)?;
        let is_whole = next <= end || offset == start || end == file_bytes;
        if is_whole && part.iter().all(|&byte| byte == 0) {
            return Ok(true);
        }
        offset = next;
    }
    Ok(false)
}

/// Reads the stamp and payload of the record at `offset`, checking them again.
pub fn read_record(
    mut file: impl Read + Seek,
    salt: u32,
    offset: u64,
) -> Result<(u64, Vec<u8>), Unreadable> {
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = [0; RECORD_HEADER_BYTES];
    file.read_exact(&mut bytes)?;
    let mut payload = Vec::new();
    match RecordHeader::parse(&bytes, salt) {
        Some(header) if header.read_payload(&mut file, &mut payload)? => {
            Ok((header.stamp, payload))
        }
        _ => Err(Unreadable::Damaged(offset)),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    const SALT: u32 = 7;

    /// Returns a file of five records, and where each starts and the last ends.
    fn sample() -> (Vec<u8>, Vec<usize>) {
        let mut file = file_header(Kind::Log, b"cluster", SALT);
        let mut bounds = vec![file.len()];
        for stamp in 1..=5 {
            put_record(&mut file, SALT, stamp, &b"payload".repeat(bounds.len() - 1));
            bounds.push(file.len());
        }
        (file, bounds)
    }

    #[test]
    fn a_cut_anywhere_keeps_exactly_the_whole_records() {
        let (file, bounds) = sample();
        for length in 0..=file.len() {
            let contents = scan(Cursor::new(&file[..length])).unwrap();
            let whole = bounds[1..].iter().filter(|&&end| end <= length).count();
            assert_eq!(contents.pending.len(), whole);
            let kept = if length < bounds[0] { 0 } else { bounds[whole] };
            assert_eq!(contents.torn_bytes, (length - kept) as u64);
        }
    }

    #[test]
    fn a_flipped_bit_is_never_passed_over() {
        let (file, bounds) = sample();
        for bit in 0..file.len() * 8 {
            let mut damaged = file.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            if let Ok(contents) = scan(Cursor::new(damaged)) {
                assert!(bit / 8 > bounds[4], "bit {bit} is not in the last record");
                assert_eq!(contents.pending.len(), 4);
                assert!(contents.torn_bytes > 0);
            }
        }
    }

    #[test]
    fn zeros_after_a_power_cut_are_a_torn_tail() {
        let (mut file, _) = sample();
        file.extend([0; 4096]);
        let contents = scan(Cursor::new(file)).unwrap();
        assert_eq!((contents.pending.len(), contents.torn_bytes), (5, 4096));
    }

    #[test]
    fn a_sector_that_a_power_cut_lost_strands_only_what_follows() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut file = file_header(Kind::Log, b"cluster", SALT);
        let mut bounds = vec![file.len()];
        for stamp in 0..40 {
            put_record(&mut file, SALT, stamp, &vec![1; random.usize(1..1500)]);
            bounds.push(file.len());
        }
        // A sector is lost whole, or keeps what an earlier sync left in it.
        let sectors = (SECTOR_BYTES..file.len()).step_by(SECTOR_BYTES);
        for start in sectors.chain(bounds[..40].iter().copied()) {
            let end = (start + 1).next_multiple_of(SECTOR_BYTES).min(file.len());
            let mut cut = file.clone();
            cut[start..end].fill(0);
            let contents = scan(Cursor::new(cut)).unwrap();
            let before = bounds[1..].iter().filter(|&&at| at <= start).count();
            let after = bounds[..40].iter().filter(|&&at| at >= end).count();
            let found = (contents.pending.len(), contents.stranded.len());
            assert_eq!(found, (before, after), "hole at {start}");
        }
    }

    #[test]
    fn a_header_that_never_reached_the_disk_is_an_empty_file() {
        let contents = scan(Cursor::new([0; FILE_HEADER_BYTES])).unwrap();
        assert_eq!(contents.pending, []);
    }

    #[test]
    fn settled_records_are_left_out_but_keep_their_stamp() {
        let (mut file, bounds) = sample();
        file[bounds[4]] = SETTLED;
        let contents = scan(Cursor::new(&file)).unwrap();
        assert_eq!((contents.pending.len(), contents.last_stamp), (4, 5));
        let record = read_record(Cursor::new(&file), SALT, contents.pending[2].offset).unwrap();
        assert_eq!(record, (3, b"payloadpayload".to_vec()));
    }

    #[test]
    fn a_newer_version_asks_for_an_upgrade() {
        let (mut file, _) = sample();
        file[MAGIC.len()] = 3;
        assert!(matches!(
            scan(Cursor::new(file)),
            Err(Unreadable::Version(3))
        ));
    }
}
