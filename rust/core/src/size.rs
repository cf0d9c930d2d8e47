//! How large a cell may be, how a value is cut, and where its blocks go.

use crate::Refusal;
use crate::block::MAX_BLOCK_BYTES;
use crate::chunk::QUALIFIER_BYTES;
use crate::cipher::TAG_BYTES;
use crate::envelope::{self, PREVIEW_BYTES, Placement};

/// A region server counts a length prefix that the client leaves out.
const SERVER_EXTRA_BYTES: u64 = 4;

/// The limits that bear on one cell. `None` means off, or not yet known.
#[derive(Debug, Clone, Copy, Default)]
pub struct Limits {
    /// `cellguard.threshold`.
    pub threshold_bytes: Option<u64>,
    /// `hbase.client.keyvalue.maxsize`, on the calls where the stock client checks it.
    pub client_bytes: Option<u64>,
    /// `hbase.server.keyvalue.maxsize`, as a server's refusal stated it.
    pub server_bytes: Option<u64>,
    /// `hbase.ipc.max.request.size`.
    pub request_bytes: Option<u64>,
}

impl Limits {
    /// The largest cell that is written as it is, counted the way the client counts.
    pub fn cell_bytes(self) -> u64 {
        [
            self.threshold_bytes,
            self.client_bytes,
            self.server_bytes
                .map(|limit| limit.saturating_sub(SERVER_EXTRA_BYTES)),
            self.request_bytes.map(request_payload_bytes),
        ]
        .into_iter()
        .flatten()
        .min()
        .unwrap_or(u64::MAX)
    }
}

/// How many bytes of cells one request can carry, leaving room for its row keys and framing.
pub fn request_payload_bytes(request_bytes: u64) -> u64 {
    request_bytes - (request_bytes / 8).min(128 << 10)
}

/// The cell that a large value is bound for, and the settings that bear on it.
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    /// From [`Limits::cell_bytes`].
    pub limit_bytes: u64,
    /// What the cell weighs without its qualifier and value. Its chunks weigh the same.
    pub key_bytes: u64,
    /// The length of the user's qualifier.
    pub qualifier_bytes: u64,
    /// `cellguard.chunk.size`.
    pub wanted_block_bytes: u64,
    /// `cellguard.inrow.max`.
    pub in_row_max_bytes: u64,
    /// `cellguard.external.threshold`, when there is an external root.
    pub external_above_bytes: Option<u64>,
    /// The value's length, if it is known in advance.
    pub value_bytes: Option<u64>,
}

/// How one value is cut, and the bounds that its writer watches while it seals the blocks.
#[derive(Debug, Clone, Copy)]
pub struct Plan {
    slot: Slot,
    /// The true length of every block but the last.
    pub block_bytes: u32,
    /// The most stored bytes that stay in the row. More go to an object, or are refused. Tags do
    /// not count, so that a limit of 64 MiB takes a value of 64 MiB.
    pub row_bytes: u64,
    /// The most blocks whose table fits in the cell.
    pub max_blocks: u64,
}

impl Slot {
    /// Takes the block size nearest to the wanted one at which a raw block fits in a chunk, or a
    /// larger one where only that lets the table of an object fit in the cell.
    pub fn plan(self) -> Result<Plan, Refusal> {
        let chunk_room = self.room(QUALIFIER_BYTES as u64 + u64::from(TAG_BYTES));
        let bytes = self.wanted_block_bytes.min(chunk_room);
        if bytes < PREVIEW_BYTES as u64 {
            return Err(self.no_room());
        }
        let mut plan = Plan {
            slot: self,
            block_bytes: u32::try_from(bytes).map_or(MAX_BLOCK_BYTES, |it| it.min(MAX_BLOCK_BYTES)),
            row_bytes: self.in_row_max_bytes,
            max_blocks: self.max_blocks(Placement::Chunks),
        };
        if let Some(threshold) = self.external_above_bytes {
            plan.row_bytes = plan.row_bytes.min(threshold);
            if let Some(needed) = self
                .object_block_bytes()
                .filter(|&it| it > plan.block_bytes)
            {
                // Such a block may not fit in a chunk.
                plan.block_bytes = needed;
                plan.row_bytes = 0;
            }
        }
        Ok(plan)
    }

    fn object_block_bytes(self) -> Option<u32> {
        let count = Some(self.max_blocks(Placement::External)).filter(|&count| count > 0)?;
        u32::try_from(self.value_bytes?.div_ceil(count))
            .ok()
            .filter(|&bytes| bytes <= MAX_BLOCK_BYTES)
    }

    fn max_blocks(self, placement: Placement) -> u64 {
        let header_bytes = |count| envelope::encoded_bytes(placement, count);
        self.envelope_room().saturating_sub(header_bytes(0)) / (header_bytes(1) - header_bytes(0))
    }

    fn envelope_room(self) -> u64 {
        self.room(self.qualifier_bytes)
    }

    fn room(self, taken_bytes: u64) -> u64 {
        self.limit_bytes
            .saturating_sub(self.key_bytes + taken_bytes)
    }

    fn no_room(self) -> Refusal {
        Refusal::NoRoom {
            limit_bytes: self.limit_bytes,
        }
    }
}

impl Plan {
    /// Chooses the placement of `block_count` blocks that take `stored_bytes` together.
    pub fn place(self, block_count: u64, stored_bytes: u64) -> Result<Placement, Refusal> {
        let slot = self.slot;
        let inline_bytes = envelope::encoded_bytes(Placement::Inline, block_count) + stored_bytes;
        let packed_bytes = stored_bytes.saturating_sub(block_count * u64::from(TAG_BYTES));
        let placement = if packed_bytes > self.row_bytes {
            slot.external_above_bytes.ok_or(Refusal::TooLargeForRow {
                max_bytes: slot.in_row_max_bytes,
            })?;
            Placement::External
        } else if inline_bytes <= slot.envelope_room() {
            Placement::Inline
        } else {
            Placement::Chunks
        };
        if block_count <= slot.max_blocks(placement) {
            Ok(placement)
        } else {
            Err(slot.no_room())
        }
    }

    pub(crate) fn no_room(self) -> Refusal {
        self.slot.no_room()
    }
}
