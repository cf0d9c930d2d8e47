//! Sealing and opening one block.

use std::cell::Cell;

use cellguard_core::block::{self, Coder, Entry};
use cellguard_core::cipher::{Key, TAG_BYTES};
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
        input_bytes <= (block::MAX_BLOCK_BYTES + TAG_BYTES) as usize,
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

/// An entry as Java carries it, without looking inside: the checksum in the low half, then the length, then the codec.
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

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_sealBlock<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    key: JByteArray<'local>,
    index: i32,
    source: JByteArray<'local>,
    offset: i32,
    length: i32,
    compress: bool,
    table: JLongArray<'local>,
) -> JByteArray<'local> {
    export(env, |env| {
        let key = Key(arrays::read_exact(env, &key, 0)?);
        let true_bytes = usize::try_from(length)?;
        with_scratch(true_bytes + TAG_BYTES as usize, |coder, buffer| {
            arrays::read_into(env, &source, offset, &mut buffer[..true_bytes])?;
            let (entry, stored) = coder.seal(&key, index.try_into()?, buffer, compress)?;
            table.set_region(env, index, &[pack(entry)])?;
            Ok(env.byte_array_from_slice(stored)?)
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_openBlock<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    key: JByteArray<'local>,
    index: i32,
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
        let key = (!key.is_null())
            .then(|| arrays::read_exact(env, &key, 0).map(Key))
            .transpose()?;
        block::check_length(stored_length.try_into()?, entry.stored_bytes as usize)?;
        with_scratch(entry.stored_bytes as usize, |coder, input| {
            arrays::read_into(env, &stored, stored_offset, input)?;
            let true_bytes = target_length.try_into()?;
            let block = coder.open(key.as_ref(), index.try_into()?, entry, input, true_bytes)?;
            if index == 0 {
                value::check_preview(&arrays::read_exact(env, &preview, 0)?, block)?;
            }
            arrays::write(env, &target, target_offset, block)
        })
    });
}
