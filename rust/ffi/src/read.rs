//! Inspecting and decoding a cell.

use cellguard_core::chunk::{self, WriteId};
use cellguard_core::envelope::{self, Header};
use cellguard_core::value;

use crate::bytes::Bytes;
use crate::error::{Error, Failure, Outcome, Status, export, required};

/// Where a value's bytes are.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(clippy::enum_variant_names, reason = "C has no namespaces")]
pub enum Placement {
    /// The cell is the value.
    CellguardPlain = 0,
    /// In the cell, coded.
    CellguardInline = 1,
    /// In `block_count` other cells of the same row and family.
    CellguardChunks = 2,
    /// In one object under the external root.
    CellguardExternal = 4,
}

/// What a cell says of its value. For a plain cell, all but `value_bytes` is zero.
#[repr(C)]
pub struct Info {
    pub placement: Placement,
    pub block_count: u32,
    /// The length of the decoded value. Check it against your own limit before you allocate.
    pub value_bytes: u64,
    /// The length of the chunks together, or of the object.
    pub outside_bytes: u64,
    pub write_id: [u8; 16],
    /// The cluster that wrote an external object.
    pub owner: [u8; 16],
}

/// The qualifier of a chunk.
#[repr(C)]
pub struct Qualifier {
    pub bytes: [u8; 52],
}

fn parse(cell: &[u8]) -> Outcome<Option<Header>> {
    Ok(envelope::parse(cell, cell.len() as u64)?)
}

fn describe(cell: &[u8], header: Option<&Header>) -> Info {
    let cell_bytes = cell.len() as u64;
    let Some(header) = header else {
        return Info {
            placement: Placement::CellguardPlain,
            block_count: 0,
            value_bytes: cell_bytes,
            outside_bytes: 0,
            write_id: [0; _],
            owner: [0; _],
        };
    };
    let (placement, outside_bytes) = match header.placement {
        envelope::Placement::Inline => (Placement::CellguardInline, 0),
        envelope::Placement::Chunks => (Placement::CellguardChunks, header.payload_bytes()),
        envelope::Placement::External => (Placement::CellguardExternal, header.payload_bytes()),
    };
    Info {
        placement,
        block_count: header
            .blocks
            .len()
            .try_into()
            .expect("parse bounds the count"),
        value_bytes: header.value_bytes + (cell_bytes - header.envelope_bytes()),
        outside_bytes,
        write_id: header.id.0,
        owner: header.owner,
    }
}

/// Describes any cell of a user's column. It checks an envelope's header, but none of its blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellguard_inspect(
    cell: Bytes,
    info: *mut Info,
    error: *mut Error,
) -> Status {
    // SAFETY: the header asks the caller for valid pointers.
    unsafe {
        export(error, || {
            let cell = cell.read("cell")?;
            required(info, "info")?.write(describe(cell, parse(cell)?.as_ref()));
            Ok(())
        })
    }
}

/// Checks the value of any cell, and writes its `value_bytes` bytes to `value`.
///
/// `outside` is the chunks' values joined in order, or the object; other placements ignore it.
/// `value` has room for `capacity` bytes and overlaps neither input. Do not use it after a failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellguard_decode(
    cell: Bytes,
    outside: Bytes,
    value: *mut u8,
    capacity: usize,
    error: *mut Error,
) -> Status {
    // SAFETY: the header asks the caller for valid pointers, and the pieces add up to `needed`.
    unsafe {
        export(error, || {
            let cell = cell.read("cell")?;
            let header = parse(cell)?;
            let needed = describe(cell, header.as_ref()).value_bytes;
            if needed > capacity as u64 {
                return Err(Failure::argument(format!(
                    "the value has {needed} bytes, but the capacity is {capacity}"
                )));
            }
            if needed == 0 {
                return Ok(());
            }
            let mut next = required(value, "value")?.as_ptr();
            let mut emit = |piece: &[u8]| {
                next.copy_from_nonoverlapping(piece.as_ptr(), piece.len());
                next = next.add(piece.len());
            };
            match header {
                Some(header) => value::decode(&header, cell, outside.read("outside")?, emit)?,
                None => emit(cell),
            }
            Ok(())
        })
    }
}

/// Gives the qualifier of chunk `index` of an inspected cell whose placement is chunks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellguard_chunk_qualifier(
    info: *const Info,
    index: u32,
    qualifier: *mut Qualifier,
    error: *mut Error,
) -> Status {
    // SAFETY: the header asks the caller for valid pointers.
    unsafe {
        export(error, || {
            let info = required(info.cast_mut(), "info")?.as_ref();
            if !matches!(info.placement, Placement::CellguardChunks) || index >= info.block_count {
                return Err(Failure::argument(format!("the value has no chunk {index}")));
            }
            let bytes = chunk::qualifier(WriteId(info.write_id), index);
            let bytes = bytes
                .try_into()
                .expect("a chunk's qualifier has one length");
            required(qualifier, "qualifier")?.write(Qualifier { bytes });
            Ok(())
        })
    }
}

/// Tells whether a qualifier is Cellguard's own. A reader hides such cells from its users.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellguard_is_reserved(qualifier: Bytes) -> bool {
    // SAFETY: the header asks the caller for valid pointers.
    unsafe { qualifier.read("qualifier") }.is_ok_and(chunk::is_reserved)
}
