//! Peer of `SizeRules`. A limit of zero or less is one that is off or unknown, as in HBase.

use cellguard_core::size::{self, Limits, RowPolicy, Slot};
use jni::EnvUnowned;
use jni::objects::JClass;

use crate::error::{Outcome, export};

fn limit(bytes: i64) -> Option<u64> {
    u64::try_from(bytes).ok().filter(|&bytes| bytes > 0)
}

fn slot(limit_bytes: i64, key_bytes: i32, qualifier_bytes: i32) -> Outcome<Slot> {
    Ok(Slot {
        limit_bytes: limit_bytes.try_into()?,
        key_bytes: key_bytes.try_into()?,
        qualifier_bytes: qualifier_bytes.try_into()?,
    })
}

fn policy(max_bytes: i64, external_above_bytes: i64) -> Outcome<RowPolicy> {
    Ok(RowPolicy {
        max_bytes: max_bytes.try_into()?,
        external_above_bytes: limit(external_above_bytes),
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_SizeRules_cellBytes<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    threshold_bytes: i64,
    client_bytes: i64,
    server_bytes: i64,
    request_bytes: i64,
) -> i64 {
    export(env, |_| {
        let limits = Limits {
            threshold_bytes: limit(threshold_bytes),
            client_bytes: limit(client_bytes),
            server_bytes: limit(server_bytes),
            request_bytes: limit(request_bytes),
        };
        Ok(limits.cell_bytes().try_into().unwrap_or(i64::MAX))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_SizeRules_requestPayloadBytes<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    request_bytes: i64,
) -> i64 {
    export(env, |_| {
        Ok(size::request_payload_bytes(request_bytes.try_into()?).try_into()?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_SizeRules_blockBytes<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    limit_bytes: i64,
    key_bytes: i32,
    wanted_bytes: i64,
) -> i32 {
    export(env, |_| {
        let slot = slot(limit_bytes, key_bytes, 0)?;
        Ok(slot.block_bytes(wanted_bytes.try_into()?)?.try_into()?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_SizeRules_objectBlockBytes<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    limit_bytes: i64,
    key_bytes: i32,
    qualifier_bytes: i32,
    value_bytes: i64,
) -> i32 {
    export(env, |_| {
        let slot = slot(limit_bytes, key_bytes, qualifier_bytes)?;
        let bytes = slot.object_block_bytes(value_bytes.try_into()?);
        Ok(bytes.unwrap_or(0).try_into()?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_SizeRules_isExternal<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    in_row_max_bytes: i64,
    external_above_bytes: i64,
    stored_bytes: i64,
) -> bool {
    export(env, |_| {
        Ok(
            policy(in_row_max_bytes, external_above_bytes)?
                .is_external(stored_bytes.try_into()?)?,
        )
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_SizeRules_placementCode<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    limit_bytes: i64,
    key_bytes: i32,
    qualifier_bytes: i32,
    in_row_max_bytes: i64,
    external_above_bytes: i64,
    block_count: i32,
    stored_bytes: i64,
) -> i32 {
    export(env, |_| {
        let placement = slot(limit_bytes, key_bytes, qualifier_bytes)?.place(
            policy(in_row_max_bytes, external_above_bytes)?,
            block_count.try_into()?,
            stored_bytes.try_into()?,
        )?;
        Ok((placement as u8).into())
    })
}
