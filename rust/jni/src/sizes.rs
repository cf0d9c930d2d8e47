//! The size rules. A limit of zero or less is one that is off or unknown, as in HBase.

use cellguard_core::size::{self, Limits};
use jni::EnvUnowned;
use jni::objects::JClass;

use crate::error::export;

pub fn limit(bytes: i64) -> Option<u64> {
    u64::try_from(bytes).ok().filter(|&bytes| bytes > 0)
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_cellBytes<'local>(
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
extern "system" fn Java_dev_cellguard_internal_codec_Native_requestPayloadBytes<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    request_bytes: i64,
) -> i64 {
    export(env, |_| {
        Ok(size::request_payload_bytes(request_bytes.try_into()?).try_into()?)
    })
}
