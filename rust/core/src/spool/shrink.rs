//! Keeps the spool's size near what is pending, when a few slow writes lie among many settled ones.
//!
//! A run of neighbouring files is rewritten with its pending records alone, and the copy takes the
//! name of the first. So the order of records stays, and no crash loses one. A crash before the
//! others are removed leaves some twice, in order and with the same stamps, which does no harm.

use std::fs;

use super::segment::{Segment, sync_directory};
use super::{Error, SEGMENT_BYTES, Spool, Ticket, io_failure};

/// The name of a copy that is not complete.
pub(super) const UNFINISHED: &str = "unfinished";

/// Writes settle mostly in order, and their files then go whole, with no copying.
const SLACK_BYTES: u64 = 2 * SEGMENT_BYTES;

/// How much of earlier files is copied along, so that they do not pile up.
const MERGED_BYTES: u64 = SEGMENT_BYTES / 16;

impl Spool {
    /// Rewrites files until they take at most twice what is pending, and [`SLACK_BYTES`].
    pub(super) fn shrink(&mut self) {
        while !self.cannot_shrink {
            let Some(run) = self.run_to_rewrite() else {
                return;
            };
            // The disk may be too full for the copy. The spool is as sound as before.
            if self.rewrite(&run).is_err() {
                self.cannot_shrink = true;
                let _best_effort = fs::remove_file(self.directory.join(UNFINISHED));
            }
        }
    }

    fn run_to_rewrite(&self) -> Option<Vec<Ticket>> {
        let gain = |segment: &Segment| {
            segment.spent_bytes().cast_signed() - segment.pending_bytes.cast_signed()
        };
        if self.segments.values().map(gain).sum::<i64>() <= SLACK_BYTES.cast_signed() {
            return None;
        }
        let (&last, sparsest) = self
            .segments
            .iter()
            .filter(|&(&first, _)| Some(first) != self.active)
            .max_by_key(|(_, segment)| gain(segment))?;
        let mut run = vec![last];
        let mut merged_bytes = 0;
        for (&first, earlier) in self.segments.range(..last).rev() {
            merged_bytes += earlier.pending_bytes;
            if merged_bytes > MERGED_BYTES || earlier.kind != sparsest.kind {
                break;
            }
            run.push(first);
        }
        run.reverse();
        Some(run)
    }

    fn rewrite(&mut self, run: &[Ticket]) -> Result<(), Error> {
        let directory = self.directory.clone();
        let failed = io_failure(&directory);
        let head = &self.segments[&run[0]];
        let salt = self.random.u32(..);
        let mut copy = Segment::create(
            directory.join(UNFINISHED),
            head.kind,
            &self.cluster_id,
            salt,
        )
        .map_err(&failed)?;
        for segment in run.iter().map(|first| &self.segments[first]) {
            for &ticket in segment.pending.keys() {
                let (stamp, payload) = segment.read(ticket)?;
                let record = copy.append(stamp, &payload).map_err(&failed)?;
                copy.hold(ticket, record);
            }
        }
        copy.file.sync_data().map_err(&failed)?;
        fs::rename(&copy.path, &head.path).map_err(&failed)?;
        copy.path.clone_from(&head.path);
        self.segments.insert(run[0], copy);
        let merged: Vec<_> = run[1..]
            .iter()
            .filter_map(|first| self.segments.remove(first))
            .collect();
        self.directory_dirty = true;
        // A file that stayed now would have its writes replayed after they were settled.
        self.health.watch(&directory, || {
            sync_directory(&directory)?;
            merged.iter().try_for_each(|old| fs::remove_file(&old.path))
        })
    }
}
