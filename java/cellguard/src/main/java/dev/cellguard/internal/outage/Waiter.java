package dev.cellguard.internal.outage;

import java.util.List;

/**
 * The owner of items that wait at {@link Gates}. Each item is released or failed once, on a shared
 * thread and under no lock of the gates.
 */
public interface Waiter<T> {
  /** Returns the row of an item. It must not block or lock. */
  byte[] rowOf(T item);

  /** Tells whether anyone still cares about the items. It must not block or lock. */
  boolean isWanted();

  /** The region of these items is back. */
  void released(List<T> items);

  /** The wait is over: its time is up, the table is disabled, or the connection has closed. */
  void failed(List<T> items, Throwable cause);
}
