package dev.cellguard.internal.maintenance;

import dev.cellguard.internal.codec.Native;
import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.config.SettingsReader;
import dev.cellguard.internal.retry.RetryBudget;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;

/** The settings that tools act on or report, read as a guarded connection reads them. */
public final class ClientSettings {
  /** HBase's default cell limit, on clients and servers alike. */
  public static final int DEFAULT_CELL_LIMIT_BYTES = Settings.DEFAULT_CELL_LIMIT_BYTES;

  /** The keys that make {@code ConnectionFactory} return a guarded connection. */
  public static final List<String> HOOK_KEYS =
      Collections.unmodifiableList(Arrays.asList(Settings.SYNC_HOOK, Settings.ASYNC_HOOK));

  private final Configuration conf;
  private final Settings settings;

  ClientSettings(Configuration conf, Settings settings) {
    this.conf = conf;
    this.settings = settings;
  }

  /** Reads the settings without a connection, and refuses a bad one by name. */
  public static ClientSettings of(Configuration conf) throws IOException {
    return new ClientSettings(conf, new Settings(conf));
  }

  /** A copy of a configuration that gives stock connections. */
  public static Configuration withoutHooks(Configuration conf) {
    return Settings.withoutHooks(conf);
  }

  /** Reads a size that is typed as in a setting. Throws an unchecked exception if it is none. */
  public static long parseBytes(String text) {
    return SettingsReader.toBytes(text);
  }

  /** Reads a time that is typed as in a setting. Throws an unchecked exception if it is none. */
  public static Duration parseTime(String text) {
    return Duration.ofMillis(SettingsReader.toMillis(text));
  }

  /** Whether the table may be given envelopes. */
  public boolean mayWrite(TableName table) {
    return settings.mayWrite(table);
  }

  /** The stock client's cell limit. Zero or less is off. */
  public long clientCellLimitBytes() {
    return settings.clientCellLimitBytes;
  }

  /** The largest cell that is written without an envelope to a server with this limit. */
  public long largestPlainCellBytes(long serverLimitBytes) throws IOException {
    NativeLibrary.load();
    return Native.cellBytes(
        settings.thresholdBytes,
        settings.clientCellLimitBytes,
        serverLimitBytes,
        settings.requestMaxBytes);
  }

  /** The share of the cell limit at which a plain cell is warned about. */
  public double warnRatio() {
    return settings.warnRatio;
  }

  /** The largest value that is written. */
  public long valueMaxBytes() {
    return settings.valueMaxBytes;
  }

  /** The most stored bytes of one value in its row. */
  public long inRowMaxBytes() {
    return settings.inRowMaxBytes;
  }

  /** The largest request that a server takes. */
  public long requestMaxBytes() {
    return settings.requestMaxBytes;
  }

  /** Whether {@code cellguard.outage.wait} is set, so that retries and pause do not decide it. */
  public boolean statesOutageWait() {
    return settings.outageWaitMs.isPresent();
  }

  /** How long a call waits for a region that is away. */
  public long outageWaitMs() throws IOException {
    return budget().waitMs();
  }

  /** How long a call may take in all. */
  public long operationTimeoutMs() throws IOException {
    return budget().timeoutMs();
  }

  private RetryBudget budget() throws IOException {
    NativeLibrary.load();
    return RetryBudget.of(conf, settings.outageWaitMs);
  }
}
