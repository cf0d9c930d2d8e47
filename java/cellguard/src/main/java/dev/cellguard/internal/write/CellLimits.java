package dev.cellguard.internal.write;

import dev.cellguard.internal.codec.SizeRules;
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
    Known now = known;
    if (now.serverBytes > 0 && System.nanoTime() - now.learnedNanos > REMEMBER_NANOS) {
      now = new Known(0);
      known = now;
    }
    return clientBytes > 0 ? Math.min(clientBytes, now.cellBytes) : now.cellBytes;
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

  private final class Known {
    final long serverBytes;
    final long cellBytes;
    final long learnedNanos = System.nanoTime();

    Known(long serverBytes) {
      this.serverBytes = serverBytes;
      this.cellBytes =
          SizeRules.cellBytes(settings.thresholdBytes, 0, serverBytes, settings.requestMaxBytes);
    }
  }
}
