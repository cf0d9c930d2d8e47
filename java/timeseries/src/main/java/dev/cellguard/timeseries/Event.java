package dev.cellguard.timeseries;

import org.apache.hadoop.hbase.client.Result;

/** One row of a scan. */
public final class Event {
  private final EventKey key;
  private final Result result;

  Event(EventKey key, Result result) {
    this.key = key;
    this.result = result;
  }

  /** The key that the event was written under. */
  public EventKey key() {
    return key;
  }

  /** The event's cells. Their row is the stored key, and their timestamp the event's time. */
  public Result result() {
    return result;
  }

  @Override
  public String toString() {
    return key.toString();
  }
}
