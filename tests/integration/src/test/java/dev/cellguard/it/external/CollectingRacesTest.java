package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.ValueStreams;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.it.external.Writer.Step;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.PartTask;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.gc.ChunkCollector;
import dev.cellguard.jobs.gc.ObjectCollector;
import dev.cellguard.jobs.gc.ObjectCollector.Options;
import dev.cellguard.jobs.gc.ObjectCollector.Peers;
import dev.cellguard.jobs.gc.ObjectCollector.Totals;
import dev.cellguard.jobs.verify.Verify;
import dev.cellguard.testing.PatternStream;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.SequenceInputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** gc with no grace, beside writers that work or die and a cluster that changes. */
@ReadsServerFiles
class CollectingRacesTest extends ExternalFixture {
  private static final int ROWS = 8;
  private static final int VERSIONS = 2;

  private final byte[] value = external(1);
  private ScratchTable scratch;
  private TableName name;

  private interface Event {
    void happen() throws IOException;
  }

  @BeforeEach
  void createTable() throws IOException {
    scratch = tableWith(family -> family);
    name = scratch.name();
  }

  @AfterEach
  void dropTable() throws IOException {
    scratch.close();
  }

  @Test
  void aWriterKilledAtAnyStepLeavesOneWholeValueAndGarbageThatGoes() throws Exception {
    List<Step> steps = List.of(Step.CLAIMED, Step.UPLOADING, Step.UPLOADED, Step.COMMITTED);
    List<Writer> writers = new ArrayList<>();
    for (Step step : steps) {
      write(guarded, name, put(step.name(), COLUMN));
      writers.add(Writer.start(configuration(), "-Xmx128m", name, step, EXTERNAL_BYTES));
    }
    for (Writer writer : writers) {
      writer.awaitDeath();
    }
    assertThat(collect()).isEqualTo(new Totals(3, 2, 0, 0, 0, 0, 0));
    assertThat(claims()).hasSize(steps.size());

    for (Path claim : claims()) {
      Files.setLastModifiedTime(claim, FileTime.from(Instant.now().minus(Duration.ofHours(25))));
    }
    assertThat(collect().due()).isEqualTo(2);

    assertThat(files(".*")).containsExactly(objectOf(name, Step.COMMITTED.name()));
    byte[] written = new PatternStream(0, EXTERNAL_BYTES).readAllBytes();
    for (Step step : steps) {
      assertSame(read(guarded, name, get(step.name())), step == Step.COMMITTED ? written : COLUMN);
    }
  }

  @Test
  void anUploadUnderWayIsSpared() throws IOException {
    List<Totals> runs = new ArrayList<>();
    InputStream collectingAtItsEnd =
        new InputStream() {
          @Override
          public int read() throws IOException {
            runs.add(collect());
            return -1;
          }
        };
    ValueStreams streams = Cellguard.streams(guarded, name);
    InputStream in = new SequenceInputStream(new PatternStream(0, 9 << 20), collectingAtItsEnd);
    streams.write(new Put(Bytes.toBytes("r")), FAMILY, COLUMN, in);
    assertThat(runs).containsExactly(new Totals(1, 1, 0, 0, 0, 0, 0));
    assertSame(read(guarded, name, get("r")), new PatternStream(0, 9 << 20).readAllBytes());
  }

  @Test
  void anInterruptedMarkDeletesNothing() throws IOException {
    for (String row : List.of("a", "b", "garbage")) {
      write(guarded, name, put(row, value));
    }
    drop(name, "garbage");
    List<Path> before = files(".*");
    Event failure =
        () -> {
          throw new IOException("a server went");
        };
    assertThatThrownBy(() -> collect(configuration(), around(() -> {}, failure)))
        .hasMessage("a server went");
    Event interrupt = () -> Thread.currentThread().interrupt();
    assertThatThrownBy(() -> collect(configuration(), around(() -> {}, interrupt)))
        .isInstanceOf(InterruptedIOException.class);
    assertThat(files(".*")).isEqualTo(before);
  }

  @Test
  void aValueThatSlipsIntoASnapshotDuringTheMarkIsFound() throws IOException {
    write(guarded, name, put("r", value));
    try (Admin admin = stock.getAdmin()) {
      Event slip =
          () -> {
            admin.snapshot("late", name);
            drop(name, "r");
          };
      assertThat(collect(configuration(), around(slip, () -> {})).due()).isZero();
      admin.deleteSnapshot("late");
    }
    assertThat(collect().due()).isEqualTo(1);
  }

