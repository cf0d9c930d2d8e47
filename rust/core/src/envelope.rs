//! The envelope: what a user's cell holds in place of a value that is too large for it.

use bytes::{Buf, BufMut};

use crate::block::{Codec, Entry, MAX_BLOCK_BYTES};
use crate::chunk::WriteId;
use crate::cipher::{Key, TAG_BYTES};
use crate::{Damage, Error, Refusal};

/// An envelope starts with this many true bytes, so the server's own comparisons stay right.
pub const PREVIEW_BYTES: usize = 64;
/// The bytes that follow the preview in every format version.
pub const MAGIC: [u8; 16] = *b"CELLGUARD_9f3Kq7";
/// The format version that this release writes.
pub const VERSION: u8 = 2;
/// The version whose blocks are not encrypted. It is read, and never written.
const PLAIN_VERSION: u8 = 1;
/// The length of the fields before the block table, which is all that [`header_bytes`] reads.
pub const FIXED_BYTES: usize = 110;

const VERSION_AT: usize = PREVIEW_BYTES + MAGIC.len();
const PLACEMENTS: [Placement; 3] = [Placement::Inline, Placement::Chunks, Placement::External];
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

/// A version and a placement, which together fix the layout of a header.
#[derive(Clone, Copy, PartialEq)]
struct Kind(u8, Placement);

impl Kind {
    fn known() -> impl Iterator<Item = Self> {
        [VERSION, PLAIN_VERSION]
            .into_iter()
            .flat_map(|version| PLACEMENTS.map(|placement| Self(version, placement)))
    }

    fn bytes(self) -> [u8; 2] {
        [self.0, self.1 as u8]
    }

    fn header_bytes(self, block_count: u64) -> u64 {
        let key_bytes = if self.0 == VERSION { Key::BYTES } else { 0 };
        let owner_bytes = if self.1 == Placement::External {
            OWNER_BYTES
        } else {
            0
        };
        (FIXED_BYTES + key_bytes + CRC_BYTES) as u64 + block_count * ENTRY_BYTES + owner_bytes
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
    /// What the blocks are encrypted under. Format 1 has none.
    pub key: Option<Key>,
    /// The cluster that wrote an external object. Zero, and not stored, for other placements.
    pub owner: [u8; 16],
}

impl Header {
    /// The version of the format.
    pub fn version(&self) -> u8 {
        if self.key.is_some() {
            VERSION
        } else {
            PLAIN_VERSION
        }
    }

    /// The header's length once written.
    pub fn encoded_bytes(&self) -> u64 {
        Kind(self.version(), self.placement).header_bytes(self.blocks.len() as u64)
    }

    /// How many chunks the value has.
    pub fn chunk_count(&self) -> u32 {
        match self.placement {
            Placement::Chunks => self
                .blocks
                .len()
                .try_into()
                .expect("a header bounds the count"),
            Placement::Inline | Placement::External => 0,
        }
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
        out.put_u8(self.version());
        out.put_u8(self.placement as u8);
        out.put_u64(self.value_bytes);
        out.put_slice(&self.id.0);
        out.put_u32(self.block_bytes);
        for entry in &self.blocks {
            out.put_u8(entry.codec as u8);
            out.put_u32(entry.stored_bytes);
            out.put_u32(entry.crc);
        }
        if let Some(key) = &self.key {
            out.put_slice(&key.0);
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
        let tag_bytes = if self.key.is_some() { TAG_BYTES } else { 0 };
        for (index, entry) in self.blocks.iter().enumerate() {
            let packed_bytes = entry.stored_bytes.saturating_sub(tag_bytes);
            let possible = match entry.codec {
                Codec::Raw => packed_bytes == self.true_bytes(index),
                Codec::Zstd => (1..self.true_bytes(index)).contains(&packed_bytes),
            };
            if !possible {
                return Err(Damage::HeaderField("stored block length"));
            }
        }
        Ok(())
    }
}

/// The length of the header that this release writes for `block_count` blocks.
pub fn encoded_bytes(placement: Placement, block_count: u64) -> u64 {
    Kind(VERSION, placement).header_bytes(block_count)
}

/// How many leading bytes of a cell [`parse`] may need, judged from its first [`FIXED_BYTES`].
///
/// The answer is not yet checksummed, so a caller caps it at the cell's length.
pub fn header_bytes(start: &[u8]) -> u64 {
    read_fixed(start, Placement::External).map_or(FIXED_BYTES as u64, |(header, count)| {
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
    let passes_when_repaired = || Kind::known().any(|kind| read_as(kind, start).is_ok());
    if magic != MAGIC {
        let half_intact = magic[..8] == MAGIC[..8] || magic[8..] == MAGIC[8..];
        return if half_intact && passes_when_repaired() {
            Err(Damage::Magic.into())
        } else {
            Ok(None)
        };
    }
    require(start.len() as u64, VERSION_AT as u64 + 2)?;
    let [version, placement] = take(&mut &start[VERSION_AT..]);
    let header = match Kind::known().find(|kind| kind.bytes() == [version, placement]) {
        Some(kind) => read_as(kind, start)?,
        None if passes_when_repaired() => return Err(Damage::Version.into()),
        None => return Err(Refusal::UnknownLayout { version, placement }.into()),
    };
    require(cell_bytes, header.envelope_bytes())?;
    Ok(Some(header))
}

/// Reads a header as if it had the magic and this kind, which is how damage to them is known.
fn read_as(kind: Kind, start: &[u8]) -> Result<Header, Damage> {
    let (mut header, count) = read_fixed(start, kind.1)?;
    let length = kind.header_bytes(count);
    require(start.len() as u64, length)?;
    let length = usize::try_from(length).expect("no longer than a slice");
    let (checked, mut crc) = start[..length].split_at(length - CRC_BYTES);

    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&header.preview);
    hasher.update(&MAGIC);
    hasher.update(&kind.bytes());
    hasher.update(&checked[VERSION_AT + 2..]);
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
    header.key = (kind.0 == VERSION).then(|| Key(take(&mut rest)));
    if header.placement == Placement::External {
        rest.copy_to_slice(&mut header.owner);
    }
    header.validate()?;
    Ok(header)
}

/// Returns a header without its table, and the number of entries that the table should have.
fn read_fixed(mut start: &[u8], placement: Placement) -> Result<(Header, u64), Damage> {
    require(start.len() as u64, FIXED_BYTES as u64)?;
    let preview = take(&mut start);
    start.advance(MAGIC.len() + 2);
    let header = Header {
        preview,
        placement,
        value_bytes: start.get_u64(),
        id: WriteId(take(&mut start)),
        block_bytes: start.get_u32(),
        blocks: Vec::new(),
        key: None,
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
    if value_bytes <= PREVIEW_BYTES as u64 || count > u32::MAX.into() {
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
