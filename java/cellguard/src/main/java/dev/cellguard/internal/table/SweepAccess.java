package dev.cellguard.internal.table;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.read.MissingBlocks;
import dev.cellguard.internal.reclaim.SweptTable;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Get;

/** Lends a sweep the table's reader and its second client. */
public final class SweepAccess implements SweptTable {
  private final TableOperations table;
  private final StoredTable cells;

  /** Creates a view that lasts as long as the connection. */
  public SweepAccess(TableOperations table) {
    this.table = table;
    this.cells = new StoredTable(table);
  }

  @Override
  public Backend backend() {
    return table.backend();
  }

  @Override
  public List<Cell> readWithTags(Get get) throws IOException {
    return cells.read(get);
  }

  @Override
  public boolean isGone(Cell stored) throws IOException {
    return cells.isGone(stored);
  }

  @Override
  public void readPast(Cell gone) throws IOException {
    Get get =
        new Get(CellUtil.cloneRow(gone))
            .addColumn(CellUtil.cloneFamily(gone), CellUtil.cloneQualifier(gone));
    new MissingBlocks(table.reader(), table.backend(), get).readCarefully(get);
  }
}