  @Test
  void aValueThatIsAppendedToWhileItsRegionMovesIsFound() throws IOException {
    for (String row : List.of("a", "b", "c", "z")) {
      write(guarded, name, put(row, value));
    }
    try (Admin admin = stock.getAdmin();
        Table table = stock.getTable(name)) {
      Event move =
          () -> {
            table.append(new Append(Bytes.toBytes("z")).addColumn(FAMILY, COLUMN, COLUMN));
            byte[] region = admin.getRegions(name).get(0).getRegionName();
            admin.unassign(region);
            admin.assign(region);
            housekeep(name, Chore.FLUSH, Chore.MAJOR_COMPACTION);
          };
      collect(configuration("hbase.client.scanner.caching=1"), around(() -> {}, move));
    }
    assertSame(read(guarded, name, get("z")), Bytes.add(value, COLUMN));
  }

  @Test
  void nothingLiveGoesBesideWritersSplitsAndCompactions() throws Exception {
    AtomicBoolean over = new AtomicBoolean();
    ExecutorService pool = Executors.newCachedThreadPool();
    try (ScratchTable busy = tableWith(family -> family.setMaxVersions(VERSIONS));
        Admin admin = stock.getAdmin();
        JobContext context = JobContext.open(configuration())) {
      List<Future<Long>> writers = new ArrayList<>();
      for (int first = 0; first < 2; first++) {
        int firstRow = first;
        writers.add(pool.submit(() -> keepWriting(busy.name(), firstRow, over)));
      }
      Future<?> churn = pool.submit(() -> splitAndCompact(admin, busy.name(), over));
      Options now = new Options(Duration.ZERO, Peers.REFUSE, true);
      long removed = 0;
      while (!churn.isDone() || removed == 0) {
        removed += ObjectCollector.run(context, THREADS, now).orElseThrow().due();
        ChunkCollector.run(context, THREADS, List.of(), true, why -> assertThat(why).isNull());
        for (Future<Long> writer : writers) {
          assertThat(writer.isDone() ? writer.get() : null).isNull();
        }
      }
      over.set(true);
      churn.get();
      for (Future<Long> writer : writers) {
        assertThat(writer.get()).isPositive();
      }
      assertThat(admin.getRegions(busy.name())).hasSize(3);
      Verify.Totals checked =
          Verify.run(context, THREADS, busy.name(), bad -> assertThat(bad).isNull());
      assertThat(checked.values()).isEqualTo(ROWS * VERSIONS);
    } finally {
      over.set(true);
      pool.shutdown();
    }
  }

  /** Writes every other row over and over, and reads each version that it has kept. */
  private long keepWriting(TableName table, int firstRow, AtomicBoolean over) throws IOException {
    long version = 0;
    while (!over.get() || version < VERSIONS) {
      version++;
      for (int row = firstRow; row < ROWS; row += 2) {
        write(guarded, table, put("r" + row, version, valueOf(row, version)));
        for (long kept = Math.max(1, version - VERSIONS + 1); kept <= version; kept++) {
          assertSame(read(guarded, table, get("r" + row).setTimestamp(kept)), valueOf(row, kept));
        }
      }
    }
    return version;
  }

  private static byte[] valueOf(int row, long version) {
    return SampleData.random(
        (row / 2 + version) % 3 == 0 ? CHUNKED_BYTES : EXTERNAL_BYTES, version * ROWS + row);
  }

  /** A region refuses to split until the references of its last split are compacted away. */
  private static boolean splitAndCompact(Admin admin, TableName table, AtomicBoolean over)
      throws Exception {
    for (String point : List.of("r3", "r6")) {
      int regions = admin.getRegions(table).size();
      Instant deadline = Instant.now().plus(Duration.ofMinutes(3));
      while (admin.getRegions(table).size() <= regions && !over.get()) {
        admin.flush(table);
        admin.majorCompact(table);
        try {
          admin.split(table, Bytes.toBytes(point));
        } catch (IOException notYet) {
          assertThat(Instant.now()).as(notYet.toString()).isBefore(deadline);
        }
        Thread.sleep(500);
      }
    }
    admin.flush(table);
    admin.majorCompact(table);
    return true;
  }

  /** A runner in which things happen before the first scan, and at its first finding. */
  private static TaskRunner around(Event beforeScan, Event atFinding) {
    AtomicBoolean scanned = new AtomicBoolean();
    AtomicBoolean found = new AtomicBoolean();
    return new TaskRunner() {
      @Override
      public <P extends Serializable, F extends Serializable> void run(
          String title, JobContext context, PartTask<P, F> task, List<P> parts, Sink<F> sink)
          throws IOException {
        if (!scanned.getAndSet(true)) {
          beforeScan.happen();
        }
        THREADS.run(
            title,
            context,
            task,
            parts,
            finding -> {
              sink.accept(finding);
              if (!found.getAndSet(true)) {
                atFinding.happen();
              }
            });
      }
    };
  }
}
