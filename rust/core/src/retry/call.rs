//! The fate of one call across its attempts.

use super::{Fault, PROBE_INTERVAL_MS, jitter};

/// HBase's own multiples of `hbase.client.pause`, which give that setting its meaning.
const GROWTH: [u64; 13] = [1, 2, 3, 5, 10, 20, 40, 100, 100, 100, 100, 200, 200];

/// How long the user is willing to keep trying.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// `hbase.client.retries.number`.
    pub retries: u32,
    /// `hbase.client.pause`.
    pub pause_ms: u64,
    /// `hbase.client.pause.server.overloaded`.
    pub overload_pause_ms: u64,
    /// The longest time that one call spends waiting for regions.
    pub wait_ms: u64,
    /// The operation timeout, which covers attempts, pauses and waits.
    pub timeout_ms: u64,
    /// Whether attempts go on past `retries` until as much time has passed as their pauses add up
    /// to. The blocking client's batches do that, which carries them through a quota's short pauses.
    pub outlasts_retries: bool,
}

/// An attempt that failed.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    /// How it failed.
    pub fault: Fault,
    /// Whether a second application would do no more than the first.
    pub repeatable: bool,
    /// The pause that a throttling server asked for, or zero.
    pub asked_pause_ms: u64,
    /// How long the call waited for its region just before this attempt.
    pub waited_ms: u64,
    /// The time since the call began.
    pub elapsed_ms: u64,
}

/// What the earlier attempts of a call have used up. The default is that of a new call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// Failed attempts of every kind.
    pub attempts: u32,
    /// Failures that count against `retries`: all that waiting for a region does not explain.
    pub strikes: u32,
    /// The total time spent waiting for regions.
    pub waited_ms: u64,
}

/// What to do about a failed attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Send the request again.
    Resend {
        /// The pause before it.
        after_ms: u64,
    },
    /// Send the request again once a probe has found its region.
    AwaitRegion {
        /// The pause before the wait begins.
        after_ms: u64,
        /// A probe that fails later than this into the wait ends the call.
        limit_ms: u64,
    },
    /// Report the failure: it is final, or the retries or the wait are used up.
    GiveUp,
    /// Report that the operation timeout leaves no room for another attempt.
    TimeOut,
}

impl Budget {
    /// The time that the stock client would spend pausing before it gave up.
    pub fn stock_wait_ms(retries: u32, pause_ms: u64) -> u64 {
        let listed = GROWTH.len().min(retries as usize);
        let beyond = u64::from(retries) - listed as u64;
        let multiples = GROWTH[..listed].iter().sum::<u64>() + beyond * growth(u32::MAX);
        multiples.saturating_mul(pause_ms)
    }

    /// The retries after which a stock client with `pause_ms` has paused for at least `wait_ms`.
    pub fn stock_retries(wait_ms: u64, pause_ms: u64) -> u32 {
        let longest_ms = pause_ms.max(1).saturating_mul(growth(u32::MAX));
        let retries = wait_ms.div_ceil(longest_ms) + GROWTH.len() as u64;
        retries.try_into().unwrap_or(u32::MAX)
    }

    /// Records a failed attempt in `history` and says what follows it.
    pub fn handle_failure(&self, history: &mut History, attempt: Attempt, seed: u64) -> Step {
        history.attempts = history.attempts.saturating_add(1);
        history.waited_ms = history.waited_ms.saturating_add(attempt.waited_ms);
        let Some(after_ms) = self.pause(history, attempt, seed) else {
            return Step::GiveUp;
        };
        let left_ms = self
            .timeout_ms
            .saturating_sub(attempt.elapsed_ms.saturating_add(after_ms));
        let patience_ms = self.wait_ms.saturating_sub(history.waited_ms);
        let absent = attempt.fault == Fault::Absent;
        // With no time to wait, a retry still buys one probe, which cures a stale location.
        if absent && patience_ms == 0 && history.attempts > self.retries {
            Step::GiveUp
        } else if left_ms == 0 {
            Step::TimeOut
        } else if absent {
            Step::AwaitRegion {
                after_ms,
                limit_ms: patience_ms.min(left_ms),
            }
        } else {
            Step::Resend { after_ms }
        }
    }

