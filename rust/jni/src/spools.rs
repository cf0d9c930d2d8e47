//! The spool. Java holds a number, not a pointer, so use after close is an exception.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cellguard_core::spool::{self, Spool, Ticket};
use jni::objects::{JByteArray, JClass, JLongArray, JObject, JString};
use jni::{Env, EnvUnowned, jni_sig, jni_str};

use crate::error::{Failure, Outcome, export};

/// `None` once closed, for a thread that looked the spool up just before.
type Shared = Arc<Mutex<Option<Spool>>>;

static OPEN: Mutex<BTreeMap<i64, Shared>> = Mutex::new(BTreeMap::new());
static NEXT_HANDLE: AtomicI64 = AtomicI64::new(1);

impl From<spool::Error> for Failure {
    fn from(error: spool::Error) -> Self {
        Self::Refused(error.to_string())
    }
}

/// A panic has already been reported as an exception, and must not keep the directory locked.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn with_spool<T>(
    handle: i64,
    action: impl FnOnce(&mut Spool) -> Result<T, spool::Error>,
) -> Outcome<T> {
    let closed = || Failure::Refused("The spool is closed, with its connection".to_owned());
    let shared = lock(&OPEN).get(&handle).cloned().ok_or_else(closed)?;
    let mut spool = lock(&shared);
    Ok(action(spool.as_mut().ok_or_else(closed)?)?)
}

fn tickets(env: &Env, array: &JLongArray) -> Outcome<Vec<Ticket>> {
    let mut values = vec![0; array.len(env)?];
    array.get_region(env, 0, &mut values)?;
    Ok(values.iter().map(|it| Ticket(it.cast_unsigned())).collect())
}

/// Makes a Java `SpoolRecord`.
fn record<'local>(
    env: &mut Env<'local>,
    ticket: Ticket,
    stamp: u64,
    released: bool,
    payload: &JByteArray,
) -> Outcome<JObject<'local>> {
    Ok(env.new_object(
        jni_str!("dev/cellguard/internal/codec/SpoolRecord"),
        jni_sig!("(JJZ[B)V"),
        &[
            ticket.0.cast_signed().into(),
            i64::try_from(stamp)?.into(),
            released.into(),
            payload.into(),
        ],
    )?)
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_openSpool<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    directory: JString<'local>,
    cluster_id: JString<'local>,
    oldest_stamp: i64,
    seed: i64,
    may_be_locked: bool,
) -> JObject<'local> {
    export(env, |env| {
        let (spool, recovery) = match Spool::open(
            Path::new(&directory.try_to_string(env)?),
            &cluster_id.try_to_string(env)?,
            oldest_stamp.try_into()?,
            seed.cast_unsigned(),
        ) {
            Err(spool::Error::Locked(_)) if may_be_locked => return Ok(JObject::default()),
            other => other?,
        };
        let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
        let opened = env.new_object(
            jni_str!("dev/cellguard/internal/codec/OpenedSpool"),
            jni_sig!("(JJJJ)V"),
            &[
                handle.into(),
                recovery.expired.cast_signed().into(),
                recovery.stranded.cast_signed().into(),
                recovery.torn_bytes.cast_signed().into(),
            ],
        )?;
        lock(&OPEN).insert(handle, Arc::new(Mutex::new(Some(spool))));
        Ok(opened)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_appendToSpool<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    handle: i64,
    row_hash: i32,
    is_delete: bool,
    payload: JByteArray<'local>,
    now_ms: i64,
) -> JObject<'local> {
    export(env, |env| {
        let bytes = env.convert_byte_array(&payload)?;
        let now_ms = now_ms.try_into()?;
        let (ticket, stamp) = with_spool(handle, |spool| {
            spool.append(row_hash.cast_unsigned(), is_delete, &bytes, now_ms)
        })?;
        record(env, ticket, stamp, false, &payload)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_nextInSpool<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    handle: i64,
    from_ticket: i64,
) -> JObject<'local> {
    export(env, |env| {
        let from = Ticket(from_ticket.try_into()?);
        let Some(leftover) = with_spool(handle, |spool| spool.next_leftover(from))? else {
            return Ok(JObject::default());
        };
        let payload = env.byte_array_from_slice(&leftover.payload)?;
        record(
            env,
            leftover.ticket,
            leftover.stamp,
            leftover.released,
            &payload,
        )
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_settleInSpool<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    handle: i64,
    array: JLongArray<'local>,
    quarantine: bool,
) {
    export(env, |env| {
        let tickets = tickets(env, &array)?;
        with_spool(handle, |spool| {
            if quarantine {
                spool.quarantine(&tickets)
            } else {
                spool.settle(&tickets)
            }
        })
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_syncSpool<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    handle: i64,
) {
    export(env, |_| {
        Ok(with_spool(handle, |spool| Ok(spool.start_sync()))?.run()?)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_closeSpool<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    handle: i64,
) {
    export(env, |_| {
        let shared = lock(&OPEN).remove(&handle);
        let spool = shared.and_then(|shared| lock(&shared).take());
        Ok(spool.map_or(Ok(()), Spool::close)?)
    });
}
