//! The timestamps that make replay harmless.

use std::collections::HashSet;

/// Gives each accepted write a timestamp under which its row ends up in program order.
///
/// Stamps never fall. Equal stamps are enough between two Puts, where the later one wins, and from
/// a Put to a Delete, which masks it. Only a Put after a Delete of its row needs a higher one.
/// Rising for every write would let a busy row run far ahead of the clock, and hide other clients'
/// newer values.
#[derive(Debug, Default)]
pub(super) struct Stamps {
    last: u64,
    /// Hashes of the rows deleted under `last`. A collision only costs a millisecond.
    deleted: HashSet<u32>,
}

impl Stamps {
    /// Makes every later stamp higher than `stamp`.
    pub(super) fn pass(&mut self, stamp: u64) {
        self.raise(stamp.saturating_add(1));
    }

    pub(super) fn next(&mut self, row_hash: u32, is_delete: bool, now_ms: u64) -> u64 {
        self.raise(now_ms);
        if is_delete {
            self.deleted.insert(row_hash);
        } else if self.deleted.contains(&row_hash) {
            self.pass(self.last);
        }
        self.last
    }

    fn raise(&mut self, stamp: u64) {
        if stamp > self.last {
            self.last = stamp;
            self.deleted.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_put_outranks_every_earlier_delete_of_its_row_whatever_the_clock_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut stamps = Stamps::default();
        let (mut now_ms, mut last) = (1_000_000, 0);
        let mut deleted_at = [0; 4];
        for _ in 0..100_000 {
            now_ms = now_ms + random.u64(0..4) - random.u64(0..3);
            let (row, is_delete) = (random.u32(0..4), random.bool());
            let stamp = stamps.next(row, is_delete, now_ms);
            assert!(stamp >= last && stamp >= now_ms);
            if is_delete {
                deleted_at[row as usize] = stamp;
            } else {
                assert!(stamp > deleted_at[row as usize]);
            }
            last = stamp;
        }
    }

    #[test]
    fn a_busy_row_does_not_run_ahead_of_the_clock() {
        let mut stamps = Stamps::default();
        assert!((0..10_000).all(|_| stamps.next(1, false, 50) == 50));
    }
}
