//! Recognising and parsing envelopes.

use cellguard_core::{chunk, envelope};
use jni::objects::{JByteArray, JClass, JObject};
use jni::{EnvUnowned, jni_sig, jni_str};

use crate::error::export;
use crate::{arrays, blocks, labels};

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_magic<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
) -> JByteArray<'local> {
    export(env, |env| Ok(env.byte_array_from_slice(&envelope::MAGIC)?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_reservedPrefix<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
) -> JByteArray<'local> {
    export(env, |env| {
        Ok(env.byte_array_from_slice(&chunk::RESERVED_PREFIX)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_parseHeader<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    cell: JByteArray<'local>,
    offset: i32,
    length: i32,
) -> JObject<'local> {
    export(env, |env| {
        let cell_bytes = u64::try_from(length)?;
        let leading =
            |bytes: u64| arrays::read(env, &cell, offset, bytes.min(cell_bytes).try_into()?);
        let start = leading(envelope::header_bytes(&leading(
            envelope::FIXED_BYTES as u64,
        )?))?;
        let Some(header) = envelope::parse(&start, cell_bytes)? else {
            return Ok(JObject::default());
        };
        let mut stored_offsets = vec![0];
        for (index, entry) in header.blocks.iter().enumerate() {
            stored_offsets.push(stored_offsets[index] + i64::from(entry.stored_bytes));
        }
        let stored_offsets = arrays::new_longs(env, &stored_offsets)?;
        let table: Vec<_> = header.blocks.iter().copied().map(blocks::pack).collect();
        let table = arrays::new_longs(env, &table)?;
        let key = match &header.key {
            Some(key) => env.byte_array_from_slice(&key.0)?,
            None => JByteArray::default(),
        };
        let owner = env.byte_array_from_slice(&header.owner)?;
        let names = labels::names(env, header.id, header.chunk_count())?;
        Ok(env.new_object(
            jni_str!("dev/cellguard/internal/codec/Envelope$Header"),
            jni_sig!("(IIJIII[B[B[J[JLdev/cellguard/internal/codec/ReservedNames;)V"),
            &[
                i32::from(header.version()).into(),
                i32::from(header.placement as u8).into(),
                i64::try_from(header.value_bytes)?.into(),
                i32::try_from(header.block_bytes)?.into(),
                i32::try_from(header.encoded_bytes())?.into(),
                i32::try_from(header.envelope_bytes())?.into(),
                (&owner).into(),
                (&key).into(),
                (&table).into(),
                (&stored_offsets).into(),
                (&names).into(),
            ],
        )?)
    })
}
