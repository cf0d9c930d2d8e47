//! How large a cell may be, how a value is cut, and where its blocks go.

use crate::Refusal;
use crate::block::MAX_BLOCK_BYTES;
use crate::chunk::QUALIFIER_BYTES;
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

/// The cell that a large value is bound for.
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    /// From [`Limits::cell_bytes`].
    pub limit_bytes: u64,
    /// What the cell weighs without its qualifier and value. Its chunks weigh the same.
    pub key_bytes: u64,
    /// The length of the user's qualifier.
    pub qualifier_bytes: u64,
}

/// How many stored bytes may stay in the row.
#[derive(Debug, Clone, Copy)]
pub struct RowPolicy {
    /// `cellguard.inrow.max`.
    pub max_bytes: u64,
    /// `cellguard.external.threshold`, when this value may go to an external root.
    pub external_above_bytes: Option<u64>,
}

impl RowPolicy {
    /// Whether a value with at least `stored_bytes` leaves the row. Fails if it fits nowhere.
    ///
    /// A writer asks after each block, so that it refuses without coding the rest.
    pub fn is_external(self, stored_bytes: u64) -> Result<bool, Refusal> {
        match self.external_above_bytes {
            Some(threshold) => Ok(stored_bytes > threshold.min(self.max_bytes)),
            None if stored_bytes <= self.max_bytes => Ok(false),
            None => Err(Refusal::TooLargeForRow {
                max_bytes: self.max_bytes,
            }),
        }
    }
}

impl Slot {
    /// The block size nearest to `wanted_bytes` at which a raw block still fits in a chunk.
    pub fn block_bytes(self, wanted_bytes: u64) -> Result<u32, Refusal> {
        let bytes = wanted_bytes.min(self.room(QUALIFIER_BYTES as u64));
        if bytes < PREVIEW_BYTES as u64 {
            return Err(self.no_room());
        }
        Ok(u32::try_from(bytes).map_or(MAX_BLOCK_BYTES, |bytes| bytes.min(MAX_BLOCK_BYTES)))
    }

    /// The smallest block size at which the table of an object of `value_bytes` fits in the cell.
    pub fn object_block_bytes(self, value_bytes: u64) -> Option<u32> {
        let header_bytes = |count| envelope::encoded_bytes(Placement::External, count);
        let table_room = self
            .room(self.qualifier_bytes)
            .checked_sub(header_bytes(0))?;
        let count = table_room / (header_bytes(1) - header_bytes(0));
        let bytes = (count > 0).then(|| value_bytes.div_ceil(count))?;
        u32::try_from(bytes)
            .ok()
            .filter(|&bytes| bytes <= MAX_BLOCK_BYTES)
    }

    /// Chooses the placement of `block_count` blocks that take `stored_bytes` together.
    pub fn place(
        self,
        policy: RowPolicy,
        block_count: u64,
        stored_bytes: u64,
    ) -> Result<Placement, Refusal> {
        let fits = |placement, payload_bytes| {
            envelope::encoded_bytes(placement, block_count) + payload_bytes
                <= self.room(self.qualifier_bytes)
        };
        let placement = if policy.is_external(stored_bytes)? {
            Placement::External
        } else if fits(Placement::Inline, stored_bytes) {
            Placement::Inline
        } else {
            Placement::Chunks
        };
        if fits(placement, 0) {
            Ok(placement)
        } else {
            Err(self.no_room())
        }
    }

    fn room(self, qualifier_bytes: u64) -> u64 {
        self.limit_bytes
            .saturating_sub(self.key_bytes + qualifier_bytes)
    }

    fn no_room(self) -> Refusal {
        Refusal::NoRoom {
            limit_bytes: self.limit_bytes,
        }
    }
}
