//! The probes of one region that is away, made on behalf of everyone who waits for it.

use std::ops::RangeInclusive;

use super::{Fault, jitter};

/// The pause between two probes of a region.
pub const PROBE_INTERVAL_MS: RangeInclusive<u64> = 100..=200;

/// How often to ask whether the table has been disabled, which looks like an outage to a probe.
const TABLE_CHECK_INTERVAL_MS: u64 = 1_000;

/// How long probing goes on with nobody waiting. Callers with short timeouts come and go.
const LINGER_MS: u64 = 10_000;

/// The state of one gate. The default is that of a gate that has just closed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gate {
    /// The age of the gate from which the table's state is due to be checked.
    pub table_check_due_ms: u64,
}

/// What follows a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Let the waiting calls through.
    Open,
    /// The region is away.
    Probe {
        /// The pause before the next probe.
        after_ms: u64,
        /// Whether to find out first if the table is disabled or gone.
        check_table: bool,
    },
    /// The region is away, and nobody has asked for it in a while.
    Abandon,
}

impl Gate {
    /// Records a probe that ended `age_ms` after the gate closed and `idle_ms` after the last
    /// caller stopped waiting. `fault` is `None` if it succeeded.
    pub fn handle_probe(
        &mut self,
        fault: Option<Fault>,
        age_ms: u64,
        idle_ms: u64,
        seed: u64,
    ) -> Verdict {
        // Any other answer, even "access denied", is one that the callers must hear for themselves.
        // Silence proves nothing either: a probe can be stuck behind slow reads that writes pass.
        if fault != Some(Fault::Absent) {
            return Verdict::Open;
        }
        if idle_ms >= LINGER_MS {
            return Verdict::Abandon;
        }
        let check_table = age_ms >= self.table_check_due_ms;
        if check_table {
            self.table_check_due_ms = age_ms.saturating_add(TABLE_CHECK_INTERVAL_MS);
        }
        Verdict::Probe {
            after_ms: jitter(PROBE_INTERVAL_MS, seed),
            check_table,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_return_is_seen_within_one_interval() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let back_at_ms = random.u64(1..30_000);
            let mut gate = Gate::default();
            let (mut now_ms, mut probes, mut table_checks) = (0, 0, 0);
            while let Verdict::Probe {
                after_ms,
                check_table,
            } = gate.handle_probe(
                (now_ms < back_at_ms).then_some(Fault::Absent),
                now_ms,
                0,
                random.u64(..),
            ) {
                assert!(
                    check_table || now_ms > 0,
                    "the first failure checks the table"
                );
                table_checks += u64::from(check_table);
                probes += 1;
                now_ms += after_ms;
            }
            assert!((back_at_ms..back_at_ms + 200).contains(&now_ms));
            assert!(probes <= back_at_ms / 100 + 1);
            assert!(table_checks <= back_at_ms / 1_000 + 1);
        }
    }

    #[test]
    fn only_an_absent_region_keeps_the_gate_closed() {
        for fault in [
            None,
            Some(Fault::Overloaded),
            Some(Fault::Lost),
            Some(Fault::Rejected),
        ] {
            assert_eq!(Gate::default().handle_probe(fault, 0, 0, 1), Verdict::Open);
        }
    }

    #[test]
    fn probing_ends_when_nobody_waits() {
        let verdict = Gate::default().handle_probe(Some(Fault::Absent), 60_000, LINGER_MS, 1);
        assert_eq!(verdict, Verdict::Abandon);
    }
}
