package dev.cellguard.internal.outage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.SyncBackend;
import dev.cellguard.internal.support.Versions;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableBuilder;
import org.jspecify.annotations.Nullable;

/** Outages for the blocking client, which fixes retries and pause for a whole stock connection. */
public final class SyncOutages extends Outages implements Prober {
  private static final String LOG_AFTER_KEY = "hbase.client.start.log.errors.counter";

  /** Opens a stock connection like the user's, from other settings. */
  public interface Opener {
    /** Opens the connection, which the caller will close. */
    Connection open(Configuration conf) throws IOException;
  }

  private final Budget scanBudget;
  private final Connection plain;
  private final Connection quick;
  private final @Nullable Opener opener;
  private final @Nullable ExecutorService pool;

  /** Opened by the first Increment, Append or scan. */
  private volatile @Nullable Connection patient;

  private boolean closed;

  /**
   * Opens the quick connection.
   *
   * @param opener null for a connection that the user made, whose identity cannot be copied
   * @param pool the pool that the user gave the connection
   */
  public SyncOutages(
      Connection plain, Budget budget, @Nullable Opener opener, @Nullable ExecutorService pool)
      throws IOException {
    super(budget);
    this.scanBudget =
        budget.withTimeoutMs(
            plain
                .getConfiguration()
                .getInt(
                    HConstants.HBASE_CLIENT_SCANNER_TIMEOUT_PERIOD,
                    HConstants.DEFAULT_HBASE_CLIENT_SCANNER_TIMEOUT_PERIOD));
    this.plain = plain;
    this.opener = opener;
    this.pool = pool;
    this.quick = opener == null ? plain : opener.open(withRetries(0));
    this.patient = opener == null || budget.isBrief() ? plain : null;
  }

