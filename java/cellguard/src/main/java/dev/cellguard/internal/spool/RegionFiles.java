package dev.cellguard.internal.spool;

/**
 * What a server tells of a region's files, and what follows for its delete markers.
 *
 * <p>Only a compaction of all of a family's files drops markers. HBase flags the file that it
 * writes, and reports the creation time of a region's oldest flagged file. That is less than it
 * seems: one family's old file hides another's new one, and a later compaction of some files can
 * take the flagged one in and leave no flag.
 */
final class RegionFiles {
  private final long createdMs;
  private final int families;
  private final int files;
  private final long oldestFlaggedMs;

  /** {@code oldestFlaggedMs} is zero if no file has the flag. */
  RegionFiles(long createdMs, int families, int files, long oldestFlaggedMs) {
    this.createdMs = createdMs;
    this.families = families;
    this.files = files;
    this.oldestFlaggedMs = oldestFlaggedMs;
  }

  /** Whether the region is younger than a write, as after a split, a merge or a truncation. */
  boolean createdAfter(long stampMs) {
    return createdMs > stampMs;
  }

  /**
   * Whether every marker that was written after {@code stampMs} is surely still there.
   *
   * @param flagsLast whether the family is known to lose a file only to an ordinary compaction
   */
  boolean keptMarkersSince(long stampMs, boolean flagsLast) {
    if (createdAfter(stampMs)) {
      return false;
    }
    if (oldestFlaggedMs != 0) {
      // Any such compaction since would have replaced that file.
      return families == 1 && oldestFlaggedMs < stampMs;
    }
    // A compaction that loses the flag leaves at least two files.
    return files == 0 || (files == 1 && flagsLast);
  }
}
