//! Write ids, and the column names of the cells that belong to one.

/// Every qualifier that starts with these bytes is Cellguard's. They sort after users' columns.
pub const RESERVED_PREFIX: [u8; 32] = [0xFF; 32];

/// The length of a chunk's qualifier: the prefix, a write id and an index.
pub const QUALIFIER_BYTES: usize = RESERVED_PREFIX.len() + WriteId::BYTES + size_of::<u32>();

/// The index of the empty cell that marks a write which the HBase client may send a second time.
pub const HOLD_INDEX: u32 = u32::MAX;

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

    /// When the id was made, in Unix milliseconds by its writer's clock.
    pub fn created_ms(self) -> u64 {
        let mut time = [0; 8];
        time[8 - Self::TIME_BYTES..].copy_from_slice(&self.0[..Self::TIME_BYTES]);
        u64::from_be_bytes(time)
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

/// The write and index that a qualifier names, or `None` if it is not a chunk's.
pub fn parse_qualifier(qualifier: &[u8]) -> Option<(WriteId, u32)> {
    let (id, index) = qualifier
        .strip_prefix(&RESERVED_PREFIX)?
        .split_first_chunk()?;
    Some((WriteId(*id), u32::from_be_bytes(index.try_into().ok()?)))
}
