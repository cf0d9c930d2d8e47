package dev.cellguard.jobs;

import dev.cellguard.internal.filter.StoredFilters;
import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.jspecify.annotations.Nullable;

/** Finds the cells in a range that may be envelopes. Plain ones can come too. */
public final class StoredCells {
  private final JobContext context;
  private final RowRange rows;
  private final TableName table;
  private final ColumnFamilyDescriptor[] families;

  /** Reads the table's schema. */
  public StoredCells(JobContext context, RowRange rows) throws IOException {
    this.context = context;
    this.rows = rows;
    this.table = rows.tableName();
    this.families = context.admin().getDescriptor(table).getColumnFamilies();
  }

  /** Every version that a read shows now, of the kinds that {@code byValue} passes. */
  public void visible(Filter byValue, Sink<Cell> cells) throws IOException {
    for (ColumnFamilyDescriptor family : families) {
      context.scan(table, scan(family, byValue), cells);
    }
  }

  /**
   * Every version with blocks outside its cell that HBase still keeps. That includes deleted and
   * surplus ones, since a read of the past, a later delete or a compaction can bring them back.
   */
  public void kept(Sink<Cell> cells) throws IOException {
    for (ColumnFamilyDescriptor family : families) {
      context.scan(table, scan(family, StoredFilters.outOfLine()).setRaw(true), cells);
      if (family.getMinVersions() > 0 && family.getTimeToLive() != HConstants.FOREVER) {
        keptPastExpiry(family, cells);
      }
    }
  }

  /** A value filter would see a MOB family's references, and not its values. */
  private Scan scan(ColumnFamilyDescriptor family, Filter byValue) {
    return rows.scan()
        .addFamily(family.getName())
        .setFilter(family.isMobEnabled() ? StoredFilters.hidingChunks(null) : byValue);
  }

  /**
   * A read shows only the first MIN_VERSIONS expired versions in its time range, even a raw one. So
   * the rest of each column takes further reads, whose ranges end ever earlier.
   */
  private void keptPastExpiry(ColumnFamilyDescriptor family, Sink<Cell> cells) throws IOException {
    Scan keys =
        rows.scan()
            .addFamily(family.getName())
            .setRaw(true)
            .setFilter(StoredFilters.hidingChunks(new KeyOnlyFilter()));
    Oldest oldest = new Oldest();
    context.scan(
        table,
        keys,
        key -> {
          Cell last = oldest.put;
          if (last != null && !CellUtil.matchingRowColumn(last, key)) {
            olderThan(last, cells);
            oldest.put = null;
          }
          oldest.see(key);
        });
    olderThan(oldest.put, cells);
  }

  private void olderThan(@Nullable Cell listed, Sink<Cell> cells) throws IOException {
    for (Cell last = listed; last != null && last.getTimestamp() > 0; ) {
      byte[] qualifier = CellUtil.cloneQualifier(last);
      Scan older =
          RowRange.ofRow(table, CellUtil.cloneRow(last))
              .scan()
              .addFamily(CellUtil.cloneFamily(last))
              .setRaw(true)
              .setTimeRange(0, last.getTimestamp())
              .setFilter(new ColumnRangeFilter(qualifier, true, qualifier, true));
      Oldest oldest = new Oldest();
      context.scan(
          table,
          older,
          cell -> {
            oldest.see(cell);
            cells.accept(cell);
          });
      last = oldest.put;
    }
  }

  private static final class Oldest {
    @Nullable Cell put;

    void see(Cell cell) {
      put = cell.getType() == Cell.Type.Put ? cell : put;
    }
  }
}
