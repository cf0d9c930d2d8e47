//! When to send a failed request again, and when to probe a region that is away.
//!
//! Nothing here does I/O or reads a clock. Each decision is a function of a small value that the
//! caller keeps, the time that has passed and a seed, so a test can replay any schedule.

mod call;
mod fault;
mod gate;

pub use call::{Attempt, Budget, History, Step};
pub use fault::{Fault, Origin};
pub use gate::{Gate, PROBE_INTERVAL_MS, Verdict};

use std::ops::RangeInclusive;

/// Picks a value in `range`. Equal seeds pick equal values.
fn jitter(range: RangeInclusive<u64>, seed: u64) -> u64 {
    fastrand::Rng::with_seed(seed).u64(range)
}
