//! Builds stored values for the tests of the format.

use cellguard_core::chunk::WriteId;
use cellguard_core::envelope::{self, Header, Placement};
use cellguard_core::size::RowPolicy;
use cellguard_core::{Error, value};

/// A cell, and the blocks that are not in it.
#[derive(Debug, Clone)]
pub struct Stored {
    pub cell: Vec<u8>,
    pub outside: Vec<u8>,
}

pub fn store(value: &[u8], block_bytes: u32, placement: Placement) -> Stored {
    let unlimited = RowPolicy {
        max_bytes: u64::MAX,
        external_above_bytes: None,
    };
    let (blocks, mut payload) = value::cut(value, block_bytes, true, unlimited).unwrap();
    let header = Header {
        preview: *value.first_chunk().unwrap(),
        placement,
        value_bytes: value.len() as u64,
        id: WriteId::new(1_700_000_000_000, *b"0123456789"),
        block_bytes,
        blocks,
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
