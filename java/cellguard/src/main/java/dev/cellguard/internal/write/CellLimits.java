package dev.cellguard.internal.write;

import dev.cellguard.internal.codec.Native;
import dev.cellguard.internal.config.Settings;
import java.util.concurrent.TimeUnit;

/**
 * The largest plain cell for one table.
 *
 * <p>The server's limit is never assumed, since a cell that HBase accepts must stay plain. It is
 * learned from a refusal, and forgotten after a while in case an operator has raised it.
 */
public final class CellLimits {
  private static final long REMEMBER_NANOS = TimeUnit.MINUTES.toNanos(5);

  private final Settings settings;
  private volatile Known known;

  /** Starts with no knowledge of the server. */
  public CellLimits(Settings settings) {
    this.settings = settings;
    this.known = new Known(0);
  }

  /** The limit for a call on which the stock client enforces {@code clientBytes}, or 0 for none. */
  public long cellBytes(long clientBytes) {
    Known now = known();
    return clientBytes > 0 ? Math.min(clientBytes, now.cellBytes) : now.cellBytes;
  }

  /** The largest cell that a server takes, as far as is known. No setting of ours lowers it. */
  public long serverCellBytes() {
    return known().serverCellBytes;
  }

  /** Whether a server has stated its limit. */
  public boolean knowsServers() {
    return known.serverBytes > 0;
  }

  /** The best guess at the size from which HBase itself refuses a cell, for warnings. */
  long hbaseBytes() {
    long learned = known.serverBytes;
    long client = settings.clientCellLimitBytes;
    if (learned > 0) {
      return client > 0 ? Math.min(client, learned) : learned;
    }
    return client > 0 ? client : settings.statedServerCellLimitBytes;
  }

  /** Records the limit that a server stated. */
  public void learn(SizeRefusal refusal) {
    known = new Known(refusal.limitBytes());
  }

  private Known known() {
    Known now = known;
    if (now.serverBytes > 0 && System.nanoTime() - now.learnedNanos > REMEMBER_NANOS) {
      now = new Known(0);
      known = now;
    }
    return now;
  }

  private final class Known {
    final long serverCellBytes;
    final long serverBytes;
    final long cellBytes;
    final long learnedNanos = System.nanoTime();

    Known(long serverBytes) {
      this.serverBytes = serverBytes;
      this.serverCellBytes = Native.cellBytes(0, 0, serverBytes, settings.requestMaxBytes);
      this.cellBytes =
          Native.cellBytes(settings.thresholdBytes, 0, serverBytes, settings.requestMaxBytes);
    }
  }
}
