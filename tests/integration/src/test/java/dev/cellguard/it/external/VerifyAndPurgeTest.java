package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.purge.Purge;
import dev.cellguard.jobs.verify.Inspect;
import dev.cellguard.jobs.verify.Verify;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Finding bad values, and erasing rows. */
class VerifyAndPurgeTest extends ExternalFixture {
  private static final byte[] ROW = Bytes.toBytes("r");

  private final byte[] value = external(1);
  private final byte[] chunked = SampleData.random(CHUNKED_BYTES, 1);
  private JobContext context;

  @BeforeEach
  void openContext() throws IOException {
    context = JobContext.open(configuration());
  }

  @AfterEach
  void closeContext() throws IOException {
    context.close();
  }

  @Test
  void verifyNamesEachBadVersionOfEveryPlacement() throws IOException {
    byte[] logs = SampleData.logs(CHUNKED_BYTES, 1);
    try (ScratchTable scratch = tableWith(family -> family.setMaxVersions(2));
        Table raw = stock.getTable(scratch.name())) {
      TableName name = scratch.name();
      write(guarded, name, put("plain", COLUMN));
      write(guarded, name, put("inline", 1, logs));
      write(guarded, name, put("header", 1, logs));
      write(guarded, name, put("chunks", 1, chunked));
      write(guarded, name, put("object", 1, value));
      Path older = objectOf(name, "object");
      write(guarded, name, put("object", 2, value));
      List<CellProblem> problems = new ArrayList<>();
      assertThat(Verify.run(context, THREADS, name, problems::add))
          .isEqualTo(new Verify.Totals(5, 3L * CHUNKED_BYTES + 2L * EXTERNAL_BYTES, 0));

      flipByte(older, EXTERNAL_BYTES - 1);
      for (String row : List.of("inline", "header")) {
        byte[] envelope = CellUtil.cloneValue(storedCell(name, row));
        envelope[row.equals("header") ? 70 : envelope.length - 1] ^= 1;
        raw.put(put(row, 1, envelope));
      }
      Cell chunk = raw.get(new Get(Bytes.toBytes("chunks"))).rawCells()[3];
      raw.delete(
          new Delete(Bytes.toBytes("chunks")).addColumns(FAMILY, CellUtil.cloneQualifier(chunk)));

      assertThat(Verify.run(context, THREADS, name, problems::add))
          .isEqualTo(new Verify.Totals(5, EXTERNAL_BYTES, 4));
      assertThat(problems)
          .allSatisfy(bad -> assertThat(bad.problem()).contains("row " + bad.row(), "f:doc"))
          .extracting(CellProblem::row, CellProblem::timestamp)
          .containsExactly(
              tuple("chunks", 1L), tuple("header", 1L), tuple("inline", 1L), tuple("object", 1L));
    }
  }

  @Test
  void inspectCountsTheChunksOfAMobFamilyAndNotTheirReferences() throws IOException {
    try (ScratchTable plain = tableWith(family -> family);
        ScratchTable mob = tableWith(family -> family.setMobEnabled(true).setMobThreshold(1000))) {
      for (ScratchTable scratch : List.of(plain, mob)) {
        write(guarded, scratch.name(), put("r", 1, chunked));
        housekeep(scratch.name(), Chore.FLUSH);
      }

      assertThat(new Inspect(context, mob.name(), false).row(ROW, 1L).hiddenBytes())
          .isGreaterThan(CHUNKED_BYTES)
          .isEqualTo(new Inspect(context, plain.name(), false).row(ROW, null).hiddenBytes());
    }
  }

