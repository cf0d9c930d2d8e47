//! Peer of `SpoolLog`. Java holds a number, not a pointer, so use after close is an exception.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cellguard_core::spool::{self, Spool, Ticket};
use jni::objects::{JByteArray, JClass, JLongArray, JString};
use jni::{Env, EnvUnowned};

use crate::arrays;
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

/// Returns the handle and the expired, stranded and torn counts, or null if `may_be_locked` and it is.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_spool_SpoolLog_open<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    directory: JString<'local>,
    cluster_id: JString<'local>,
    oldest_stamp: i64,
    seed: i64,
    may_be_locked: bool,
) -> JLongArray<'local> {
    export(env, |env| {
        let (spool, recovery) = match Spool::open(
            Path::new(&directory.try_to_string(env)?),
            &cluster_id.try_to_string(env)?,
            oldest_stamp.try_into()?,
            seed.cast_unsigned(),
        ) {
            Err(spool::Error::Locked(_)) if may_be_locked => return Ok(JLongArray::default()),
            other => other?,
        };
        let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
        let values = [
            handle,
            recovery.expired.try_into()?,
            recovery.stranded.try_into()?,
            recovery.torn_bytes.try_into()?,
        ];
        let array = arrays::new_longs(env, &values)?;
        lock(&OPEN).insert(handle, Arc::new(Mutex::new(Some(spool))));
        Ok(array)
    })
}

/// Returns the ticket and the stamp.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_spool_SpoolLog_append<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    handle: i64,
    row_hash: i32,
    is_delete: bool,
    payload: JByteArray<'local>,
    now_ms: i64,
) -> JLongArray<'local> {
    export(env, |env| {
        let payload = env.convert_byte_array(&payload)?;
        let now_ms = now_ms.try_into()?;
        let (ticket, stamp) = with_spool(handle, |spool| {
            spool.append(row_hash.cast_unsigned(), is_delete, &payload, now_ms)
        })?;
        arrays::new_longs(env, &[ticket.0.cast_signed(), stamp.try_into()?])
    })
}

/// Returns the payload, or null after the last. `facts` gets the ticket, the stamp, and 1 if released.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_spool_SpoolLog_nextLeftover<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    handle: i64,
    from_ticket: i64,
    facts: JLongArray<'local>,
) -> JByteArray<'local> {
    export(env, |env| {
        let from = Ticket(from_ticket.try_into()?);
        let Some(leftover) = with_spool(handle, |spool| spool.next_leftover(from))? else {
            return Ok(JByteArray::default());
        };
        let values = [
            leftover.ticket.0.try_into()?,
            leftover.stamp.try_into()?,
            leftover.released.into(),
        ];
        facts.set_region(env, 0, &values)?;
        Ok(env.byte_array_from_slice(&leftover.payload)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_spool_SpoolLog_settle<'local>(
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
extern "system" fn Java_dev_cellguard_internal_spool_SpoolLog_sync<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    handle: i64,
) {
    export(env, |_| {
        Ok(with_spool(handle, |spool| Ok(spool.start_sync()))?.run()?)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_spool_SpoolLog_close<'local>(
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
