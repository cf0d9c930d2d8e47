//! Peer of `Format`: envelope headers, write ids and chunk names.

use cellguard_core::chunk::{self, WriteId};
use cellguard_core::envelope::{self, Header};
use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JLongArray};

use crate::error::{Outcome, export};
use crate::{arrays, blocks};

/// Sixteen bytes as the two longs that Java carries them in.
fn split(bytes: [u8; 16]) -> [i64; 2] {
    bytemuck::cast::<_, [[u8; 8]; 2]>(bytes).map(i64::from_be_bytes)
}

fn join(high: i64, low: i64) -> [u8; 16] {
    bytemuck::cast([high.to_be_bytes(), low.to_be_bytes()])
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Format_magic<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
) -> JByteArray<'local> {
    export(env, |env| Ok(env.byte_array_from_slice(&envelope::MAGIC)?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Format_reservedPrefix<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
) -> JByteArray<'local> {
    export(env, |env| {
        Ok(env.byte_array_from_slice(&chunk::RESERVED_PREFIX)?)
    })
}

/// Returns null for a plain value, or the fields that `Envelope` indexes and then the block table.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Format_parseHeader<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    cell: JByteArray<'local>,
    offset: i32,
    length: i32,
) -> JLongArray<'local> {
    export(env, |env| {
        let cell_bytes = u64::try_from(length)?;
        let leading =
            |bytes: u64| arrays::read(env, &cell, offset, bytes.min(cell_bytes).try_into()?);
        let start = leading(envelope::header_bytes(&leading(
            envelope::FIXED_BYTES as u64,
        )?))?;
        let Some(header) = envelope::parse(&start, cell_bytes)? else {
            return Ok(JLongArray::default());
        };
        let mut fields = vec![
            envelope::VERSION.into(),
            (header.placement as u8).into(),
            header.value_bytes.try_into()?,
            header.block_bytes.into(),
            header.encoded_bytes().try_into()?,
            header.envelope_bytes().try_into()?,
        ];
        fields.extend(split(header.id.0));
        fields.extend(split(header.owner));
        fields.extend(header.blocks.into_iter().map(blocks::pack));
        arrays::new_longs(env, &fields)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Format_writeHeader<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    preview: JByteArray<'local>,
    placement: i32,
    value_bytes: i64,
    block_bytes: i32,
    entries: JLongArray<'local>,
    id_high: i64,
    id_low: i64,
    owner_high: i64,
    owner_low: i64,
) -> JByteArray<'local> {
    export(env, |env| {
        let mut table = vec![0; entries.len(env)?];
        entries.get_region(env, 0, &mut table)?;
        let header = Header {
            preview: arrays::read_exact(env, &preview, 0)?,
            placement: u8::try_from(placement)?.try_into()?,
            value_bytes: value_bytes.try_into()?,
            id: WriteId(join(id_high, id_low)),
            block_bytes: block_bytes.try_into()?,
            blocks: table
                .into_iter()
                .map(blocks::unpack)
                .collect::<Outcome<_>>()?,
            owner: join(owner_high, owner_low),
        };
        Ok(env.byte_array_from_slice(&header.to_bytes()?)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Format_newId<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    created_ms: i64,
    random: JByteArray<'local>,
) -> JLongArray<'local> {
    export(env, |env| {
        let id = WriteId::new(created_ms.try_into()?, arrays::read_exact(env, &random, 0)?);
        arrays::new_longs(env, &split(id.0))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Format_idCreatedMs<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    high: i64,
    low: i64,
) -> i64 {
    export(env, |_| {
        Ok(WriteId(join(high, low)).created_ms().try_into()?)
    })
}

/// Java has no unsigned int, so the hold index crosses as -1.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Format_chunkQualifier<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    id_high: i64,
    id_low: i64,
    index: i32,
) -> JByteArray<'local> {
    export(env, |env| {
        let qualifier = chunk::qualifier(WriteId(join(id_high, id_low)), bytemuck::cast(index));
        Ok(env.byte_array_from_slice(&qualifier)?)
    })
}

/// Returns the two halves of the id and the index, or null if the qualifier is not a chunk's.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Format_parseChunkQualifier<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    qualifier: JByteArray<'local>,
) -> JLongArray<'local> {
    export(env, |env| {
        let Some((id, index)) = chunk::parse_qualifier(&env.convert_byte_array(&qualifier)?) else {
            return Ok(JLongArray::default());
        };
        let [high, low] = split(id.0);
        arrays::new_longs(env, &[high, low, index.into()])
    })
}