  @Test
  void purgeErasesEveryVersionOfOneRowEvenFromReadsOfThePast() throws IOException {
    for (KeepDeletedCells keep : List.of(KeepDeletedCells.FALSE, KeepDeletedCells.TRUE)) {
      try (ScratchTable scratch = tableWith(it -> it.setMaxVersions(9).setKeepDeletedCells(keep));
          Table raw = stock.getTable(scratch.name())) {
        TableName name = scratch.name();
        write(guarded, name, put("r", 1, value));
        write(guarded, name, put("r", 2, chunked));
        write(guarded, name, put("r", Long.MAX_VALUE / 2, value));
        write(guarded, name, put("r\0", value));
        raw.delete(new Delete(ROW).addColumn(FAMILY, COLUMN, 1));
        List<Path> before = objects();

        Purge.Outcome planned = Purge.run(context, THREADS, name, ROW, false);
        assertThat(planned.cells()).isEqualTo(3);
        assertThat(planned.chunks()).isPositive();
        assertThat(planned.objects()).hasSize(2);
        assertThat(objects()).isEqualTo(before);
        assertSame(read(guarded, name, get("r")), value);

        assertThat(Purge.run(context, THREADS, name, ROW, true)).isEqualTo(planned);
        assertThat(objects()).hasSize(before.size() - 2);
        assertThat(raw.get(new Get(ROW)).isEmpty()).isTrue();
        Result past = raw.get(new Get(ROW).readAllVersions().setTimeRange(0, 3));
        assertThat(past.rawCells()).allMatch(cell -> cell.getValueLength() == 0);
        assertSame(read(guarded, name, get("r\0")), value);
      }
    }
  }

  @Test
  void purgeSparesAClonesObjectAndSaysWhatRemains() throws IOException {
    TableName clone = TableName.valueOf("clone");
    try (ScratchTable scratch = ScratchTable.create(stock)) {
      write(guarded, scratch.name(), put("r", value));
      context.admin().snapshot("nightly", scratch.name());
      context.admin().cloneSnapshot("nightly", clone);

      Purge.Outcome first = Purge.run(context, THREADS, scratch.name(), ROW, true);
      assertThat(first.objects()).isEmpty();
      assertThat(String.join("\n", first.remains()))
          .contains("table clone, row r, which shares", "Snapshot nightly", "major-compacted");
      assertSame(read(guarded, clone, get("r")), value);

      assertThat(Purge.run(context, THREADS, clone, ROW, true).objects()).hasSize(1);
      assertThat(objects()).isEmpty();
    } finally {
      context.admin().deleteSnapshot("nightly");
      context.admin().disableTable(clone);
      context.admin().deleteTable(clone);
    }
  }

  @Test
  void purgeSparesAnObjectThatWasCopiedUnderAnotherKey() throws IOException {
    try (ScratchTable scratch = ScratchTable.create(stock);
        ScratchTable other = ScratchTable.create(stock)) {
      TableName name = scratch.name();
      write(guarded, name, put("r", value));
      byte[] envelope = CellUtil.cloneValue(storedCell(name, "r"));
      write(stock, name, put("copy", envelope));
      write(stock, other.name(), put("backup", envelope));

      context.admin().disableTable(other.name());
      assertThatThrownBy(() -> Purge.run(context, THREADS, name, ROW, true))
          .hasMessageContaining(other.name() + " is not enabled");
      assertSame(read(guarded, name, get("r")), value);
      context.admin().enableTable(other.name());

      Purge.Outcome planned = Purge.run(context, THREADS, name, ROW, false);
      assertThat(planned.objects()).isEmpty();
      assertThat(Purge.run(context, THREADS, name, ROW, true).remains())
          .anyMatch(line -> line.contains("row copy,"))
          .anyMatch(line -> line.contains("row backup,"));
      assertSame(read(guarded, name, get("copy")), value);
      assertThat(Purge.run(context, THREADS, name, Bytes.toBytes("copy"), true).objects())
          .isEmpty();
      assertSame(read(guarded, other.name(), get("backup")), value);
      assertThat(Purge.run(context, THREADS, other.name(), Bytes.toBytes("backup"), true).objects())
          .hasSize(1);
    }
  }

  @Test
  void purgeDoesNotPassOverAWrongRootOrRow() throws IOException {
    try (ScratchTable scratch = ScratchTable.create(stock);
        JobContext rootless = JobContext.open(configuration("cellguard.external.root="));
        JobContext misled =
            JobContext.open(configuration("cellguard.external.root=file:" + temp + "/other"))) {
      TableName name = scratch.name();
      write(guarded, name, put("r", value));
      assertThatThrownBy(() -> Purge.run(rootless, THREADS, name, ROW, true))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("cellguard.external.root");
      assertSame(read(guarded, name, get("r")), value);
      assertThat(Purge.run(context, THREADS, name, COLUMN, true).remains().get(0))
          .contains("has no cell");

      assertThat(Purge.run(misled, THREADS, name, ROW, true).remains().get(0))
          .contains("is not there");
      assertThat(Purge.run(context, THREADS, name, ROW, true).objects()).hasSize(1);
      assertThat(objects()).isEmpty();
    }
  }
}