  private Configuration withRetries(int retries) {
    Configuration conf = new Configuration(plain.getConfiguration());
    conf.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, retries);
    return conf;
  }

  private Connection patientConnection() throws IOException {
    Connection open = patient;
    return open != null ? open : openPatient();
  }

  private synchronized Connection openPatient() throws IOException {
    if (closed || opener == null) {
      throw new DoNotRetryIOException("The connection is closed");
    }
    Connection open = patient;
    if (open == null) {
      Configuration conf = withRetries(budget().patientRetries());
      conf.setLong(HConstants.HBASE_CLIENT_PAUSE, Budget.PATIENT_PAUSE_MS);
      conf.setLong(Budget.OVERLOAD_PAUSE_KEY, budget().overloadPauseMs());
      if (!Configuration.isDeprecated(Budget.OLD_OVERLOAD_PAUSE_KEY)) {
        conf.setLong(Budget.OLD_OVERLOAD_PAUSE_KEY, budget().overloadPauseMs());
      }
      conf.setInt(LOG_AFTER_KEY, budget().patientRetries());
      open = opener.open(conf);
      patient = open;
    }
    return open;
  }

  @Override
  public boolean hasQuickPath() {
    return quick != plain;
  }

  @Override
  public Routes routes(TableName table) {
    return routes(builder(plain, table, null).build(), null);
  }

  /** Returns handles with the options of a table of the user's connection. */
  public Routes routes(Table table, @Nullable ExecutorService tablePool) {
    return new SyncRoutes(table, tablePool);
  }

  /** Starts a table that needs no closing, because its pool is not its own. */
  public TableBuilder builder(TableName table, @Nullable ExecutorService tablePool) {
    return builder(plain, table, tablePool);
  }

  private TableBuilder builder(
      Connection on, TableName table, @Nullable ExecutorService tablePool) {
    return on.getTableBuilder(
        table, tablePool != null ? tablePool : pool != null ? pool : background().pool());
  }

  /** Returns the locator whose cache most requests use and refresh. It tries each lookup once. */
  public RegionLocator quickLocator(TableName table) throws IOException {
    return quick.getRegionLocator(table);
  }

  /** Empties the location cache of every stock connection. */
  public void clearRegionLocationCache() {
    plain.clearRegionLocationCache();
    quick.clearRegionLocationCache();
    Connection open = patient;
    if (open != null) {
      open.clearRegionLocationCache();
    }
  }

  @Override
  Prober prober() {
    return this;
  }

  @Override
  public HRegionLocation locate(TableName table, byte[] row) throws IOException {
    return quickLocator(table).getRegionLocation(row);
  }

  @Override
  public void send(TableName table, Get probe) throws IOException {
    builder(quick, table, null).build().get(probe);
  }

  @Override
  public boolean isDisabled(TableName table) throws IOException {
    try (Admin admin = quick.getAdmin()) {
      return admin.isTableDisabled(table);
    }
  }

  /** Closes every stock connection, the user's too. */
  @Override
  @SuppressWarnings("try") // The resources are named only to have each closed.
  public synchronized void close() throws IOException {
    closed = true;
    try (Connection first = plain;
        Connection second = quick;
        Connection third = patient) {
      super.close();
    }
  }

  /** Follows the user's table, whose timeouts the deprecated setters can change at any time. */
  private final class SyncRoutes implements Routes {
    private final Table model;
    private final Backend plainBackend;
    private final @Nullable ExecutorService tablePool;
    private volatile @Nullable Copy quickCopy;
    private volatile @Nullable Copy patientCopy;

    SyncRoutes(Table model, @Nullable ExecutorService tablePool) {
      this.model = model;
      this.plainBackend = new SyncBackend(model);
      this.tablePool = tablePool;
    }

    @Override
    public Backend plain() {
      return plainBackend;
    }

    @Override
    public Backend quick() {
      Copy copy = quickCopy;
      if (copy == null || !copy.isCurrent()) {
        copy = new Copy(quick, model.getOperationTimeout(MILLISECONDS));
        quickCopy = copy;
      }
      return copy.backend;
    }

    @Override
    public Backend patient() throws IOException {
      Connection connection = patientConnection();
      if (connection == plain) {
        return plainBackend;
      }
      Copy copy = patientCopy;
      if (copy == null || !copy.isCurrent()) {
        copy =
            new Copy(connection, budget().patientTimeoutMs(model.getWriteRpcTimeout(MILLISECONDS)));
        patientCopy = copy;
      }
      return copy.backend;
    }

    @Override
    public ResultScanner scan(Scan scan) throws IOException {
      byte[] row = ScanProgress.firstRow(scan);
      ResultScanner scanner = patient().scan(scan);
      return row == null || budget().isSingleAttempt()
          ? scanner
          : new GatedScanner(SyncOutages.this, model.getName(), row, scanner, scanBudget);
    }

    @Override
    public Budget budget() {
      return SyncOutages.this.budget().withTimeoutMs(model.getOperationTimeout(MILLISECONDS));
    }

    @Override
    public boolean blocks() {
      return true;
    }

    /** The user's table on another stock connection. */
    private final class Copy {
      private final long readMs = model.getReadRpcTimeout(MILLISECONDS);
      private final long writeMs = model.getWriteRpcTimeout(MILLISECONDS);
      private final long operationMs = model.getOperationTimeout(MILLISECONDS);
      final Backend backend;

      Copy(Connection on, long timeoutMs) {
        TableBuilder builder =
            builder(on, model.getName(), tablePool)
                .setRpcTimeout((int) model.getRpcTimeout(MILLISECONDS))
                .setReadRpcTimeout((int) readMs)
                .setWriteRpcTimeout((int) writeMs)
                .setOperationTimeout((int) Math.min(timeoutMs, Integer.MAX_VALUE));
        if (Versions.HAS_REQUEST_ATTRIBUTES) {
          model.getRequestAttributes().forEach(builder::setRequestAttribute);
        }
        backend = new SyncBackend(builder.build(), on != quick || !hasQuickPath());
      }

      boolean isCurrent() {
        return readMs == model.getReadRpcTimeout(MILLISECONDS)
            && writeMs == model.getWriteRpcTimeout(MILLISECONDS)
            && operationMs == model.getOperationTimeout(MILLISECONDS);
      }
    }
  }
}
