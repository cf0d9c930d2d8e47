package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.gc.ChunkCollector;
import dev.cellguard.jobs.purge.Purge;
import dev.cellguard.jobs.rewrite.Totals;
import dev.cellguard.jobs.rewrite.Totals.Count;
import dev.cellguard.jobs.rewrite.Unwrap;
import dev.cellguard.jobs.verify.Verify;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The jobs on a table that has the golden values of format 1 beside new ones, in the same rows. */
class MixedFormatsTest extends ExternalFixture {
  private static final Path VECTORS =
      Path.of(System.getProperty("cellguard.test.root"), "tests", "golden", "v1");
  private static final List<String> ROWS =
      List.of("chunks-mixed-tail", "chunks-raw", "external-mixed", "inline-zstd");
  private static final byte[] OLD = Bytes.toBytes("old");
  private static final byte[] CHUNKED = Bytes.toBytes("new-chunked");
  private static final byte[] EXTERNAL = Bytes.toBytes("new-external");

  private final byte[] chunked = SampleData.random(CHUNKED_BYTES, 1);
  private ScratchTable scratch;
  private TableName name;
  private Table raw;
  private JobContext context;
  private Path oldObject;

  @BeforeEach
  void fillTable() throws IOException {
    scratch = tableWith(family -> family);
    name = scratch.name();
    raw = stock.getTable(name);
    context = JobContext.open(configuration());
    // Closing ends the writer's own sweeps, which could otherwise take what a job is to find.
    try (Connection writer = connect()) {
      for (String row : ROWS) {
        storeGolden(row);
        write(
            writer,
            name,
            new Put(Bytes.toBytes(row))
                .addColumn(FAMILY, CHUNKED, chunked)
                .addColumn(FAMILY, EXTERNAL, external(1)));
      }
    }
  }

  @AfterEach
  void dropTable() throws IOException {
    context.close();
    raw.close();
    scratch.close();
  }

  @Test
  void verifyChecksBothAndFindsDamageInEither() throws IOException {
    List<CellProblem> problems = new ArrayList<>();
    assertThat(Verify.run(context, THREADS, name, problems::add).values()).isEqualTo(12);
    assertThat(problems).isEmpty();

    for (Path object : objects()) {
      flipByte(object, 10);
    }
    Verify.run(context, THREADS, name, problems::add);
    assertThat(problems)
        .extracting(CellProblem::column)
        .containsExactlyInAnyOrder(
            "f:old", "f:new-external", "f:new-external", "f:new-external", "f:new-external");
  }

  @Test
  void gcTakesTheDeadOfBothAndSparesTheLiving() throws IOException {
    assertThat(collectChunks()).isZero();
    assertThat(collect().due()).isZero();
    assertEverythingReads(guarded);

    raw.delete(new Delete(Bytes.toBytes("chunks-raw")).addColumns(FAMILY, OLD));
    raw.delete(
        new Delete(Bytes.toBytes("external-mixed"))
            .addColumns(FAMILY, OLD)
            .addColumns(FAMILY, EXTERNAL));
    housekeep(name, Chore.FLUSH, Chore.MAJOR_COMPACTION);
    assertThat(collectChunks()).isEqualTo(golden("chunks-raw", "blocks").length);
    assertThat(collect().due()).isEqualTo(2);
    assertThat(oldObject).doesNotExist();

    long newChunkBytes =
        Cellguard.inspect(stored("chunks-mixed-tail", CHUNKED)).storedBytes()
            - stored("chunks-mixed-tail", CHUNKED).getValueLength();
    raw.delete(new Delete(Bytes.toBytes("chunks-mixed-tail")).addColumns(FAMILY, CHUNKED));
    assertThat(collectChunks()).isEqualTo(newChunkBytes);
    assertThat(Verify.run(context, THREADS, name, bad -> assertThat(bad).isNull()).values())
        .isEqualTo(8);
  }

  @Test
  void purgeErasesBoth() throws IOException {
    for (String row : ROWS) {
      int oldChunks =
          row.startsWith("chunks") ? Cellguard.inspect(stored(row, OLD)).blockCount() : 0;
      Purge.Outcome outcome = Purge.run(context, THREADS, name, Bytes.toBytes(row), true);

      assertThat(outcome.cells()).isEqualTo(3);
      assertThat(outcome.chunks()).isEqualTo(oldChunks + CHUNKED_BYTES / BLOCK_BYTES + 1);
      assertThat(raw.get(new Get(Bytes.toBytes(row))).isEmpty()).isTrue();
    }
    assertThat(objects()).isEmpty();
  }

  @Test
  void unwrapLeavesAStockClientTheValuesOfBothAndNothingElse() throws IOException {
    Totals totals = Unwrap.run(context, THREADS, name, true, bad -> assertThat(bad).isNull());

    assertThat(totals.get(Count.VALUES)).isEqualTo(12);
    assertThat(totals.get(Count.ROWS_WITH_CHUNKS)).isZero();
    assertEverythingReads(stock);
    assertThat(collect().due()).isEqualTo(5);
  }

  private void assertEverythingReads(Connection connection) throws IOException {
    try (Table table = connection.getTable(name)) {
      for (String row : ROWS) {
        Result cells = table.get(new Get(Bytes.toBytes(row)));
        assertThat(cells.size()).isEqualTo(3);
        assertSame(cells.getValue(FAMILY, OLD), golden(row, "value"));
        assertSame(cells.getValue(FAMILY, CHUNKED), chunked);
        assertSame(cells.getValue(FAMILY, EXTERNAL), external(1));
      }
    }
  }

  /** Writes a vector with a stock client, as docs/format.md lays it out. */
  private void storeGolden(String vector) throws IOException {
    byte[] envelope = golden(vector, "cell");
    byte[] id = Arrays.copyOfRange(envelope, 90, 106);
    Put put = new Put(Bytes.toBytes(vector));
    if (vector.startsWith("external")) {
      // Only the cluster that wrote an object may remove it.
      String owner = context.maintenance().clusterId().toString().replace("-", "");
      envelope = forged(envelope, Bytes.fromHex(owner), id);
      oldObject = root.resolve(Path.of(owner, Bytes.toHex(id).substring(30), Bytes.toHex(id)));
      Files.createDirectories(oldObject.getParent());
      Files.write(oldObject, golden(vector, "blocks"));
    } else if (vector.startsWith("chunks")) {
      ByteBuffer blocks = ByteBuffer.wrap(golden(vector, "blocks"));
      byte[] reserved = Bytes.toBytesBinary("\\xFF".repeat(32));
      for (int index = 0; blocks.hasRemaining(); index++) {
        byte[] block = new byte[Bytes.toInt(envelope, 111 + 9 * index)];
        blocks.get(block);
        put.addColumn(FAMILY, Bytes.add(reserved, id, Bytes.toBytes(index)), block);
      }
    }
    raw.put(put.addColumn(FAMILY, OLD, envelope));
  }

  private long collectChunks() throws IOException {
    return ChunkCollector.run(
            context, THREADS, List.of(name), true, why -> assertThat(why).isNull())
        .deadChunkBytes();
  }

  private Cell stored(String row, byte[] column) throws IOException {
    return raw.get(new Get(Bytes.toBytes(row)).addColumn(FAMILY, column)).rawCells()[0];
  }

  private static byte[] golden(String vector, String part) throws IOException {
    return Files.readAllBytes(VECTORS.resolve(vector + "." + part));
  }
}
