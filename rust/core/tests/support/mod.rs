//! Builds stored values for the tests of the format.

use cellguard_core::chunk::WriteId;
use cellguard_core::cipher::Key;
use cellguard_core::envelope::{self, Header, Placement};
use cellguard_core::size::Slot;
use cellguard_core::{Error, value};

/// A cell, and the blocks that are not in it.
#[derive(Debug, Clone)]
pub struct Stored {
    pub cell: Vec<u8>,
    pub outside: Vec<u8>,
}

pub fn store(value: &[u8], block_bytes: u32, placement: Placement) -> Stored {
    let unlimited = Slot {
        limit_bytes: u64::MAX,
        key_bytes: 0,
        qualifier_bytes: 0,
        wanted_block_bytes: block_bytes.into(),
        in_row_max_bytes: u64::MAX,
        external_above_bytes: None,
        value_bytes: None,
    };
    let key = Key(*b"a key that only the tests accept");
    let (sealed, blocks) = value::seal(value, unlimited.plan().unwrap(), key, true).unwrap();
    let mut payload = blocks.concat();
    let header = Header {
        preview: sealed.preview,
        placement,
        value_bytes: sealed.value_bytes,
        id: WriteId::new(1_700_000_000_000, *b"0123456789"),
        block_bytes,
        blocks: sealed.blocks,
        key: Some(sealed.key),
        owner: [0xC1; 16],
    };
    let mut cell = header.to_bytes().unwrap();
    if placement == Placement::Inline {
        cell.append(&mut payload);
    }
    Stored {
        cell,
        outside: payload,
    }
}

/// What a reader returns for a cell, plain or not.
pub fn read(stored: &Stored) -> Result<Vec<u8>, Error> {
    match envelope::parse(&stored.cell, stored.cell.len() as u64)? {
        Some(header) => Ok(value::assemble(&header, &stored.cell, &stored.outside)?),
        None => Ok(stored.cell.clone()),
    }
}
