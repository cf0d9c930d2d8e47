//! Peer of `Blocks`.

use std::cell::Cell;

use cellguard_core::block::{self, Codec, Coder, Entry};
use cellguard_core::value;
use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JLongArray};

use crate::arrays;
use crate::error::{Outcome, export};

/// Buffers beyond this are freed after use, so an unusual block does not tax a thread for good.
const RETAINED_BYTES: usize = 4 << 20;

#[derive(Default)]
struct Scratch {
    coder: Coder,
    input: Vec<u8>,
}

thread_local! {
    static SCRATCH: Cell<Scratch> = Cell::default();
}

fn with_scratch<T>(
    input_bytes: usize,
    body: impl FnOnce(&mut Coder, &mut [u8]) -> Outcome<T>,
) -> Outcome<T> {
    assert!(
        input_bytes <= block::MAX_BLOCK_BYTES as usize,
        "oversized block"
    );
    let mut scratch = SCRATCH.take();
    if scratch.input.len() < input_bytes {
        scratch.input = vec![0; input_bytes];
    }
    let outcome = body(&mut scratch.coder, &mut scratch.input[..input_bytes]);
    if scratch.input.len() + scratch.coder.retained_bytes() <= RETAINED_BYTES {
        SCRATCH.set(scratch);
    }
    outcome
}

/// An entry as Java carries it: the checksum in the low half, then the length, then the codec.
pub fn pack(entry: Entry) -> i64 {
    i64::from(entry.codec as u8) << 60 | i64::from(entry.stored_bytes) << 32 | i64::from(entry.crc)
}

/// The inverse of [`pack`].
pub fn unpack(packed: i64) -> Outcome<Entry> {
    Ok(Entry {
        codec: u8::try_from(packed >> 60)?.try_into()?,
        stored_bytes: u32::try_from(packed >> 32 & 0x0FFF_FFFF)?,
        crc: u32::try_from(packed & 0xFFFF_FFFF)?,
    })
}

/// Puts the block's entry in `entry_out[0]`. Returns its stored bytes, or null if it stays raw.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Blocks_encodeBlock<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    source: JByteArray<'local>,
    offset: i32,
    length: i32,
    compress: bool,
    entry_out: JLongArray<'local>,
) -> JByteArray<'local> {
    export(env, |env| {
        with_scratch(length.try_into()?, |coder, block| {
            arrays::read_into(env, &source, offset, block)?;
            let (entry, stored) = coder.encode(block, compress)?;
            entry_out.set_region(env, 0, &[pack(entry)])?;
            Ok(match entry.codec {
                Codec::Raw => JByteArray::default(),
                Codec::Zstd => env.byte_array_from_slice(stored)?,
            })
        })
    })
}

/// Checks a stored block and writes its true bytes to `target`. `preview` is for the first block.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Blocks_decodeBlock<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    entry: i64,
    preview: JByteArray<'local>,
    stored: JByteArray<'local>,
    stored_offset: i32,
    stored_length: i32,
    target: JByteArray<'local>,
    target_offset: i32,
    target_length: i32,
) {
    export(env, |env| {
        let entry = unpack(entry)?;
        block::check_length(stored_length.try_into()?, entry.stored_bytes as usize)?;
        with_scratch(entry.stored_bytes as usize, |coder, input| {
            arrays::read_into(env, &stored, stored_offset, input)?;
            let block = coder.decode(entry, input, target_length.try_into()?)?;
            if !preview.is_null() {
                value::check_preview(&arrays::read_exact(env, &preview, 0)?, block)?;
            }
            let in_place =
                stored_offset == target_offset && env.is_same_object(&stored, &target)?;
            if in_place && entry.codec == Codec::Raw {
                return Ok(());
            }
            arrays::write(env, &target, target_offset, block)
        })
    });
}