    /// Returns the pause before the next attempt, if there is to be one.
    fn pause(&self, history: &mut History, attempt: Attempt, seed: u64) -> Option<u64> {
        match attempt.fault {
            Fault::Rejected => None,
            Fault::Lost if !attempt.repeatable => None,
            Fault::Deferred => Some(0),
            Fault::Lost => self.strike(history, attempt, self.pause_ms, seed),
            Fault::Overloaded => {
                let pause_ms = self.strike(history, attempt, self.overload_pause_ms, seed)?;
                Some(match attempt.asked_pause_ms {
                    0 => pause_ms,
                    asked_ms => asked_ms,
                })
            }
            // Probes keep finding the region and the request does not, so waiting is no brake.
            Fault::Absent
                if history.attempts > 2 && attempt.waited_ms < *PROBE_INTERVAL_MS.start() =>
            {
                self.strike(history, attempt, self.pause_ms, seed)
            }
            Fault::Absent => Some(0),
        }
    }

    /// Uses up one retry, if any is left, and returns the pause before it.
    fn strike(
        &self,
        history: &mut History,
        attempt: Attempt,
        pause_ms: u64,
        seed: u64,
    ) -> Option<u64> {
        let tried_ms = attempt.elapsed_ms.saturating_sub(history.waited_ms);
        let has_time = self.outlasts_retries
            && self.retries > 0
            && tried_ms < Self::stock_wait_ms(self.retries.saturating_add(1), self.pause_ms);
        if history.strikes >= self.retries && !has_time {
            return None;
        }
        let least_ms = pause_ms.saturating_mul(growth(history.strikes));
        history.strikes = history.strikes.saturating_add(1);
        // Never less than the stock pause, or a call would give up before a stock one.
        Some(jitter(
            least_ms..=least_ms.saturating_add(least_ms / 8),
            seed,
        ))
    }
}

