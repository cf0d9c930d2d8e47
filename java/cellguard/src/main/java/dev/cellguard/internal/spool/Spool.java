package dev.cellguard.internal.spool;

import static java.util.Objects.requireNonNull;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Native;
import dev.cellguard.internal.codec.OpenedSpool;
import dev.cellguard.internal.codec.SpoolRecord;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.retry.RepeatEffect;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Mutation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An open spool. An appended write survives this process at once, and a power cut after the next
 * sync, which one timer makes for all writers.
 *
 * <p>Locking: the native spool has a lock of its own for its records. This object's lock only keeps
 * syncs and {@link #close} apart, and appending does not take it.
 */
public final class Spool implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

  private static final long SYNC_INTERVAL_MS = 20;
  private static final long MAX_PAYLOAD_BYTES = Integer.MAX_VALUE - 16;

  /** A write in the spool. */
  public static final class Entry {
    /** Takes it out again. */
    public final long ticket;

    /** Where it goes. */
    public final TableName table;

    /** What to send, now and in any replay: every timestamp is fixed. */
    public final Mutation mutation;

    /** The millisecond after it was accepted. */
    public final long stamp;

    /** Whether a person has released it from quarantine. */
    final boolean released;

    Entry(SpoolRecord record, TableName table, Mutation mutation) {
      this.stamp = record.stamp;
      this.released = record.released;
      this.ticket = record.ticket;
      this.table = table;
      this.mutation = mutation;
    }
  }

  private final long handle;
  private final BiConsumer<Long, Runnable> timer;
  private final AtomicBoolean syncScheduled = new AtomicBoolean();
  private volatile long lastStamp;
  private boolean closed;

  private Spool(long handle, BiConsumer<Long, Runnable> timer) {
    this.handle = handle;
    this.timer = timer;
  }

  /** Tells whether there may be something to replay. */
  static boolean hasFiles(Settings settings) {
    File directory = requireNonNull(settings.spoolDirectory).toFile();
    String[] names = directory.list((parent, name) -> name.endsWith(".spool"));
    // Opening a directory that cannot be listed will say what is wrong with it.
    return names == null ? directory.exists() : names.length > 0;
  }

  /** Locks and reads the spool. {@code timer} runs a task after some milliseconds. */
  static Spool open(Settings settings, String clusterId, BiConsumer<Long, Runnable> timer)
      throws RefusedException {
    return requireNonNull(open(settings, clusterId, timer, false));
  }

  private static @Nullable Spool open(
      Settings settings, String clusterId, BiConsumer<Long, Runnable> timer, boolean mayBeLocked)
      throws RefusedException {
    String directory = String.valueOf(settings.spoolDirectory);
    long oldestStamp = Math.max(0, System.currentTimeMillis() - settings.spoolMaxAgeMs);
    long seed = ThreadLocalRandom.current().nextLong();
    OpenedSpool opened = Native.openSpool(directory, clusterId, oldestStamp, seed, mayBeLocked);
    if (opened == null) {
      return null;
    }
    logRecovery(directory, opened);
    return new Spool(opened.handle, timer);
  }

  private static void logRecovery(String directory, OpenedSpool opened) {
    if (opened.expired > 0) {
      LOG.error(
          "{} spooled writes are older than cellguard.spool.max.age, so they are quarantined in {}"
              + " and not replayed",
          opened.expired,
          directory);
    }
    if (opened.stranded > 0) {
      LOG.error(
          "{} spooled writes follow others that a power cut has destroyed, so they are quarantined"
              + " in {} and not replayed",
          opened.stranded,
          directory);
    }
    if (opened.tornBytes > 0) {
      LOG.warn(
          "The spool {} has {} bytes of writes that were cut short; they are dropped",
          directory,
          opened.tornBytes);
    }
  }

  /** Like {@link #open}, but returns null if someone else has the spool. */
  static @Nullable Spool openIfFree(
      Settings settings, String clusterId, BiConsumer<Long, Runnable> timer)
      throws RefusedException {
    return open(settings, clusterId, timer, true);
  }

  /** Refuses a mutation that a replay could not repeat exactly. */
  @SuppressWarnings("deprecation") // Only this accessor exists in every client.
  public static void check(TableName table, Mutation mutation) throws RefusedException {
    String why = null;
    if (RepeatEffect.of(mutation) == RepeatEffect.ONCE) {
      why =
          mutation instanceof Delete
              ? "a replay would delete one more version; use addColumns, or name the timestamp"
              : "a replay would apply it twice; send increments and appends through a Table";
    } else if (Payloads.length(table, mutation) > MAX_PAYLOAD_BYTES) {
      why = "it is larger than 2 GiB; write its columns in separate mutations";
    }
    for (Cell cell : Payloads.cellsOf(mutation)) {
      why =
          cell.getTagsLength() > 0 ? "the spool keeps no cell tags; send it through a Table" : why;
    }
    if (why != null) {
      throw new RefusedException(
          "Cannot buffer the write to "
              + CellNames.of(table, mutation.getRow())
              + " while cellguard.spool.dir is set: "
              + why);
    }
  }

  /** Stamps a checked mutation and logs it. */
  public Entry append(TableName table, Mutation mutation) throws IOException {
    // A Table's Delete that has just returned may be of this millisecond, and would mask a Put.
    long nextMs = System.currentTimeMillis() + 1;
    byte[] payload = Payloads.encode(table, mutation);
    int rowHash = Arrays.hashCode(mutation.getRow());
    SpoolRecord record =
        Native.appendToSpool(handle, rowHash, mutation instanceof Delete, payload, nextMs);
    if (record.stamp > Math.max(nextMs, lastStamp)) {
      // A Put after a Delete took the next millisecond. Spending it keeps stamps near the clock.
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    lastStamp = record.stamp;
    scheduleSync();
    return new Entry(record, table, Payloads.stamped(mutation, record.stamp));
  }

  /** Returns an earlier run's first pending write from this ticket on, or null after the last. */
  @Nullable Entry nextLeftover(long fromTicket) throws IOException {
    SpoolRecord record = Native.nextInSpool(handle, fromTicket);
    return record == null ? null : Payloads.decode(record);
  }

  /** Forgets writes that HBase has. */
  public void settle(List<Long> tickets) {
    try {
      Native.settleInSpool(handle, toArray(tickets), false);
      scheduleSync();
    } catch (RefusedException e) {
      LOG.warn("Written mutations could not be marked in the spool: {}", e.getMessage());
    }
  }

  /** Takes back writes that were never accepted. */
  public void retract(List<Long> tickets) throws RefusedException {
    Native.settleInSpool(handle, toArray(tickets), false);
    sync();
  }

  /**
   * Makes sure that failed writes are not replayed. A copy goes to quarantine, since the process
   * may die before the listener hears of them. Returns false if they may be replayed after all.
   */
  public boolean withdraw(List<Long> tickets) {
    if (tickets.isEmpty()) {
      return true;
    }
    try {
      quarantine(tickets);
      return true;
    } catch (RefusedException e) {
      LOG.warn("Failed mutations stay in the spool: {}", e.getMessage());
      return false;
    }
  }

  /** Moves writes to a file that is not replayed. */
  void quarantine(List<Long> tickets) throws RefusedException {
    Native.settleInSpool(handle, toArray(tickets), true);
    sync();
  }

  /** Waits until everything so far would survive a power cut. */
  public synchronized void sync() throws RefusedException {
    if (!closed) {
      Native.syncSpool(handle);
    }
  }

  private void scheduleSync() {
    if (!syncScheduled.get() && syncScheduled.compareAndSet(false, true)) {
      timer.accept(SYNC_INTERVAL_MS, this::syncInBackground);
    }
  }

  private synchronized void syncInBackground() {
    syncScheduled.set(false);
    try {
      sync();
    } catch (RefusedException e) {
      LOG.debug("The next mutate call will report this", e);
    }
  }

  private static long[] toArray(List<Long> tickets) {
    return tickets.stream().mapToLong(Long::longValue).toArray();
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    Native.closeSpool(handle);
  }
}
