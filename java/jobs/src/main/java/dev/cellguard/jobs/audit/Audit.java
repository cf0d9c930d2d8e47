package dev.cellguard.jobs.audit;

import dev.cellguard.internal.maintenance.ClientSettings;
import dev.cellguard.internal.maintenance.PhoenixTables;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.ServerLimit;
import dev.cellguard.jobs.TaskRunner;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.util.Bytes;

/** Measures every readable version of every cell of some tables. */
public final class Audit {
  private static final String CLIENT_LIMIT_KEY = "hbase.client.keyvalue.maxsize";

  private Audit() {}

  /** How applications mostly read a table, which no scan can tell. */
  public enum Reads {
    UNKNOWN,
    POINT,
    SCAN
  }

  /**
   * What to measure, and how hard to try.
   *
   * @param sample the chance that a row is measured
   * @param bytesPerSecond how fast the tasks in one JVM may have the servers read, or infinity
   * @param columns how many columns of a family get figures of their own
   * @param largest how many of the largest cells are named
   */
  public record Options(double sample, double bytesPerSecond, int columns, int largest, Reads reads)
      implements Serializable {
    /** Every row, at full speed. */
    public static final Options DEFAULTS =
        new Options(1, Double.POSITIVE_INFINITY, 100, 10, Reads.UNKNOWN);
  }

  /** Returns a result for each table, in order. Every name is checked before any table is read. */
  public static List<TableAudit> run(
      JobContext context, TaskRunner runner, Collection<TableName> tables, Options options)
      throws IOException {
    List<RowRange> ranges = context.ranges(tables);
    Map<String, Plan> plans = new HashMap<>();
    List<TableTally> totals = new ArrayList<>();
    Map<String, TableTally> byName = new HashMap<>();
    for (TableName table : tables) {
      Plan plan = plan(context.admin().getDescriptor(table), context.stock().getConfiguration());
      TableTally total = new TableTally(plan, options);
      plans.put(plan.table(), plan);
      byName.put(plan.table(), total);
      totals.add(total);
    }
    runner.run(
        "audit",
        context,
        new AuditTask(plans, options),
        ranges,
        region -> Objects.requireNonNull(byName.get(region.table())).add(region));
    return totals.stream().map(TableTally::result).toList();
  }

  private static Plan plan(TableDescriptor table, Configuration conf) throws IOException {
    List<Plan.Family> families = new ArrayList<>();
    for (ColumnFamilyDescriptor family : table.getColumnFamilies()) {
      families.add(new Plan.Family(Bytes.toStringBinary(family.getName()), family.isMobEnabled()));
    }
    return new Plan(
        table.getTableName().getNameAsString(),
        families,
        limit(table, conf),
        PhoenixTables.includes(table));
  }

  /** The limit that a write meets first. With both off, the default is still the yardstick. */
  private static TableAudit.Limit limit(TableDescriptor table, Configuration conf)
      throws IOException {
    ClientSettings settings = ClientSettings.of(conf);
    long client = settings.clientCellLimitBytes();
    long server = ServerLimit.of(conf, table);
    if (server > 0 && (client <= 0 || server <= client)) {
      String owner = table.getValue(ServerLimit.KEY) == null ? "" : "the table's ";
      return new TableAudit.Limit(server, owner + ServerLimit.KEY, settings.warnRatio());
    } else if (client > 0) {
      return new TableAudit.Limit(client, CLIENT_LIMIT_KEY, settings.warnRatio());
    }
    return new TableAudit.Limit(
        ClientSettings.DEFAULT_CELL_LIMIT_BYTES,
        "HBase's default, since both limits are off",
        settings.warnRatio());
  }
}
