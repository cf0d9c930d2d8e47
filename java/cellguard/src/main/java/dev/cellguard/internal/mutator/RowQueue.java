package dev.cellguard.internal.mutator;

import java.util.Arrays;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** The unsettled writes of one row, in program order. */
final class RowQueue implements Comparable<RowQueue> {
  final byte[] row;
  private final int hash;

  @Nullable Write head;
  private @Nullable Write tail;

  /** How many writes, from the head, are in a batch. */
  int sending;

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
