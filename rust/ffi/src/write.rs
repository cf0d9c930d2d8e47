//! Encoding a value as the cells of one Put.

use std::ptr;
use std::time::SystemTime;

use cellguard_core::chunk::{self, WriteId};
use cellguard_core::cipher::Key;
use cellguard_core::envelope::{self, Placement};
use cellguard_core::size::{Limits, Slot};
use cellguard_core::value::{self, Attempt};

use crate::bytes::Bytes;
use crate::error::{Error, Failure, Outcome, Status, export, required};

/// What HBase counts for a cell besides its row, family, qualifier and value.
const CELL_OVERHEAD_BYTES: u64 = 20;

/// How values are encoded. Start from `cellguard_options_default()`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Options {
    /// The lower of `hbase.client.keyvalue.maxsize` and `hbase.server.keyvalue.maxsize`; 0 is none.
    pub cell_limit_bytes: u64,
    /// As `cellguard.chunk.size`.
    pub chunk_bytes: u64,
    /// As `cellguard.inrow.max`.
    pub in_row_max_bytes: u64,
    /// Whether blocks are compressed where that pays.
    pub compress: bool,
}

/// The cells that hold one value. It keeps no pointer to its input, and any thread may read it.
pub struct Encoded {
    /// The qualifier and value of each cell.
    cells: Vec<(Vec<u8>, Vec<u8>)>,
}

fn refuse(why: &str) -> Failure {
    Failure::new(Status::CellguardRefused, why)
}

fn now_ms() -> u64 {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    now.as_millis().try_into().unwrap_or_default()
}

fn encode(options: Options, key_bytes: u64, qualifier: &[u8], value: &[u8]) -> Outcome<Encoded> {
    if chunk::is_reserved(qualifier) {
        return Err(refuse(
            "qualifiers that start with 32 bytes of 0xFF are reserved; use another",
        ));
    }
    if !matches!(envelope::parse(value, value.len() as u64), Ok(None)) {
        return Err(refuse(
            "the value is itself an envelope; decode it, and encode the true value",
        ));
    }
    let server_bytes = Some(options.cell_limit_bytes).filter(|&bytes| bytes > 0);
    let slot = Slot {
        limit_bytes: Limits {
            server_bytes,
            ..Limits::default()
        }
        .cell_bytes(),
        key_bytes,
        qualifier_bytes: qualifier.len() as u64,
        wanted_block_bytes: options.chunk_bytes,
        in_row_max_bytes: options.in_row_max_bytes,
        external_above_bytes: None,
        value_bytes: Some(value.len() as u64),
    };
    if key_bytes + slot.qualifier_bytes + value.len() as u64 <= slot.limit_bytes {
        let cells = vec![(qualifier.to_vec(), value.to_vec())];
        return Ok(Encoded { cells });
    }

    let (sealed, blocks) = value::seal(value, slot.plan()?, Key::fresh()?, options.compress)?;
    let mut layout = sealed.lay_out(Attempt {
        id: WriteId::fresh(now_ms())?,
        owner: [0; _],
        qualifier,
        // The caller sends the Put, and may choose its timestamp.
        stamped_by_server: false,
    })?;
    if layout.placement == Placement::Inline {
        layout.header.extend(blocks.iter().flatten());
    }
    let mut cells = vec![(qualifier.to_vec(), layout.header)];
    cells.extend(layout.chunks.into_iter().zip(blocks));
    cells.extend(layout.label);
    Ok(Encoded { cells })
}

/// Returns the defaults of HBase and of the Java library.
#[unsafe(no_mangle)]
pub extern "C" fn cellguard_options_default() -> Options {
    Options {
        cell_limit_bytes: 10 << 20,
        chunk_bytes: 1000 << 10,
        in_row_max_bytes: 64 << 20,
        compress: true,
    }
}

/// Turns any value into cells that HBase accepts. One that fits becomes one cell, unchanged.
///
/// Send all the cells in one Put, and encode afresh for each attempt. `options` may be NULL for
/// the defaults. `*encoded` is NULL after a failure, and else yours to free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellguard_encode(
    options: *const Options,
    row: Bytes,
    family: Bytes,
    qualifier: Bytes,
    value: Bytes,
    encoded: *mut *mut Encoded,
    error: *mut Error,
) -> Status {
    // SAFETY: the header asks the caller for valid pointers.
    unsafe {
        export(error, || {
            let result = required(encoded, "encoded")?;
            result.write(ptr::null_mut());
            let options = options
                .as_ref()
                .map_or(cellguard_options_default(), |given| *given);
            if options.chunk_bytes < envelope::PREVIEW_BYTES as u64 {
                return Err(Failure::argument("chunk_bytes is less than 64".to_owned()));
            }
            let names = row.read("row")?.len() + family.read("family")?.len();
            let key_bytes = CELL_OVERHEAD_BYTES + names as u64;
            let cells = encode(
                options,
                key_bytes,
                qualifier.read("qualifier")?,
                value.read("value")?,
            )?;
            result.write(Box::into_raw(Box::new(cells)));
            Ok(())
        })
    }
}

/// Returns the number of cells. The first is the user's column. Any others are its chunks in order,
/// and last a small label.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellguard_encoded_count(encoded: *const Encoded) -> usize {
    // SAFETY: it is null or came from `cellguard_encode`.
    unsafe { encoded.as_ref() }.map_or(0, |encoded| encoded.cells.len())
}

/// Returns the qualifier of a cell, or no bytes if there is no such cell. `encoded` owns them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellguard_encoded_qualifier(
    encoded: *const Encoded,
    index: usize,
) -> Bytes {
    // SAFETY: it is null or came from `cellguard_encode`.
    unsafe { encoded.as_ref() }
        .and_then(|encoded| encoded.cells.get(index))
        .map_or(Bytes::NONE, |(qualifier, _)| qualifier[..].into())
}

/// Returns the value of a cell, or no bytes if there is no such cell. `encoded` owns them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellguard_encoded_value(encoded: *const Encoded, index: usize) -> Bytes {
    // SAFETY: it is null or came from `cellguard_encode`.
    unsafe { encoded.as_ref() }
        .and_then(|encoded| encoded.cells.get(index))
        .map_or(Bytes::NONE, |(_, value)| value[..].into())
}

/// Frees the cells. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellguard_encoded_free(encoded: *mut Encoded) {
    if !encoded.is_null() {
        // SAFETY: it came from `cellguard_encode`, and is freed once.
        drop(unsafe { Box::from_raw(encoded) });
    }
}
