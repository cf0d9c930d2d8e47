package dev.cellguard.internal.mutator;

import dev.cellguard.internal.outage.Step;
import java.util.Arrays;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The unsettled writes of one row, in program order. A row is in one place at a time: in a lane, in
 * a batch, at a gate, in a pause or being looked up. That alone keeps it in order.
 */
final class RowQueue implements Comparable<RowQueue> {
  final byte[] row;
  private final int hash;

  @Nullable Write head;
  private @Nullable Write tail;

  /** How many writes, from the head, are in a batch. */
  int sending;

  /** What followed the last failure of the head. */
  Step step = Step.START;

  /** How long the row waited at a gate since its last attempt. */
  long waitedMs;

  /** How far the increments just applied may have pushed a timestamp past the clock. */
  long aheadMs;

  RowQueue(byte[] row) {
    this.row = row;
    this.hash = hash(row);
  }

  /** With the JDK's multiplier of 31, a million consecutive numbers have some 20,000 hashes. */
  private static int hash(byte[] row) {
    int hash = 0;
    for (byte next : row) {
      hash = hash * 0x01000193 + next;
    }
    return hash;
  }

  void add(Write write) {
    if (head == null || tail == null) {
      head = write;
    } else {
      tail.next = write;
    }
    tail = write;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowQueue && Arrays.equals(row, ((RowQueue) other).row);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** Keeps a hash table quick even if many keys collide. */
  @Override
  public int compareTo(RowQueue other) {
    return Bytes.compareTo(row, other.row);
  }
}
