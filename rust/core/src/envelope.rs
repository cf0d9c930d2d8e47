//! The envelope: what a user's cell holds in place of a value that is too large for it.

use bytes::{Buf, BufMut};

use crate::block::{Codec, Entry, MAX_BLOCK_BYTES};
use crate::chunk::{HOLD_INDEX, WriteId};
use crate::{Damage, Error, Refusal};

/// An envelope starts with this many true bytes, so the server's own comparisons stay right.
pub const PREVIEW_BYTES: usize = 64;
/// The bytes that follow the preview in every format version.
pub const MAGIC: [u8; 16] = *b"CELLGUARD_9f3Kq7";
/// The format version that this release writes.
pub const VERSION: u8 = 1;
/// The length of the fields before the block table, which is all that [`header_bytes`] reads.
pub const FIXED_BYTES: usize = 110;

const VERSION_AT: usize = PREVIEW_BYTES + MAGIC.len();
const ENTRY_BYTES: u64 = 9;
const OWNER_BYTES: u64 = 16;
const CRC_BYTES: usize = 4;

/// Where a value's blocks are. The codes differ in two bits, so one flip cannot swap them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Placement {
    /// In the envelope, after the header.
    Inline = 1,
    /// In cells of the same row and family, one for each block.
    Chunks = 2,
    /// In one object under the external root.
    External = 4,
}

impl TryFrom<u8> for Placement {
    type Error = Damage;

    fn try_from(code: u8) -> Result<Self, Damage> {
        match code {
            1 => Ok(Self::Inline),
            2 => Ok(Self::Chunks),
            4 => Ok(Self::External),
            _ => Err(Damage::HeaderField("placement")),
        }
    }
}

/// Everything in an envelope but its inline payload and its tail.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    /// The value's first bytes.
    pub preview: [u8; PREVIEW_BYTES],
    /// Where the blocks are.
    pub placement: Placement,
    /// The value's length without any tail. More than [`PREVIEW_BYTES`].
    pub value_bytes: u64,
    /// The write that the blocks belong to.
    pub id: WriteId,
    /// The true length of every block but the last.
    pub block_bytes: u32,
    /// One entry for each block, in order.
    pub blocks: Vec<Entry>,
    /// The cluster that wrote an external object. Zero, and not stored, for other placements.
    pub owner: [u8; 16],
}

impl Header {
    /// The header's length once written.
    pub fn encoded_bytes(&self) -> u64 {
        encoded_bytes(self.placement, self.blocks.len() as u64)
    }

    /// The length of all stored blocks together.
    pub fn payload_bytes(&self) -> u64 {
        self.blocks.iter().map(|b| u64::from(b.stored_bytes)).sum()
    }

    /// Where the envelope ends. Later bytes of the cell are a tail that an Append added.
    pub fn envelope_bytes(&self) -> u64 {
        match self.placement {
            Placement::Inline => self.encoded_bytes() + self.payload_bytes(),
            Placement::Chunks | Placement::External => self.encoded_bytes(),
        }
    }

    /// The true length of block `index`.
    pub fn true_bytes(&self, index: usize) -> u32 {
        let rest = self.value_bytes - index as u64 * u64::from(self.block_bytes);
        u32::try_from(rest).map_or(self.block_bytes, |rest| rest.min(self.block_bytes))
    }

    /// Serialises the header. It fails, rather than write what [`parse`] would reject.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Damage> {
        self.validate()?;
        let mut out = Vec::new();
        out.put_slice(&self.preview);
        out.put_slice(&MAGIC);
        out.put_u8(VERSION);
        out.put_u8(self.placement as u8);
        out.put_u64(self.value_bytes);
        out.put_slice(&self.id.0);
        out.put_u32(self.block_bytes);
        for entry in &self.blocks {
            out.put_u8(entry.codec as u8);
            out.put_u32(entry.stored_bytes);
            out.put_u32(entry.crc);
        }
        if self.placement == Placement::External {
            out.put_slice(&self.owner);
        }
        out.put_u32(crc32fast::hash(&out));
        Ok(out)
    }

    fn validate(&self) -> Result<(), Damage> {
        if block_count(self.value_bytes, self.block_bytes)? != self.blocks.len() as u64 {
            return Err(Damage::HeaderField("block count"));
        }
        for (index, entry) in self.blocks.iter().enumerate() {
            let possible = match entry.codec {
                Codec::Raw => entry.stored_bytes == self.true_bytes(index),
                Codec::Zstd => (1..self.true_bytes(index)).contains(&entry.stored_bytes),
            };
            if !possible {
                return Err(Damage::HeaderField("stored block length"));
            }
        }
        Ok(())
    }
}

