//! Whole values on one thread, for callers that hold every byte in memory.

use crate::Damage;
use crate::block::Coder;
use crate::envelope::{Header, PREVIEW_BYTES, Placement};

/// Fails unless a value's first block starts with the preview that servers compared against.
pub fn check_preview(preview: &[u8; PREVIEW_BYTES], first_block: &[u8]) -> Result<(), Damage> {
    if first_block.starts_with(preview) {
        Ok(())
    } else {
        Err(Damage::Preview)
    }
}

/// Rebuilds the value of `cell`, whose header [`crate::envelope::parse`] returned.
///
/// `outside` is the chunks' values joined in order, or the external object; an inline envelope
/// ignores it. The result grows one checked block at a time, never by what the header claims.
pub fn assemble(header: &Header, cell: &[u8], outside: &[u8]) -> Result<Vec<u8>, Damage> {
    let offset = |bytes| usize::try_from(bytes).expect("parse found it inside the cell");
    let (envelope, tail) = cell.split_at(offset(header.envelope_bytes()));
    let mut payload = match header.placement {
        Placement::Inline => &envelope[offset(header.encoded_bytes())..],
        Placement::Chunks | Placement::External => outside,
    };
    let mut coder = Coder::default();
    let mut value = Vec::new();
    for (index, &entry) in header.blocks.iter().enumerate() {
        let is_last = index + 1 == header.blocks.len();
        // The last block takes all that is left, so surplus bytes fail its length check.
        let (stored, rest) = match payload.split_at_checked(entry.stored_bytes as usize) {
            Some(parts) if !is_last => parts,
            _ => (payload, &[][..]),
        };
        value.extend_from_slice(coder.decode(entry, stored, header.true_bytes(index) as usize)?);
        payload = rest;
    }
    check_preview(&header.preview, &value)?;
    value.extend_from_slice(tail);
    Ok(value)
}
