//! Planning a value, and laying it out as cells.

use cellguard_core::chunk::WriteId;
use cellguard_core::cipher::Key;
use cellguard_core::size::{Plan, Slot};
use cellguard_core::value::{Attempt, Sealed};
use jni::objects::{JByteArray, JClass, JLongArray, JObject};
use jni::{Env, EnvUnowned, jni_sig, jni_str};

use crate::error::{Outcome, export};
use crate::sizes::limit;
use crate::{arrays, blocks};

/// Planning is cheap and has one answer, so Java keeps the slot and no native state.
fn plan(env: &mut Env, slot: &JObject) -> Outcome<Plan> {
    let mut field = |name| -> Outcome<i64> { Ok(env.get_field(slot, name, jni_sig!("J"))?.j()?) };
    let slot = Slot {
        limit_bytes: field(jni_str!("limitBytes"))?.try_into()?,
        key_bytes: field(jni_str!("keyBytes"))?.try_into()?,
        qualifier_bytes: field(jni_str!("qualifierBytes"))?.try_into()?,
        wanted_block_bytes: field(jni_str!("wantedBlockBytes"))?.try_into()?,
        in_row_max_bytes: field(jni_str!("inRowMaxBytes"))?.try_into()?,
        external_above_bytes: limit(field(jni_str!("externalAboveBytes"))?),
        value_bytes: limit(field(jni_str!("valueBytes"))?),
    };
    Ok(slot.plan()?)
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_newWriteId<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    now_ms: i64,
) -> JByteArray<'local> {
    export(env, |env| {
        Ok(env.byte_array_from_slice(&WriteId::fresh(now_ms.try_into()?)?.0)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_planValue<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    slot: JObject<'local>,
) -> JObject<'local> {
    export(env, |env| {
        let plan = plan(env, &slot)?;
        let key = env.byte_array_from_slice(&Key::fresh()?.0)?;
        Ok(env.new_object(
            jni_str!("dev/cellguard/internal/codec/ValueSealer$Plan"),
            jni_sig!("([BIJJ)V"),
            &[
                (&key).into(),
                i32::try_from(plan.block_bytes)?.into(),
                i64::try_from(plan.row_bytes)?.into(),
                i64::try_from(plan.max_blocks)?.into(),
            ],
        )?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_place<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    slot: JObject<'local>,
    block_count: i32,
    stored_bytes: i64,
) -> i32 {
    export(env, |env| {
        let placement =
            plan(env, &slot)?.place(block_count.try_into()?, stored_bytes.try_into()?)?;
        Ok((placement as u8).into())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_layOut<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    slot: JObject<'local>,
    key: JByteArray<'local>,
    preview: JByteArray<'local>,
    value_bytes: i64,
    table: JLongArray<'local>,
    qualifier: JByteArray<'local>,
    stamped_by_server: bool,
    now_ms: i64,
    object: JByteArray<'local>,
) -> JObject<'local> {
    export(env, |env| {
        let mut entries = vec![0; table.len(env)?];
        table.get_region(env, 0, &mut entries)?;
        let sealed = Sealed {
            plan: plan(env, &slot)?,
            key: Key(arrays::read_exact(env, &key, 0)?),
            preview: arrays::read_exact(env, &preview, 0)?,
            value_bytes: value_bytes.try_into()?,
            blocks: entries
                .into_iter()
                .map(blocks::unpack)
                .collect::<Outcome<_>>()?,
        };
        let (owner, id) = if object.is_null() {
            ([0; _], WriteId::fresh(now_ms.try_into()?)?)
        } else {
            let owner = arrays::read_exact(env, &object, 0)?;
            (owner, WriteId(arrays::read_exact(env, &object, 16)?))
        };
        let layout = sealed.lay_out(Attempt {
            id,
            owner,
            qualifier: &env.convert_byte_array(&qualifier)?,
            stamped_by_server,
        })?;
        let header = env.byte_array_from_slice(&layout.header)?;
        let chunks = arrays::new_arrays(env, &layout.chunks)?;
        let (label_name, label) = layout.label.unwrap_or_default();
        let label_name = env.byte_array_from_slice(&label_name)?;
        let label = env.byte_array_from_slice(&label)?;
        Ok(env.new_object(
            jni_str!("dev/cellguard/internal/codec/Layout"),
            jni_sig!("(I[B[[B[B[B)V"),
            &[
                i32::from(layout.placement as u8).into(),
                (&header).into(),
                (&chunks).into(),
                (&label_name).into(),
                (&label).into(),
            ],
        )?)
    })
}
