package dev.cellguard.it.differential;

import dev.cellguard.Cellguard;
import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.internal.client.Guards;
import dev.cellguard.internal.reclaim.RowSweeper;
import dev.cellguard.internal.requests.Copies;
import dev.cellguard.internal.table.SweepAccess;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.it.dropin.Hooks;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** A guarded table with a small limit and a plain one with none, alike in all else. */
final class Tables implements AutoCloseable {
  private static final byte[] FIRST_SPLIT = Schema.ROWS.get(8);

  private final Configuration conf;
  private final Connection stock;
  private final List<FamilyKind> kinds;
  private final TableName guardedName;
  private final Side plain;
  private final Deque<byte[]> splitsLeft =
      new ArrayDeque<>(List.of(Schema.ROWS.get(3), Schema.ROWS.get(13)));
  private final Timeline timeline = new Timeline();
  private Side guarded;

  Tables(Configuration serverAddress, String name, List<FamilyKind> kinds) throws IOException {
    this.kinds = kinds;
    conf = new Configuration(serverAddress);
    conf.setInt(HConstants.HBASE_CLIENT_PAUSE, 5);
    conf.set("cellguard.outage.wait", "10s");
    conf.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 3);
    Configuration patient = new Configuration(conf);
    patient.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 30);
    stock = ConnectionFactory.createConnection(patient);
    TableName plainName = create(name + "_plain", 0);
    guardedName = create(name + "_guarded", Schema.LIMIT_BYTES);
    AsyncConnection async = ConnectionFactory.createAsyncConnection(conf).join();
    plain = side(plainName, ConnectionFactory.createConnection(conf), async, false);
    guarded = connect(true);
    anchor();
  }

  Timeline timeline() {
    return timeline;
  }

  Side plain() {
    return plain;
  }

  Side guarded() {
    return guarded;
  }

  boolean isMob(byte[] family) {
    return kindOf(family) == FamilyKind.MOB;
  }

  /** Replaces the guarded clients with ones that do not know the limit. Closing them sweeps. */
  void reconnect(boolean throughHook) throws IOException {
    disconnect(guarded);
    guarded = connect(throughHook);
  }

  void perform(Chore chore, byte[] row) throws IOException {
    plain.stock().get(chore.forRegionOf(row));
    guarded.stock().get(chore.forRegionOf(row));
  }

  /** Does at once what gc would do to a row of the guarded table. */
  void collect(byte[] row) throws IOException {
    SweepAccess table = new SweepAccess(Guards.operations(guarded.connection(), guardedName));
    for (byte[] family : Schema.FAMILIES) {
      new RowSweeper(table, row, family).sweepAll(kindOf(family).describe(family), 0, true);
    }
  }

  /**
   * An Append that becomes a Put may stamp its other columns later, as docs/compatibility.md says.
   * A plain table cannot be given the same gap, so if the last step did that, both drop its cells.
   */
  boolean undoIfStampedApart(Append append) throws IOException {
    if (append.size() < 2
        || justAppended(guarded, append).stream().map(Cell::getTimestamp).distinct().count() < 2) {
      return false;
    }
    for (Side side : List.of(plain, guarded)) {
      side.stock().get(Housekeeper.droppingOnly(append.getRow(), justAppended(side, append)));
    }
    return true;
  }

  private List<Cell> justAppended(Side side, Append append) throws IOException {
    String step = timeline.name(System.currentTimeMillis());
    Result row = side.stock().get(RawGet.of(new Get(append.getRow())));
    return Copies.cellsOf(append).stream()
        .flatMap(
            it ->
                row.getColumnCells(CellUtil.cloneFamily(it), CellUtil.cloneQualifier(it)).stream())
        .filter(cell -> timeline.name(cell.getTimestamp()).equals(step))
        .toList();
  }

  int maxVersions(byte[] family) {
    return kindOf(family).describe(family).getMaxVersions();
  }

  /** Splits one of the two first regions. */
  void split() throws IOException, InterruptedException, ExecutionException {
    byte[] point = splitsLeft.remove();
    perform(Chore.FLUSH, point);
    for (TableName name : List.of(plain.name(), guardedName)) {
      try (Admin admin = stock.getAdmin();
          RegionLocator locator = stock.getRegionLocator(name)) {
        byte[] region = locator.getRegionLocation(point).getRegion().getRegionName();
        admin.splitRegionAsync(region, point).get();
      }
    }
    // A reversed scan can crash on a daughter's empty half of a file, until that is compacted.
    perform(Chore.MAJOR_COMPACTION, point);
    perform(Chore.MAJOR_COMPACTION, Schema.ROWS.get(Schema.ROWS.indexOf(point) - 1));
  }

  void drop() throws IOException {
    try (Admin admin = stock.getAdmin()) {
      for (TableName name : List.of(plain.name(), guardedName)) {
        admin.disableTable(name);
        admin.deleteTable(name);
      }
    }
  }

  @Override
  public void close() throws IOException {
    disconnect(guarded);
    disconnect(plain);
    stock.close();
  }

  private TableName create(String name, int limitBytes) throws IOException {
    TableDescriptorBuilder table =
        TableDescriptorBuilder.newBuilder(TableName.valueOf(name))
            .setValue("hbase.server.keyvalue.maxsize", Integer.toString(limitBytes))
            .setValue("hbase.hstore.blockingStoreFiles", "1000")
            .setCompactionEnabled(false)
            .setCoprocessor(Housekeeper.class.getName());
    for (int i = 0; i < kinds.size(); i++) {
      table.setColumnFamily(kinds.get(i).describe(Schema.FAMILIES.get(i)));
    }
    try (Admin admin = stock.getAdmin()) {
      admin.createTable(table.build(), new byte[][] {FIRST_SPLIT});
    }
    return TableName.valueOf(name);
  }

  /**
   * Under KEEP_DELETED_CELLS a compaction drops the delete markers that are older than every cell
   * of the region, and dead chunks count as cells. One that is older than all takes that out of
   * play.
   */
  private void anchor() throws IOException {
    for (byte[] family : Schema.FAMILIES) {
      if (kindOf(family).describe(family).getKeepDeletedCells() != KeepDeletedCells.FALSE) {
        for (String row : List.of("r0-", "r1-", "r2~", "r3~")) {
          Put put = new Put(Bytes.toBytes(row)).addColumn(family, Bytes.toBytes("z"), 0, family);
          plain.stock().put(put);
          guarded.stock().put(put);
        }
      }
    }
  }

  private FamilyKind kindOf(byte[] family) {
    return kinds.get(Bytes.equals(family, Schema.FAMILIES.get(0)) ? 0 : 1);
  }

  private Side connect(boolean throughHook) throws IOException {
    if (!throughHook) {
      AsyncConnection async = Cellguard.wrap(ConnectionFactory.createAsyncConnection(conf).join());
      return side(
          guardedName, Cellguard.wrap(ConnectionFactory.createConnection(conf)), async, true);
    }
    Configuration hooked = Hooks.inXml(conf);
    AsyncConnection async = ConnectionFactory.createAsyncConnection(hooked).join();
    return side(guardedName, ConnectionFactory.createConnection(hooked), async, true);
  }

  private Side side(TableName name, Connection sync, AsyncConnection async, boolean isGuarded)
      throws IOException {
    return new Side(sync, async, sync.getTable(name), stock.getTable(name), isGuarded);
  }

  private static void disconnect(Side side) throws IOException {
    side.table().close();
    side.stock().close();
    side.asyncConnection().close();
    side.connection().close();
  }
}
