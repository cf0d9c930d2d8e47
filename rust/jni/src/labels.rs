//! The cells in the reserved range: their names, labels and receipts.

use cellguard_core::chunk::{self, WriteId};
use cellguard_core::label::Label;
use jni::objects::{JByteArray, JClass, JObject};
use jni::{Env, EnvUnowned, jni_sig, jni_str};

use crate::arrays;
use crate::error::{Outcome, export};

/// Makes a Java `ReservedNames`.
pub fn names<'local>(
    env: &mut Env<'local>,
    id: WriteId,
    chunk_count: u32,
) -> Outcome<JObject<'local>> {
    let chunks: Vec<_> = (0..chunk_count)
        .map(|index| chunk::qualifier(id, index))
        .collect();
    let chunks = arrays::new_arrays(env, &chunks)?;
    let label = env.byte_array_from_slice(&chunk::label_qualifier(id))?;
    let receipt = env.byte_array_from_slice(&chunk::receipt_qualifier(id))?;
    let id = env.byte_array_from_slice(&id.0)?;
    Ok(env.new_object(
        jni_str!("dev/cellguard/internal/codec/ReservedNames"),
        jni_sig!("([B[[B[B[B)V"),
        &[
            (&id).into(),
            (&chunks).into(),
            (&label).into(),
            (&receipt).into(),
        ],
    )?)
}

fn read(env: &Env, value: &JByteArray) -> Outcome<Option<Label>> {
    Ok(Label::parse(&env.convert_byte_array(value)?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_namesOf<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    qualifier: JByteArray<'local>,
    chunk_count: i32,
) -> JObject<'local> {
    export(env, |env| {
        match chunk::parse_qualifier(&env.convert_byte_array(&qualifier)?) {
            Some((id, _)) => names(env, id, chunk_count.try_into()?),
            None => Ok(JObject::default()),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_parseLabel<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    value: JByteArray<'local>,
) -> JObject<'local> {
    export(env, |env| {
        let Some(label) = read(env, &value)? else {
            return Ok(JObject::default());
        };
        Ok(env.new_object(
            jni_str!("dev/cellguard/internal/codec/Label"),
            jni_sig!("([BZIJZJJ)V"),
            &[
                (&value).into(),
                label.names_a_column().into(),
                i32::try_from(label.chunk_count)?.into(),
                label.chunk_bytes.cast_signed().into(),
                label.stamped_by_server.into(),
                label.reclaimed_ms.cast_signed().into(),
                label.dead_below.cast_signed().into(),
            ],
        )?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_labelNames<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    label: JByteArray<'local>,
    qualifier: JByteArray<'local>,
) -> bool {
    export(env, |env| {
        let qualifier = env.convert_byte_array(&qualifier)?;
        Ok(read(env, &label)?.is_some_and(|label| label.belongs_to(&qualifier)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_receipt<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    label: JByteArray<'local>,
    reclaimed_ms: i64,
    dead_below: i64,
) -> JByteArray<'local> {
    export(env, |env| {
        let mut receipt = read(env, &label)?.unwrap_or_default();
        receipt.reclaimed_ms = reclaimed_ms.try_into()?;
        receipt.dead_below = dead_below.try_into()?;
        Ok(env.byte_array_from_slice(&receipt.to_bytes())?)
    })
}
