package dev.cellguard.cli.doctor;

import dev.cellguard.internal.maintenance.PhoenixTables;
import dev.cellguard.internal.maintenance.StoredParts;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;

/** Finds Phoenix tables that hold an envelope. Only a scan can tell, so its time is limited. */
final class PhoenixCheck {
  /** For all tables together. A table that starts after it still gets one call to a server. */
  private static final Duration BUDGET = Duration.ofMinutes(1);

  private PhoenixCheck() {}

  static void run(Connection stock, List<TableDescriptor> tables, Diagnosis diagnosis) {
    Instant deadline = Instant.now().plus(BUDGET);
    for (TableDescriptor table : tables) {
      TableName name = table.getTableName();
      if (PhoenixTables.includes(table)) {
        diagnosis.check(
            Check.PHOENIX_ENVELOPES,
            "table " + name,
            problems -> {
              if (hasEnvelope(stock, name, deadline)) {
                problems.accept(
                    "This Phoenix table holds envelopes, and Phoenix returns their bytes in place"
                        + " of the values. It needs cellguard unwrap "
                        + name
                        + ".");
              }
            });
      }
    }
  }

  private static boolean hasEnvelope(Connection stock, TableName name, Instant deadline)
      throws IOException {
    Scan scan =
        new Scan()
            .readAllVersions()
            .setCacheBlocks(false)
            .setCaching(1)
            .setNeedCursorResult(true)
            .setFilter(new FilterList(StoredParts.envelopes(), new KeyOnlyFilter()));
    try (Table table = stock.getTable(name);
        ResultScanner scanner = table.getScanner(scan)) {
      for (Result row = scanner.next(); row != null; row = scanner.next()) {
        if (!row.isCursor()) {
          return true;
        } else if (Instant.now().isAfter(deadline)) {
          throw new IOException("it is too large to scan here; cellguard audit reads all of it");
        }
      }
    }
    return false;
  }
}
