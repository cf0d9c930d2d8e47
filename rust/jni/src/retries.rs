//! Peer of `RetryPolicy`. Java keeps the state of each call and gate, and passes it in and out.

use cellguard_core::retry::{Attempt, Budget, Effect, Fault, Gate, History, Step, Verdict};
use jni::objects::{JClass, JLongArray, JString};
use jni::{Env, EnvUnowned};

use crate::arrays::new_longs;
use crate::error::{Outcome, export};

fn read<const N: usize>(env: &Env, array: &JLongArray) -> Outcome<[u64; N]> {
    let mut values = [0; N];
    array.get_region(env, 0, &mut values)?;
    Ok(values.map(|value| value.try_into().unwrap_or(0)))
}

fn write<'local, const N: usize>(
    env: &mut Env<'local>,
    values: [u64; N],
) -> Outcome<JLongArray<'local>> {
    new_longs(env, &values.map(saturate))
}

fn saturate(value: u64) -> i64 {
    value.try_into().unwrap_or(i64::MAX)
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_outage_RetryPolicy_faultCode<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    lineage: JString<'local>,
) -> i32 {
    export(env, |env| {
        Ok(Fault::of(lineage.try_to_string(env)?.split(' ')) as i32)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_outage_RetryPolicy_stockWaitMs<'local>(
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
extern "system" fn Java_dev_cellguard_internal_outage_RetryPolicy_stockRetries<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    wait_ms: i64,
    pause_ms: i64,
) -> i64 {
    export(env, |_| {
        Ok(Budget::stock_retries(wait_ms.try_into()?, pause_ms.try_into()?).into())
    })
}

/// Returns the new history, then the step's code, pause and limit.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_outage_RetryPolicy_handleFailure<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    budget: JLongArray<'local>,
    history: JLongArray<'local>,
    attempt: JLongArray<'local>,
    seed: i64,
) -> JLongArray<'local> {
    export(env, |env| {
        let [retries, pause_ms, overload_pause_ms, wait_ms, timeout_ms] = read(env, &budget)?;
        let budget = Budget {
            retries: retries.try_into()?,
            pause_ms,
            overload_pause_ms,
            wait_ms,
            timeout_ms,
        };
        let [attempts, strikes, waited_ms, in_doubt] = read(env, &history)?;
        let mut history = History {
            attempts: attempts.try_into()?,
            strikes: strikes.try_into()?,
            waited_ms,
            in_doubt: in_doubt != 0,
        };
        let [fault, effect, asked_pause_ms, waited_ms, elapsed_ms] = read(env, &attempt)?;
        let attempt = Attempt {
            fault: Fault::ALL[usize::try_from(fault)?],
            effect: Effect::ALL[usize::try_from(effect)?],
            asked_pause_ms,
            waited_ms,
            elapsed_ms,
        };
        let (code, after_ms, limit_ms) =
            match budget.handle_failure(&mut history, attempt, seed.cast_unsigned()) {
                Step::Resend { after_ms } => (0, after_ms, 0),
                Step::AwaitRegion { after_ms, limit_ms } => (1, after_ms, limit_ms),
                Step::Fail => (2, 0, 0),
                Step::ReportUnknown => (3, 0, 0),
            };
        let values = [
            history.attempts.into(),
            history.strikes.into(),
            history.waited_ms,
            history.in_doubt.into(),
            code,
            after_ms,
            limit_ms,
        ];
        write(env, values)
    })
}

/// Takes a negative `fault` for a probe that succeeded. Returns the new state of the gate, then the
/// verdict's code, pause and whether to check the table.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_cellguard_internal_outage_RetryPolicy_handleProbe<'local>(
    env: EnvUnowned<'local>,
    _class: JClass<'local>,
    gate: JLongArray<'local>,
    fault: i32,
    age_ms: i64,
    idle_ms: i64,
    seed: i64,
) -> JLongArray<'local> {
    export(env, |env| {
        let [failed_probes, table_check_due_ms] = read(env, &gate)?;
        let mut gate = Gate {
            failed_probes: failed_probes.try_into()?,
            table_check_due_ms,
        };
        let fault = usize::try_from(fault).ok().map(|code| Fault::ALL[code]);
        let (age_ms, idle_ms) = (age_ms.try_into()?, idle_ms.try_into()?);
        let (code, after_ms, check_table) =
            match gate.handle_probe(fault, age_ms, idle_ms, seed.cast_unsigned()) {
                Verdict::Open => (0, 0, false),
                Verdict::Probe {
                    after_ms,
                    check_table,
                } => (1, after_ms, check_table),
                Verdict::Abandon => (2, 0, false),
            };
        let values = [
            gate.failed_probes.into(),
            gate.table_check_due_ms,
            code,
            after_ms,
            check_table.into(),
        ];
        write(env, values)
    })
}
