//! Write ids, and the column names of the cells that belong to one.

use crate::{Refusal, cipher};

/// Every qualifier that starts with these bytes is Cellguard's. They sort after users' columns.
pub const RESERVED_PREFIX: [u8; 32] = [0xFF; 32];

/// The length of a chunk's qualifier: the prefix, a write id and an index.
pub const QUALIFIER_BYTES: usize = RESERVED_PREFIX.len() + WriteId::BYTES + size_of::<u32>();

/// Labels and receipts sort before every chunk, so that a server lists them without reading one.
const LABEL_KIND: [u8; 2] = [0, 1];
const RECEIPT_KIND: [u8; 2] = [0, 2];

/// Names one attempt to write one value: 48 bits of creation time, then 80 random bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct WriteId(pub [u8; Self::BYTES]);

impl WriteId {
    /// The length of an id.
    pub const BYTES: usize = 16;
    /// How many of an id's bytes are random.
    pub const RANDOM_BYTES: usize = 10;
    const TIME_BYTES: usize = Self::BYTES - Self::RANDOM_BYTES;

    /// Makes an id from the time in Unix milliseconds and bytes from a strong generator.
    pub fn new(created_ms: u64, random: [u8; Self::RANDOM_BYTES]) -> Self {
        let mut id = [0; Self::BYTES];
        id[..Self::TIME_BYTES].copy_from_slice(&created_ms.to_be_bytes()[8 - Self::TIME_BYTES..]);
        id[Self::TIME_BYTES..].copy_from_slice(&random);
        Self(id)
    }

    /// Makes an id that has never been used.
    pub fn fresh(now_ms: u64) -> Result<Self, Refusal> {
        Ok(Self::new(now_ms, cipher::random()?))
    }
}

/// Whether a qualifier is Cellguard's, and so hidden from readers and refused to writers.
pub fn is_reserved(qualifier: &[u8]) -> bool {
    qualifier.starts_with(&RESERVED_PREFIX)
}

/// The qualifier of the chunk that holds block `index` of a write.
pub fn qualifier(id: WriteId, index: u32) -> Vec<u8> {
    [&RESERVED_PREFIX[..], &id.0, &index.to_be_bytes()].concat()
}

/// The qualifier of the cell that is written with a value's blocks, and names their column.
pub fn label_qualifier(id: WriteId) -> Vec<u8> {
    [&RESERVED_PREFIX[..], &LABEL_KIND, &id.0].concat()
}

/// The qualifier of the cell that says that a value's blocks were removed on purpose.
pub fn receipt_qualifier(id: WriteId) -> Vec<u8> {
    [&RESERVED_PREFIX[..], &RECEIPT_KIND, &id.0].concat()
}

/// What a reserved cell is to its write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each has a function above")]
pub enum Role {
    Chunk(u32),
    Label,
    Receipt,
}

/// The write and role that a qualifier names, or `None` if this release gives it none.
pub fn parse_qualifier(qualifier: &[u8]) -> Option<(WriteId, Role)> {
    let name = qualifier.strip_prefix(&RESERVED_PREFIX)?;
    if qualifier.len() == QUALIFIER_BYTES {
        let (id, index) = name.split_first_chunk()?;
        let index = u32::from_be_bytes(index.try_into().ok()?);
        return Some((WriteId(*id), Role::Chunk(index)));
    }
    let (kind, id) = name.split_first_chunk()?;
    let role = match *kind {
        LABEL_KIND => Role::Label,
        RECEIPT_KIND => Role::Receipt,
        _ => return None,
    };
    Some((WriteId(id.try_into().ok()?), role))
}
