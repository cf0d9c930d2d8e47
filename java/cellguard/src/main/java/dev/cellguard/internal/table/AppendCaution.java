package dev.cellguard.internal.table;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides whether a table's Appends look at their cells first.
 *
 * <p>An Append that a server applies to a chunked value leaves that value at risk until it has been
 * written again, and a look avoids this. It would double the cost of every small Append, though. So
 * a connection looks before its first few, and before all once the table has shown it chunks.
 */
final class AppendCaution {
  private static final int FIRST_LOOKS = 16;

  private final AtomicInteger looksLeft = new AtomicInteger(FIRST_LOOKS);
  private volatile boolean hasChunks;

  void noteChunks() {
    hasChunks = true;
  }

  /** Whether the next Append should look, which uses up one of the first looks. */
  boolean takeLook() {
    return hasChunks || (looksLeft.get() > 0 && looksLeft.decrementAndGet() >= 0);
  }
}