fn growth(strikes: u32) -> u64 {
    GROWTH[(strikes as usize).min(GROWTH.len() - 1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    const STOCK: Budget = Budget {
        retries: 15,
        pause_ms: 100,
        overload_pause_ms: 100,
        wait_ms: 128_100,
        timeout_ms: 1_200_000,
        outlasts_retries: false,
    };

    fn attempt(fault: Fault, repeatable: bool) -> Attempt {
        Attempt {
            fault,
            repeatable,
            asked_pause_ms: 0,
            waited_ms: 0,
            elapsed_ms: 0,
        }
    }

    fn first(budget: Budget, attempt: Attempt) -> Step {
        budget.handle_failure(&mut History::default(), attempt, 1)
    }

    #[test]
    fn the_default_wait_is_what_stock_pauses_add_up_to() {
        assert_eq!(Budget::stock_wait_ms(0, 100), 0);
        assert_eq!(Budget::stock_wait_ms(3, 100), 600);
        assert_eq!(Budget::stock_wait_ms(15, 100), 128_100);
        assert_eq!(Budget::stock_wait_ms(u32::MAX, u64::MAX), u64::MAX);
    }

    #[test]
    fn stock_retries_cover_the_wait() {
        for wait_ms in [0, 1, 199, 5_000, 128_100, 86_400_000] {
            let covered_ms = Budget::stock_wait_ms(Budget::stock_retries(wait_ms, 1), 1);
            assert!((wait_ms..wait_ms + 1_100).contains(&covered_ms));
        }
    }

    #[test]
    fn an_absent_region_is_awaited_for_the_rest_of_the_budget() {
        let mut history = History::default();
        let mut absent = attempt(Fault::Absent, false);
        let awaited = |limit_ms| Step::AwaitRegion {
            after_ms: 0,
            limit_ms,
        };
        assert_eq!(
            STOCK.handle_failure(&mut history, absent, 1),
            awaited(128_100)
        );
        absent.waited_ms = 100_000;
        assert_eq!(
            STOCK.handle_failure(&mut history, absent, 1),
            awaited(28_100)
        );
        absent.waited_ms = 100;
        absent.elapsed_ms = 1_199_000;
        assert_eq!(
            STOCK.handle_failure(&mut history, absent, 1),
            awaited(1_000)
        );
        assert_eq!(history.strikes, 0);
    }

    #[test]
    fn no_retries_and_no_wait_mean_one_attempt() {
        let budget = Budget {
            retries: 0,
            wait_ms: 0,
            ..STOCK
        };
        for fault in [Fault::Absent, Fault::Overloaded, Fault::Lost] {
            assert_eq!(first(budget, attempt(fault, true)), Step::GiveUp);
        }
    }

    #[test]
    fn a_lost_reply_ends_a_request_that_must_not_run_twice() {
        assert_eq!(first(STOCK, attempt(Fault::Lost, false)), Step::GiveUp);
    }

    #[test]
    fn a_throttled_batch_goes_on_for_as_long_as_a_stock_one() {
        let batch = Budget {
            outlasts_retries: true,
            ..STOCK
        };
        let mut throttled = Attempt {
            asked_pause_ms: 10,
            ..attempt(Fault::Overloaded, true)
        };
        let mut history = History::default();
        while let Step::Resend { after_ms } = batch.handle_failure(&mut history, throttled, 1) {
            throttled.elapsed_ms += after_ms;
        }
        assert_eq!(throttled.elapsed_ms, Budget::stock_wait_ms(16, 100));
    }

    #[test]
    fn a_pause_that_would_pass_the_timeout_is_not_begun() {
        let late = Attempt {
            elapsed_ms: STOCK.timeout_ms - 50,
            ..attempt(Fault::Overloaded, true)
        };
        assert_eq!(first(STOCK, late), Step::TimeOut);
    }

    #[test]
    fn overload_gets_growing_pauses_until_the_retries_are_gone() {
        for seed in 0..200 {
            let mut history = History::default();
            let mut pauses = Vec::new();
            let busy = attempt(Fault::Overloaded, false);
            while let Step::Resend { after_ms } =
                STOCK.handle_failure(&mut history, busy, seed * 31 + pauses.len() as u64)
            {
                pauses.push(after_ms);
            }
            assert_eq!(pauses.len(), 15);
            assert!(pauses[..8].is_sorted_by(|a, b| a < b), "{pauses:?}");
            assert!(pauses.iter().sum::<u64>() >= STOCK.wait_ms);
        }
    }

    #[test]
    fn a_throttling_server_sets_the_pause() {
        let throttled = Attempt {
            asked_pause_ms: 777,
            ..attempt(Fault::Overloaded, true)
        };
        assert_eq!(first(STOCK, throttled), Step::Resend { after_ms: 777 });
    }

    /// Runs calls against random failures on a virtual clock.
    #[test]
    fn every_schedule_ends_within_its_budget() {
        for seed in 0..5_000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let budget = Budget {
                retries: random.u32(0..20),
                pause_ms: random.u64(0..200),
                overload_pause_ms: random.u64(0..2_000),
                wait_ms: random.u64(0..60_000),
                timeout_ms: random.u64(1..200_000),
                outlasts_retries: false,
            };
            let faults = [Fault::Absent, Fault::Absent, Fault::Overloaded, Fault::Lost];
            let mut next = attempt(Fault::Absent, random.bool());
            let mut history = History::default();
            let mut lost = 0;
            loop {
                next.fault = faults[random.usize(..faults.len())];
                lost += u32::from(next.fault == Fault::Lost);
                let (after_ms, waited_ms) =
                    match budget.handle_failure(&mut history, next, random.u64(..)) {
                        Step::Resend { after_ms } => (after_ms, 0),
                        Step::AwaitRegion { after_ms, limit_ms } => {
                            (after_ms, random.u64(0..=limit_ms))
                        }
                        Step::GiveUp | Step::TimeOut => break,
                    };
                next.waited_ms = waited_ms;
                next.elapsed_ms += after_ms + waited_ms;
                assert!(next.elapsed_ms <= budget.timeout_ms, "seed {seed}");
                assert!(next.repeatable || lost == 0, "seed {seed}");
                assert!(history.attempts < 700, "seed {seed}");
            }
            assert!(history.waited_ms <= budget.wait_ms, "seed {seed}");
        }
    }
}
