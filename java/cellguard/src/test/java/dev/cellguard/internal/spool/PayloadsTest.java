package dev.cellguard.internal.spool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.codec.Native;
import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.codec.SpoolRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a mutation keeps on its way through the spool. */
class PayloadsTest {
  private static final TableName TABLE = TableName.valueOf("space:table");
  private static final byte[] A = Bytes.toBytes("a");
  private static final byte[] B = Bytes.toBytes("b");
  private static final long NOW_MS = 1_000_000;

  @Test
  void aPutKeepsItsOptionsAndOnlyOpenTimestampsAreStamped(@TempDir Path spool) throws IOException {
    Put put = new Put(A).addColumn(A, A, 7, B).addColumn(B, new byte[0], new byte[0]);
    put.setDurability(Durability.FSYNC_WAL).setTTL(9).setPriority(5).setAttribute("é", B);
    Mutation read = throughSpool(put, spool);
    assertThat(read).isInstanceOf(Put.class);
    assertThat(read.getDurability()).isEqualTo(Durability.FSYNC_WAL);
    assertThat(read.getTTL()).isEqualTo(9);
    assertThat(read.getPriority()).isEqualTo(5);
    assertThat(read.getAttribute("é")).isEqualTo(B);
    assertThat(Payloads.cellsOf(read)).extracting(Cell::getTimestamp).containsExactly(7L, NOW_MS);
    assertThat(Payloads.cellsOf(read)).map(CellUtil::cloneValue).containsExactly(B, new byte[0]);
  }

  @Test
  void aDeleteKeepsEachKindOfMarker(@TempDir Path spool) throws IOException {
    Delete delete =
        new Delete(A).addColumn(A, A, 7).addColumns(A, B).addFamily(B).addFamilyVersion(B, 8);
    assertThat(Payloads.cellsOf(throughSpool(delete, spool)))
        .extracting(Cell::getType)
        .containsExactly(
            Cell.Type.Delete,
            Cell.Type.DeleteColumn,
            Cell.Type.DeleteFamily,
            Cell.Type.DeleteFamilyVersion);
  }

  @Test
  void aRowsDeleteCannotReachLaterWrites(@TempDir Path spool) throws IOException {
    Mutation read = throughSpool(new Delete(A), spool);
    assertThat(read).isInstanceOf(Delete.class);
    assertThat(read.getTimestamp()).isEqualTo(NOW_MS);
  }

  private static Mutation throughSpool(Mutation mutation, Path directory) throws IOException {
    NativeLibrary.load();
    long handle =
        Objects.requireNonNull(Native.openSpool(directory.toString(), "cluster", 0, 0, false))
            .handle;
    try {
      byte[] payload = Payloads.encode(TABLE, mutation);
      SpoolRecord record =
          Native.appendToSpool(handle, 0, mutation instanceof Delete, payload, NOW_MS);
      Spool.Entry entry = Payloads.decode(record);
      assertThat(entry.table).isEqualTo(TABLE);
      assertThat(entry.mutation.getRow()).isEqualTo(mutation.getRow());
      return entry.mutation;
    } finally {
      Native.closeSpool(handle);
    }
  }
}
