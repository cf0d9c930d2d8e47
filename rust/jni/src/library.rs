//! Starting the library.

use jni::EnvUnowned;
use jni::objects::{JClass, JString};

use crate::error::{EXCEPTIONS, Exceptions, export};

/// Keeps the exception classes and returns this library's version.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_start<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    refused: JClass<'local>,
    damaged: JClass<'local>,
    internal: JClass<'local>,
) -> JString<'local> {
    export(env, |env| {
        let exceptions = Exceptions {
            refused: env.new_global_ref(refused)?,
            damaged: env.new_global_ref(damaged)?,
            internal: env.new_global_ref(internal)?,
        };
        EXCEPTIONS.get_or_init(|| exceptions);
        Ok(JString::from_str(env, env!("CARGO_PKG_VERSION"))?)
    })
}