/// The length of a header with `block_count` blocks.
pub fn encoded_bytes(placement: Placement, block_count: u64) -> u64 {
    let owner_bytes = match placement {
        Placement::External => OWNER_BYTES,
        Placement::Inline | Placement::Chunks => 0,
    };
    (FIXED_BYTES + CRC_BYTES) as u64 + block_count * ENTRY_BYTES + owner_bytes
}

/// How many leading bytes of a cell [`parse`] needs, judged from its first [`FIXED_BYTES`].
///
/// The answer is not yet checksummed, so a caller caps it at the cell's length.
pub fn header_bytes(start: &[u8]) -> u64 {
    read_fixed(start).map_or(FIXED_BYTES as u64, |(header, count)| {
        encoded_bytes(header.placement, count)
    })
}

/// Reads the header of a cell that is `cell_bytes` long, or returns `None` for a plain value.
///
/// `start` is the whole cell, or at least its first [`header_bytes`]. Nothing is allocated until
/// the header's checksum has passed, and then no more than in proportion to `start`.
pub fn parse(start: &[u8], cell_bytes: u64) -> Result<Option<Header>, Error> {
    let Some(magic) = start.get(PREVIEW_BYTES..VERSION_AT) else {
        return Ok(None);
    };
    if magic != MAGIC {
        let half_intact = magic[..8] == MAGIC[..8] || magic[8..] == MAGIC[8..];
        return if half_intact && read_as_current(start).is_ok() {
            Err(Damage::Magic.into())
        } else {
            Ok(None)
        };
    }
    let header = match (start.get(VERSION_AT), read_as_current(start)) {
        (None | Some(&VERSION), header) => header?,
        (Some(_), Ok(_)) => return Err(Damage::Version.into()),
        (Some(&version), Err(_)) => return Err(Refusal::UnknownVersion(version).into()),
    };
    require(cell_bytes, header.envelope_bytes())?;
    Ok(Some(header))
}

/// Reads a header as if its magic and version were intact, which is how damage to them is known.
fn read_as_current(start: &[u8]) -> Result<Header, Damage> {
    let (mut header, count) = read_fixed(start)?;
    let length = encoded_bytes(header.placement, count);
    require(start.len() as u64, length)?;
    let length = usize::try_from(length).expect("no longer than a slice");
    let (checked, mut crc) = start[..length].split_at(length - CRC_BYTES);

    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&header.preview);
    hasher.update(&MAGIC);
    hasher.update(&[VERSION]);
    hasher.update(&checked[VERSION_AT + 1..]);
    if hasher.finalize() != crc.get_u32() {
        return Err(Damage::HeaderChecksum);
    }

    let mut rest = &checked[FIXED_BYTES..];
    for _ in 0..count {
        header.blocks.push(Entry {
            codec: rest.get_u8().try_into()?,
            stored_bytes: rest.get_u32(),
            crc: rest.get_u32(),
        });
    }
    if header.placement == Placement::External {
        rest.copy_to_slice(&mut header.owner);
    }
    header.validate()?;
    Ok(header)
}

/// Returns a header without its table, and the number of entries that the table should have.
fn read_fixed(mut start: &[u8]) -> Result<(Header, u64), Damage> {
    require(start.len() as u64, FIXED_BYTES as u64)?;
    let preview = take(&mut start);
    start.advance(MAGIC.len() + 1);
    let header = Header {
        preview,
        placement: start.get_u8().try_into()?,
        value_bytes: start.get_u64(),
        id: WriteId(take(&mut start)),
        block_bytes: start.get_u32(),
        blocks: Vec::new(),
        owner: [0; 16],
    };
    let count = block_count(header.value_bytes, header.block_bytes)?;
    Ok((header, count))
}

fn block_count(value_bytes: u64, block_bytes: u32) -> Result<u64, Damage> {
    if !(PREVIEW_BYTES..=MAX_BLOCK_BYTES as usize).contains(&(block_bytes as usize)) {
        return Err(Damage::HeaderField("block size"));
    }
    let count = value_bytes.div_ceil(block_bytes.into());
    if value_bytes <= PREVIEW_BYTES as u64 || count > HOLD_INDEX.into() {
        return Err(Damage::HeaderField("value length"));
    }
    Ok(count)
}

fn require(actual_bytes: u64, needed_bytes: u64) -> Result<(), Damage> {
    if actual_bytes >= needed_bytes {
        return Ok(());
    }
    Err(Damage::CutShort {
        actual_bytes,
        needed_bytes,
    })
}

fn take<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let mut taken = [0; N];
    bytes.copy_to_slice(&mut taken);
    taken
}
