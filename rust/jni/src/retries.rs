//! Peer of `RetryPolicy`. Java keeps the state of each call and gate in objects whose fields have
//! the names used here, and constants cross by name. A mismatch throws; it cannot be misread.

use cellguard_core::retry::{Attempt, Budget, Fault, Gate, History, Origin, Step, Verdict};
use jni::objects::{JClass, JObject, JString, JValue};
use jni::strings::JNIStr;
use jni::{Env, EnvUnowned, jni_sig, jni_str};

use crate::error::{Failure, Outcome, export};

const FAULTS: [(&str, Fault); 5] = [
    ("ABSENT", Fault::Absent),
    ("OVERLOADED", Fault::Overloaded),
    ("DEFERRED", Fault::Deferred),
    ("LOST", Fault::Lost),
    ("REJECTED", Fault::Rejected),
];

const ORIGINS: [(&str, Origin); 3] = [
    ("CLIENT", Origin::Client),
    ("SERVER", Origin::Server),
    ("AFTER_APPLYING", Origin::AfterApplying),
];

fn constant<T: Copy>(env: &Env, all: &[(&str, T)], name: &JString) -> Outcome<T> {
    let name = name.try_to_string(env)?;
    all.iter()
        .find_map(|&(known, value)| (known == name).then_some(value))
        .ok_or_else(|| Failure::Internal(format!("no constant {name}")))
}

fn number<T: TryFrom<i64>>(env: &mut Env, object: &JObject, field: &JNIStr) -> Outcome<T> {
    let value = env.get_field(object, field, jni_sig!("J"))?.j()?;
    T::try_from(value).map_err(|_| Failure::Internal(format!("{field} is {value}")))
}

fn flag(env: &mut Env, object: &JObject, field: &JNIStr) -> Outcome<bool> {
    Ok(env.get_field(object, field, jni_sig!("Z"))?.z()?)
}

fn set(env: &mut Env, object: &JObject, field: &JNIStr, value: u64) -> Outcome<()> {
    Ok(env.set_field(object, field, jni_sig!("J"), JValue::Long(saturate(value)))?)
}

fn saturate(value: u64) -> i64 {
    value.try_into().unwrap_or(i64::MAX)
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_classifyFault<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    lineage: JString<'local>,
    origin: JString<'local>,
) -> JString<'local> {
    export(env, |env| {
        let origin = constant(env, &ORIGINS, &origin)?;
        let fault = Fault::of(lineage.try_to_string(env)?.split(' '), origin);
        let name = FAULTS.iter().find(|&&(_, known)| known == fault);
        Ok(env.new_string(name.map_or("", |&(name, _)| name))?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_stockWaitMs<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    retries: i32,
    pause_ms: i64,
) -> i64 {
    export(env, |_| {
        let wait_ms = Budget::stock_wait_ms(retries.try_into()?, pause_ms.try_into()?);
        Ok(saturate(wait_ms))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_stockRetries<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    wait_ms: i64,
    pause_ms: i64,
) -> i64 {
    export(env, |_| {
        Ok(Budget::stock_retries(wait_ms.try_into()?, pause_ms.try_into()?).into())
    })
}

/// Brings `history` up to date, with the pause and limit of the step, and returns the step's name.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_afterFailure<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    budget: JObject<'local>,
    history: JObject<'local>,
    attempt: JObject<'local>,
    fault: JString<'local>,
    seed: i64,
) -> JString<'local> {
    export(env, |env| {
        let budget = Budget {
            retries: number(env, &budget, jni_str!("retries"))?,
            pause_ms: number(env, &budget, jni_str!("pauseMs"))?,
            overload_pause_ms: number(env, &budget, jni_str!("overloadPauseMs"))?,
            wait_ms: number(env, &budget, jni_str!("waitMs"))?,
            timeout_ms: number(env, &budget, jni_str!("timeoutMs"))?,
            outlasts_retries: flag(env, &budget, jni_str!("outlastsRetries"))?,
        };
        let attempt = Attempt {
            fault: constant(env, &FAULTS, &fault)?,
            repeatable: flag(env, &attempt, jni_str!("repeatable"))?,
            asked_pause_ms: number(env, &attempt, jni_str!("askedPauseMs"))?,
            waited_ms: number(env, &attempt, jni_str!("waitedMs"))?,
            elapsed_ms: number(env, &attempt, jni_str!("elapsedMs"))?,
        };
        let mut used = History {
            attempts: number(env, &history, jni_str!("attempts"))?,
            strikes: number(env, &history, jni_str!("strikes"))?,
            waited_ms: number(env, &history, jni_str!("waitedMs"))?,
        };
        let (step, pause_ms, limit_ms) =
            match budget.handle_failure(&mut used, attempt, seed.cast_unsigned()) {
                Step::Resend { after_ms } => ("RESEND", after_ms, 0),
                Step::AwaitRegion { after_ms, limit_ms } => ("AWAIT_REGION", after_ms, limit_ms),
                Step::GiveUp => ("GIVE_UP", 0, 0),
                Step::TimeOut => ("TIME_OUT", 0, 0),
            };
        set(env, &history, jni_str!("attempts"), used.attempts.into())?;
        set(env, &history, jni_str!("strikes"), used.strikes.into())?;
        set(env, &history, jni_str!("waitedMs"), used.waited_ms)?;
        set(env, &history, jni_str!("pauseMs"), pause_ms)?;
        set(env, &history, jni_str!("limitMs"), limit_ms)?;
        Ok(env.new_string(step)?)
    })
}

/// Brings `probes` up to date, with the pause before the next, and returns the verdict's name.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_codec_Native_afterFailedProbe<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    probes: JObject<'local>,
    fault: JString<'local>,
    age_ms: i64,
    idle_ms: i64,
    seed: i64,
) -> JString<'local> {
    export(env, |env| {
        let due = jni_str!("tableCheckDueMs");
        let mut gate = Gate {
            table_check_due_ms: number(env, &probes, due)?,
        };
        let fault = Some(constant(env, &FAULTS, &fault)?);
        let (age_ms, idle_ms) = (age_ms.try_into()?, idle_ms.try_into()?);
        let (verdict, pause_ms) =
            match gate.handle_probe(fault, age_ms, idle_ms, seed.cast_unsigned()) {
                Verdict::Open => ("OPEN", 0),
                Verdict::Probe {
                    after_ms,
                    check_table,
                } => (if check_table { "CHECK_TABLE" } else { "PROBE" }, after_ms),
                Verdict::Abandon => ("ABANDON", 0),
            };
        set(env, &probes, due, gate.table_check_due_ms)?;
        set(env, &probes, jni_str!("pauseMs"), pause_ms)?;
        Ok(env.new_string(verdict)?)
    })
}
