package dev.cellguard.cli.doctor;

import static dev.cellguard.jobs.Units.bytes;
import static dev.cellguard.jobs.Units.count;

import dev.cellguard.internal.maintenance.ClientSettings;
import dev.cellguard.internal.maintenance.PhoenixTables;
import dev.cellguard.jobs.ServerLimit;
import java.io.IOException;
import java.util.Locale;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.ConnectionConfiguration;
import org.apache.hadoop.hbase.client.TableDescriptor;

/** Compares this client's settings with the servers', the tables' and HBase's defaults. */
final class SettingChecks {
  private static final String CLIENT = "this client";
  private static final String REQUEST_CAP_KEY = "hbase.ipc.max.request.size";
  private static final int DEFAULT_REQUEST_CAP_BYTES = 256 << 20;
  private static final long OUTAGE_MS = 20_000;

  /** Memstore and block cache take 80% of a server's heap, and requests must fit in the rest. */
  private static final double SPARE_HEAP = 0.2;

  private final Configuration conf;
  private final ClientSettings client;
  private final Diagnosis diagnosis;

  SettingChecks(Configuration conf, ClientSettings client, Diagnosis diagnosis) {
    this.conf = conf;
    this.client = client;
    this.diagnosis = diagnosis;
  }

  void client() {
    diagnosis.check(
        Check.LIMIT_RAISED,
        CLIENT,
        problems ->
            raised("hbase.client.keyvalue.maxsize", client.clientCellLimitBytes(), problems));
    diagnosis.check(Check.RETRY_BUDGET, CLIENT, this::retryBudget);
  }

  void server(Server server) {
    String name = server.name();
    diagnosis.check(
        Check.LIMIT_RAISED,
        name,
        problems -> raised(ServerLimit.KEY, ServerLimit.of(server.settings()), problems));
    diagnosis.check(Check.WRITE_BUFFER, name, problems -> writeBuffer(server, problems));
    diagnosis.check(Check.REQUEST_CAP, name, problems -> requestCap(server.settings(), problems));
    diagnosis.check(Check.HOOK_ON_SERVER, name, problems -> hooks(server.settings(), problems));
  }

  /** A server's limit binds only the tables that have none of their own. */
  void cellLimit(Server server) {
    diagnosis.check(
        Check.CELL_LIMITS,
        server.name(),
        problems -> differ("the server's", ServerLimit.of(server.settings()), problems));
  }

  static boolean hasOwnLimit(TableDescriptor table) {
    return table.getValue(ServerLimit.KEY) != null;
  }

  void table(TableDescriptor table) {
    if (!hasOwnLimit(table)) {
      return;
    }
    String name = "table " + table.getTableName();
    diagnosis.check(
        Check.CELL_LIMITS,
        name,
        problems -> differ("the table's", ServerLimit.of(conf, table), problems));
    if (PhoenixTables.includes(table)) {
      // A raised limit is the only way for it to hold large values.
      return;
    }
    diagnosis.check(
        Check.LIMIT_RAISED,
        name,
        problems ->
            raised("The table's " + ServerLimit.KEY, ServerLimit.of(conf, table), problems));
  }

  static void hooks(Configuration server, Consumer<String> problems) {
    for (String key : ClientSettings.HOOK_KEYS) {
      if (server.getTrimmed(key, "").startsWith("dev.cellguard.")) {
        problems.accept(
            key
                + " names Cellguard. Servers open connections too, for replication among other"
                + " things, and one without the jar cannot.");
      }
    }
  }

  private void differ(String whose, long serverBytes, Consumer<String> problems) {
    long clientBytes = client.clientCellLimitBytes();
    String facts = "This client's cell limit is " + limit(clientBytes) + " and " + whose + " is ";
    if (orEndless(clientBytes) > orEndless(serverBytes)) {
      problems.accept(
          (facts + limit(serverBytes))
              + ". A cell in between is sent and refused, and fails its neighbours in a batch.");
    } else if (orEndless(clientBytes) < orEndless(serverBytes)) {
      problems.accept(
          (facts + limit(serverBytes))
              + ". A cell in between fails in put, yet passes in batch, which skips the check.");
    }
  }

  private static void raised(String what, long limitBytes, Consumer<String> problems) {
    if (orEndless(limitBytes) > ClientSettings.DEFAULT_CELL_LIMIT_BYTES) {
      problems.accept(
          (what + " is " + limit(limitBytes) + ", and the default is 10 MiB.")
              + " Servers hold a cell whole in every read, flush and compaction.");
    }
  }

  private void writeBuffer(Server server, Consumer<String> problems) throws IOException {
    long buffer =
        conf.getLong(
            ConnectionConfiguration.WRITE_BUFFER_SIZE_KEY,
            ConnectionConfiguration.WRITE_BUFFER_SIZE_DEFAULT);
    long cap = requestCapBytes(server.settings());
    int handlers =
        server
            .settings()
            .getInt(
                HConstants.REGION_SERVER_HANDLER_COUNT,
                HConstants.DEFAULT_REGION_SERVER_HANDLER_COUNT);
    long heap = server.heapBytes();
    String facts = "This client's write buffer is " + bytes(buffer);
    if (buffer >= cap) {
      problems.accept(
          facts
              + ", so a full one does not fit in the server's request cap of "
              + bytes(cap)
              + ".");
    } else if ((double) buffer * handlers > SPARE_HEAP * heap) {
      problems.accept(
          (facts + ". One in each of the server's " + count(handlers, "handler") + " takes ")
              + (bytes(buffer * handlers) + ", over a fifth of its heap of " + bytes(heap) + "."));
    }
  }

  private void requestCap(Configuration server, Consumer<String> problems) {
    long cap = requestCapBytes(server);
    long cellLimit = ServerLimit.of(server);
    String facts = "The server drops the connection for a request above " + bytes(cap);
    if (cap <= cellLimit) {
      problems.accept(
          facts + ", so a cell at its limit of " + limit(cellLimit) + " can never arrive.");
    } else if (cap < client.requestMaxBytes()) {
      problems.accept(
          (facts + ", but this client's settings say " + bytes(client.requestMaxBytes()))
              + ", and Cellguard sizes its requests by those.");
    }
  }

  private void retryBudget(Consumer<String> problems) throws IOException {

    if (client.outageWaitMs() < OUTAGE_MS) {
      String keys =
          client.statesOutageWait()
              ? "cellguard.outage.wait"
              : "hbase.client.retries.number and hbase.client.pause";
      problems.accept(givesUp(client.outageWaitMs(), keys));
    }
    if (client.operationTimeoutMs() < OUTAGE_MS) {
      problems.accept(
          givesUp(client.operationTimeoutMs(), HConstants.HBASE_CLIENT_OPERATION_TIMEOUT));
    }
  }

  private static String givesUp(long afterMs, String keys) {
    return String.format(
        Locale.ROOT,
        "A call gives up after %.1f s, by %s, so it fails if its region is away for 20 s.",
        afterMs / 1000.0,
        keys);
  }

  private static long requestCapBytes(Configuration server) {
    return server.getInt(REQUEST_CAP_KEY, DEFAULT_REQUEST_CAP_BYTES);
  }

  private static long orEndless(long limitBytes) {
    return limitBytes > 0 ? limitBytes : Long.MAX_VALUE;
  }

  /** Never rounded, or two limits that differ could read the same. */
  private static String limit(long limitBytes) {
    if (limitBytes <= 0) {
      return "off";
    }
    return bytes(limitBytes).contains(".") ? count(limitBytes, "byte") : bytes(limitBytes);
  }
}
