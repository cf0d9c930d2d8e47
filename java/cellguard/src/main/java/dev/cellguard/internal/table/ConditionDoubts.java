package dev.cellguard.internal.table;

import org.apache.hadoop.hbase.util.Bytes;

/**
 * Decides which of a table's false conditions are checked for a version that HBase has brought
 * back. Reads leave such a version out, so a loop around a condition might never end. A look after
 * every false would double its cost, though. So a connection looks after its first few, and then
 * only at a row that keeps failing.
 *
 * <p>It takes no lock. A race loses a count, which only puts a look off.
 */
final class ConditionDoubts {
  private static final int FIRST_LOOKS = 16;
  private static final int ROWS = 64;

  /** A row gets a look at its third failure, and then once in this many. */
  private static final int INTERVAL = 64;

  private static final int FAILURES_BEFORE_A_LOOK = 2;

  private final int[] rows = new int[ROWS];
  private final int[] failures = new int[ROWS];
  private int looksLeft = FIRST_LOOKS;

  /** Whether the row's next false should be checked. */
  boolean isDue(byte[] row) {
    int hash = Bytes.hashCode(row);
    int slot = Math.floorMod(hash, ROWS);
    return looksLeft > 0 || (rows[slot] == hash && failures[slot] == FAILURES_BEFORE_A_LOOK);
  }

  /** Takes a server's false. */
  void noteFailure(byte[] row) {
    int hash = Bytes.hashCode(row);
    int slot = Math.floorMod(hash, ROWS);
    failures[slot] = rows[slot] == hash ? (failures[slot] + 1) % INTERVAL : 1;
    rows[slot] = hash;
    looksLeft = Math.max(0, looksLeft - 1);
  }
}
