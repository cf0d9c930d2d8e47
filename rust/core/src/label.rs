//! The small cell that says whose blocks these are, and what it becomes once they are reclaimed.

use bytes::{Buf, BufMut};
use ring::digest::{Context, SHA256};

use crate::chunk::WriteId;

const HASH_BYTES: usize = 16;
const ENCODED_BYTES: usize = WriteId::BYTES + HASH_BYTES + 4 + 8 + 1 + 8 + 8;
const STAMPED_BY_SERVER: u8 = 1;
/// More than a row can hold at the smallest chunk size.
const MAX_CHUNKS: u64 = 1 << 25;

/// The value of a label or of a receipt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Label {
    salt: [u8; WriteId::BYTES],
    column_hash: [u8; HASH_BYTES],
    /// How many chunks the value has. An external one has none.
    pub chunk_count: u32,
    /// The length of those chunks together.
    pub chunk_bytes: u64,
    /// Whether HBase chose the timestamp, so that no program will write at it again.
    pub stamped_by_server: bool,
    /// In a receipt, when the blocks were reclaimed, in Unix milliseconds. Zero in a label.
    pub reclaimed_ms: u64,
    /// In a receipt, one more than the timestamp of the column's next older version if that was
    /// dead too, and else zero.
    pub dead_below: u64,
}

impl Label {
    /// A label that names a column only to those who can guess it. The default one names none.
    pub fn of_column(id: WriteId, qualifier: &[u8]) -> Self {
        Self {
            salt: id.0,
            column_hash: hash(&id.0, qualifier),
            ..Self::default()
        }
    }

    /// Whether the label names any column.
    pub fn names_a_column(&self) -> bool {
        self.column_hash != [0; HASH_BYTES]
    }

    /// Whether the value was written to the column with this qualifier.
    pub fn belongs_to(&self, qualifier: &[u8]) -> bool {
        self.column_hash == hash(&self.salt, qualifier)
    }

    /// Serialises the label.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(ENCODED_BYTES);
        out.put_slice(&self.salt);
        out.put_slice(&self.column_hash);
        out.put_u32(self.chunk_count);
        out.put_u64(self.chunk_bytes);
        out.put_u8(u8::from(self.stamped_by_server) * STAMPED_BY_SERVER);
        out.put_u64(self.reclaimed_ms);
        out.put_u64(self.dead_below);
        out
    }

    /// Reads a label, or returns `None` for an emptied one and for any other layout.
    pub fn parse(mut value: &[u8]) -> Option<Self> {
        if value.len() != ENCODED_BYTES {
            return None;
        }
        let mut label = Self::default();
        value.copy_to_slice(&mut label.salt);
        value.copy_to_slice(&mut label.column_hash);
        label.chunk_count = value.get_u32();
        label.chunk_bytes = value.get_u64();
        label.stamped_by_server = value.get_u8() & STAMPED_BY_SERVER != 0;
        label.reclaimed_ms = value.get_u64();
        label.dead_below = value.get_u64();
        // A sweep names every chunk, so a wild count must not reach it.
        let possible = u64::from(label.chunk_count) <= label.chunk_bytes.min(MAX_CHUNKS);
        possible.then_some(label)
    }
}

fn hash(salt: &[u8], qualifier: &[u8]) -> [u8; HASH_BYTES] {
    let mut context = Context::new(&SHA256);
    context.update(salt);
    context.update(qualifier);
    *context
        .finish()
        .as_ref()
        .first_chunk()
        .expect("SHA-256 has 32 bytes")
}
