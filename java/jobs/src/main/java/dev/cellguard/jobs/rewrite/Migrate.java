package dev.cellguard.jobs.rewrite;

import dev.cellguard.StoredForm;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.CellEditor;
import dev.cellguard.internal.maintenance.ClientSettings;
import dev.cellguard.internal.maintenance.PhoenixTables;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.ServerLimit;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.rewrite.RegionRewrites.Finding;
import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Joins hand-chunked rows, and gives envelopes to plain cells above the threshold. */
public final class Migrate {
  private Migrate() {}

  /**
   * What a run did, or would do.
   *
   * @param limitBytes the largest cell that stays plain
   */
  public record Outcome(Totals totals, long limitBytes) {}

  /**
   * Migrates a table.
   *
   * @param recipe null to leave hand-chunked rows as they are
   * @param leftAlone hears of each row or version that cannot be migrated safely
   */
  public static Outcome run(
      JobContext context,
      TaskRunner runner,
      TableName table,
      @Nullable Recipe recipe,
      boolean execute,
      Sink<CellProblem> leftAlone)
      throws IOException {
    context.requireEnabled(table);
    ClientSettings settings = context.maintenance().settings();
    if (!settings.mayWrite(table)) {
      throw new RefusedException("cellguard.write.tables leaves " + table + " out; add it");
    }
    TableDescriptor schema = context.admin().getDescriptor(table);
    if (PhoenixTables.includes(schema)) {
      throw new RefusedException(
          table + " is a Phoenix table, and Phoenix cannot read envelopes; leave its values plain");
    }
    if (recipe != null) {
      checkMove(family(schema, recipe.family), family(schema, recipe.toFamily));
    }
    long limitBytes =
        settings.largestPlainCellBytes(ServerLimit.of(context.stock().getConfiguration(), schema));
    Task task = new Task(recipe, limitBytes, execute);
    return new Outcome(
        RegionRewrites.run("migrate", context, runner, task, table, leftAlone), limitBytes);
  }

  static ColumnFamilyDescriptor family(TableDescriptor schema, byte[] name)
      throws NoSuchColumnFamilyException {
    ColumnFamilyDescriptor family = schema.getColumnFamily(name);
    if (family == null) {
      throw new NoSuchColumnFamilyException(
          "table " + schema.getTableName() + " has no family " + Bytes.toStringBinary(name));
    }
    return family;
  }

  private static void checkMove(ColumnFamilyDescriptor from, ColumnFamilyDescriptor to)
      throws RefusedException {
    if (to.getTimeToLive() < from.getTimeToLive()
        || to.getMinVersions() < from.getMinVersions()
        || to.getScope() != from.getScope()
        || (to.isNewVersionBehavior() && !from.isNewVersionBehavior())
        || (to.getEncryptionType() == null && from.getEncryptionType() != null)) {
      throw new RefusedException(
          ("family " + to.getNameAsString() + " would not keep values as " + from.getNameAsString())
              + " does; give it the same TTL, MIN_VERSIONS, REPLICATION_SCOPE, ENCRYPTION and"
              + " NEW_VERSION_BEHAVIOR");
    }
  }

  record Task(@Nullable Recipe recipe, long limitBytes, boolean execute)
      implements RegionTask<Finding> {
    @Override
    public void run(JobContext context, RowRange rows, Sink<Finding> findings) throws IOException {
      TableDescriptor schema = context.admin().getDescriptor(rows.tableName());
      CellEditor cells = context.maintenance().cells(rows.tableName());
      RegionRewrites rewrites = new RegionRewrites(rows, findings);
      RowJoiner joiner =
          recipe == null ? null : new RowJoiner(context, schema, recipe, this, rewrites);
      for (ColumnFamilyDescriptor family : schema.getColumnFamilies()) {
        // For a MOB family a filter would give the length of a reference, and not of its value.
        boolean lengthsOnly = !family.isMobEnabled();
        context.scan(
            rows.tableName(),
            rows.scan()
                .addFamily(family.getName())
                .setFilter(StoredParts.userCells(lengthsOnly ? new KeyOnlyFilter(true) : null)),
            cell -> {
              long valueBytes =
                  lengthsOnly
                      ? Bytes.toInt(cell.getValueArray(), cell.getValueOffset())
                      : cell.getValueLength();
              if (joiner != null && recipe != null && recipe.isSource(cell)) {
                joiner.see(cell, valueBytes);
              } else if (bytesWithoutValue(cell) + valueBytes > limitBytes) {
                rewrites.settle(family, cell, () -> wrap(cells, cell, rewrites));
              }
            });
      }
      if (joiner != null) {
        joiner.finish();
      }
      rewrites.finish();
    }

    private boolean wrap(CellEditor cells, Cell key, RegionRewrites rewrites) throws IOException {

      Cell stored = cells.readVersion(key);
      if (stored == null
          || bytesWithoutValue(stored) + stored.getValueLength() <= limitBytes
          || cells.inspect(stored).placement() != StoredForm.Placement.PLAIN) {
        return true;
      }
      // Refuses the same tags with and without execute.
      cells.putLike(stored);
      if (execute && !cells.wrap(stored, limitBytes)) {
        return false;
      }
      rewrites.wrote(stored.getValueLength());
      return true;
    }
  }

  /** Tags are left out, since a server adds them only after it has checked the size. */
  static long bytesWithoutValue(Cell cell) {
    return KeyValue.getKeyValueDataStructureSize(
        cell.getRowLength(), cell.getFamilyLength(), cell.getQualifierLength(), 0);
  }
}
