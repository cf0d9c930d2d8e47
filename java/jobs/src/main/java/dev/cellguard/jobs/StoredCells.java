package dev.cellguard.jobs;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.StoredParts;
import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.mob.MobConstants;
import org.apache.hadoop.hbase.util.Bytes;

/** Finds the cells in a range that may be envelopes. Plain ones can come too. */
public final class StoredCells {
  private static final int MAX_ATTEMPTS = 10;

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
      context.scan(table, scan(rows, family, byValue), cells);
    }
  }

  /**
   * Every version with blocks outside its cell that HBase still keeps, some perhaps twice. That
   * includes deleted, expired and surplus ones, since a read of the past, a later delete or a
   * compaction can bring them back.
   */
  public void kept(Sink<Cell> cells) throws IOException {
    for (ColumnFamilyDescriptor family : families) {
      kept(rows, family, true, cells, 1);
      // From HBase 3.0.0 on, a raw scan shows a cell whose own TTL has ended in place of a live one
      // with the same timestamp.
      kept(rows, family, false, cells, 1);
    }
  }

  /** An Append moves an envelope to a new version, and a resumed scan may show neither. */
  private void kept(
      RowRange part, ColumnFamilyDescriptor family, boolean raw, Sink<Cell> cells, int attempt)
      throws IOException {
    Filter byValue = StoredParts.envelopesWithBlocksElsewhere();
    if (context.scan(
        table, raw ? rawScan(part, family, byValue) : scan(part, family, byValue), cells)) {
      return;
    }
    if (attempt == MAX_ATTEMPTS) {
      throw new RefusedException(
          "regions of " + table + " keep moving while they are scanned; try at a quieter time");
    }
    for (RowRange region : context.cut(part)) {
      kept(region, family, raw, cells, attempt + 1);
    }
  }

  /** Scans one family for dead versions too. */
  public static Scan rawScan(RowRange part, ColumnFamilyDescriptor family, Filter byValue) {
    Scan scan = scan(part, family, byValue).setRaw(true);
    // The master removes an expired MOB file, and leaves its references to the next compaction.
    return family.isMobEnabled() && family.getTimeToLive() != HConstants.FOREVER
        ? scan.setAttribute(MobConstants.EMPTY_VALUE_ON_MOBCELL_MISS, Bytes.toBytes(true))
        : scan;
  }

  /** Scans one family. A value filter would see a MOB family's references, and not its values. */
  private static Scan scan(RowRange part, ColumnFamilyDescriptor family, Filter byValue) {
    return part.scan()
        .addFamily(family.getName())
        .setFilter(family.isMobEnabled() ? StoredParts.userCells(null) : byValue);
  }
}
