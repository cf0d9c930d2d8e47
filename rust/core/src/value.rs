//! Whole values on one thread, for callers that hold every byte in memory.

use crate::block::{Coder, Entry};
use crate::envelope::{Header, PREVIEW_BYTES, Placement};
use crate::size::RowPolicy;
use crate::{Damage, Refusal};

/// Fails unless a value's first block starts with the preview that servers compared against.
pub fn check_preview(preview: &[u8; PREVIEW_BYTES], first_block: &[u8]) -> Result<(), Damage> {
    if first_block.starts_with(preview) {
        Ok(())
    } else {
        Err(Damage::Preview)
    }
}

/// Cuts a value into blocks, and returns their table and their stored bytes joined in order.
///
/// It stops as soon as they pass what `policy` allows.
pub fn cut(
    value: &[u8],
    block_bytes: u32,
    compress: bool,
    policy: RowPolicy,
) -> Result<(Vec<Entry>, Vec<u8>), Refusal> {
    let mut coder = Coder::default();
    let mut table = Vec::new();
    let mut payload = Vec::new();
    for block in value.chunks(block_bytes as usize) {
        let (entry, stored) = coder.encode(block, compress)?;
        table.push(entry);
        payload.extend_from_slice(stored);
        policy.is_external(payload.len() as u64)?;
    }
    Ok((table, payload))
}

/// Hands `emit` the value of `cell`, whose header [`crate::envelope::parse`] returned, a piece at
/// a time. Each block is checked first.
///
/// `outside` is the chunks' values joined in order, or the external object; an inline envelope
/// ignores it.
pub fn decode(
    header: &Header,
    cell: &[u8],
    outside: &[u8],
    mut emit: impl FnMut(&[u8]),
) -> Result<(), Damage> {
    let offset = |bytes| usize::try_from(bytes).expect("parse found it inside the cell");
    let (envelope, tail) = cell.split_at(offset(header.envelope_bytes()));
    let mut payload = match header.placement {
        Placement::Inline => &envelope[offset(header.encoded_bytes())..],
        Placement::Chunks | Placement::External => outside,
    };
    let mut coder = Coder::default();
    for (index, &entry) in header.blocks.iter().enumerate() {
        let is_last = index + 1 == header.blocks.len();
        // The last block takes all that is left, so surplus bytes fail its length check.
        let (stored, rest) = match payload.split_at_checked(entry.stored_bytes as usize) {
            Some(parts) if !is_last => parts,
            _ => (payload, &[][..]),
        };
        let block = coder.decode(entry, stored, header.true_bytes(index) as usize)?;
        if index == 0 {
            check_preview(&header.preview, block)?;
        }
        emit(block);
        payload = rest;
    }
    emit(tail);
    Ok(())
}

/// Collects what [`decode`] emits, so the result never grows by what the header only claims.
pub fn assemble(header: &Header, cell: &[u8], outside: &[u8]) -> Result<Vec<u8>, Damage> {
    let mut value = Vec::new();
    decode(header, cell, outside, |piece| {
        value.extend_from_slice(piece)
    })?;
    Ok(value)
}
