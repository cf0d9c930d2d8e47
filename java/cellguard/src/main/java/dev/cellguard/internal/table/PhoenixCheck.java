package dev.cellguard.internal.table;

import dev.cellguard.internal.write.WriteEncoder;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a table is Phoenix's, for a user who may only write and while the master is
 * down. So it reads no schema. Every user may look for Phoenix's catalog in {@code hbase:meta}, and
 * only a cluster that has one is asked about the table's coprocessors.
 */
final class PhoenixCheck implements WriteEncoder.PhoenixLookup {
  private static final long REMEMBER_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** A write to a region that is there does not wait longer than this to renew an answer. */
  private static final long RENEWAL_WAIT_MS = 2_000;

  /** Its name without and with namespace mapping. */
  private static final String[] CATALOGS = {"SYSTEM.CATALOG", "SYSTEM:CATALOG"};

  /** Phoenix adds this endpoint to every table that it creates or maps. */
  private static final String ENDPOINT = "ServerCachingService";

  private final Guard guard;
  private final TableName table;
  private volatile @Nullable Boolean answer;
  private volatile long askedNanos;

  PhoenixCheck(Guard guard, TableName table) {
    this.guard = guard;
    this.table = table;
  }

  @Override
  public boolean ownsTableOf(byte[] row) throws IOException {
    if (answer == null) {
      askedNanos = System.nanoTime();
      answer = ask(row);
    } else if (System.nanoTime() - askedNanos > REMEMBER_NANOS) {
      askedNanos = System.nanoTime();
      guard.workers().attempt(() -> answer = ask(row), RENEWAL_WAIT_MS);
    }
    return Boolean.TRUE.equals(answer);
  }

  private boolean ask(byte[] row) throws IOException {
    for (String catalog : CATALOGS) {
      if (exists(catalog)) {
        return Endpoints.has(guard.side().table(table), row, ENDPOINT);
      }
    }
    return false;
  }

  /** A locator would wait for a catalog whose region is not open. */
  private boolean exists(String catalog) throws IOException {
    // A row's name starts with its table's and a comma, and a space sorts a table just after it.
    Scan regions =
        new Scan()
            .withStartRow(Bytes.toBytes(catalog + ",,"))
            .withStopRow(Bytes.toBytes(catalog + " ,,"))
            .addFamily(HConstants.CATALOG_FAMILY);
    return !guard.cluster().backend(TableName.META_TABLE_NAME).scanRow(regions).isEmpty();
  }
}
