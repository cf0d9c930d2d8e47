//! Whole values: how sealed blocks become cells, and cells a value again.

use crate::block::{self, Coder, Entry};
use crate::chunk::{self, WriteId};
use crate::cipher::{Key, TAG_BYTES};
use crate::envelope::{Header, PREVIEW_BYTES, Placement};
use crate::label::Label;
use crate::size::Plan;
use crate::{Damage, Error};

/// What sealing every block of a value leaves, besides the stored bytes.
#[derive(Debug, Clone)]
pub struct Sealed {
    /// The plan that the value was cut by.
    pub plan: Plan,
    /// What the blocks were sealed under.
    pub key: Key,
    /// The value's first bytes.
    pub preview: [u8; PREVIEW_BYTES],
    /// The value's length.
    pub value_bytes: u64,
    /// One entry for each block, in order.
    pub blocks: Vec<Entry>,
}

/// One attempt to write a sealed value. The same blocks may be laid out under several ids.
#[derive(Debug, Clone, Copy)]
pub struct Attempt<'a> {
    /// The id, which for an external value is its object's.
    pub id: WriteId,
    /// The cluster that wrote the object, if there is one.
    pub owner: [u8; 16],
    /// The user's qualifier.
    pub qualifier: &'a [u8],
    /// Whether the Put leaves its timestamp to HBase.
    pub stamped_by_server: bool,
}

/// The cells of one Put, but for the stored blocks, which their sealer holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layout {
    /// Where the blocks go.
    pub placement: Placement,
    /// The start of the user's cell. Inline blocks follow it.
    pub header: Vec<u8>,
    /// The qualifier of each block, if they go into chunks.
    pub chunks: Vec<Vec<u8>>,
    /// The qualifier and value of the label, unless the blocks are inline.
    pub label: Option<(Vec<u8>, Vec<u8>)>,
}

impl Sealed {
    /// Places the blocks, and names the cells that hold them.
    pub fn lay_out(self, attempt: Attempt) -> Result<Layout, Error> {
        let stored_bytes = self.blocks.iter().map(|b| u64::from(b.stored_bytes)).sum();
        let placement = self.plan.place(self.blocks.len() as u64, stored_bytes)?;
        let header = Header {
            preview: self.preview,
            placement,
            value_bytes: self.value_bytes,
            id: attempt.id,
            block_bytes: self.plan.block_bytes,
            blocks: self.blocks,
            key: Some(self.key),
            owner: attempt.owner,
        };
        let mut label = Label::of_column(attempt.id, attempt.qualifier);
        label.stamped_by_server = attempt.stamped_by_server;
        if placement == Placement::Chunks {
            label.chunk_count = header.chunk_count();
            label.chunk_bytes = stored_bytes;
        }
        Ok(Layout {
            placement,
            header: header.to_bytes()?,
            chunks: (0..label.chunk_count)
                .map(|index| chunk::qualifier(attempt.id, index))
                .collect(),
            label: (placement != Placement::Inline)
                .then(|| (chunk::label_qualifier(attempt.id), label.to_bytes())),
        })
    }
}

/// Seals a whole value on this thread, and returns its stored blocks too.
///
/// It stops as soon as they pass what the plan allows.
pub fn seal(
    value: &[u8],
    plan: Plan,
    key: Key,
    compress: bool,
) -> Result<(Sealed, Vec<Vec<u8>>), Error> {
    let mut sealed = Sealed {
        plan,
        key,
        preview: *value.first_chunk().ok_or(plan.no_room())?,
        value_bytes: value.len() as u64,
        blocks: Vec::new(),
    };
    let (mut coder, mut buffer) = (Coder::default(), Vec::new());
    let (mut blocks, mut stored_bytes) = (Vec::new(), 0);
    for (index, block) in (0..).zip(value.chunks(plan.block_bytes as usize)) {
        buffer.clear();
        buffer.extend_from_slice(block);
        buffer.extend_from_slice(&[0; TAG_BYTES as usize]);
        let (entry, stored) = coder.seal(&sealed.key, index, &mut buffer, compress)?;
        sealed.blocks.push(entry);
        blocks.push(stored.to_vec());
        stored_bytes += u64::from(entry.stored_bytes);
        plan.place(blocks.len() as u64, stored_bytes)?;
    }
    Ok((sealed, blocks))
}

/// Fails unless a value's first block starts with the preview that servers compared against.
pub fn check_preview(preview: &[u8; PREVIEW_BYTES], first_block: &[u8]) -> Result<(), Damage> {
    if first_block.starts_with(preview) {
        Ok(())
    } else {
        Err(Damage::Preview)
    }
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
    let (mut coder, mut buffer) = (Coder::default(), Vec::new());
    for (index, &entry) in (0..).zip(&header.blocks) {
        let is_last = index as usize + 1 == header.blocks.len();
        // The last block takes all that is left, so surplus bytes fail its length check.
        let (stored, rest) = match payload.split_at_checked(entry.stored_bytes as usize) {
            Some(parts) if !is_last => parts,
            _ => (payload, &[][..]),
        };
        block::check_length(stored.len(), entry.stored_bytes as usize)?;
        stored.clone_into(&mut buffer);
        let true_bytes = header.true_bytes(index as usize) as usize;
        let block = coder.open(header.key.as_ref(), index, entry, &mut buffer, true_bytes)?;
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
