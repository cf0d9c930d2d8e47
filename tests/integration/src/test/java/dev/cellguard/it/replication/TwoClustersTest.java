package dev.cellguard.it.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.internal.maintenance.Threads;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.ThreadRunner;
import dev.cellguard.jobs.gc.ChunkCollector;
import dev.cellguard.jobs.gc.ObjectCollector;
import dev.cellguard.jobs.gc.ObjectCollector.Options;
import dev.cellguard.jobs.gc.ObjectCollector.Peers;
import dev.cellguard.jobs.verify.Verify;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.opentest4j.MultipleFailuresError;

/**
 * No sequence of calls, flushes, compactions, splits, crashes, replication and gc loses a value.
 *
 * <p>Several {@link Client}s work in rounds, and during each round one thing happens to a cluster.
 * After a season of rounds everything is read once more, and a fresh table begins. The seed fixes
 * what is done but not the order among threads and servers, so a failure prints its row's history.
 */
class TwoClustersTest {
  private static final long SEED = Long.getLong("cellguard.test.seed", 1);
  private static final int OPERATIONS = Integer.getInteger("cellguard.test.operations", 4000);
  private static final int MAX_STORIES = 20;
  private static final int CLIENTS = 4;
  private static final int SEASON_OPERATIONS = 10_000;
  private static final TaskRunner THREADS = new ThreadRunner(2, (title, done, all) -> {});

  @TempDir private static Path externalRoot;
  private static List<Site> sites;
  private static ExecutorService pool;

  private final Random random = new Random(SEED);
  private final List<String> events = new ArrayList<>();
  private final List<AssertionError> failures = new ArrayList<>();
  private volatile boolean aSiteIsDown;
  private long reclaimedByGcBytes;
  private long removedObjects;
  private int refusals;

  private enum Event {
    NOTHING,
    HOLD_EDITS,
    SEND_EDITS,
    COLLECT_CHUNKS,
    COMPACT,
    SPLIT,
    CRASH,
    COLLECT_OBJECTS
  }

  private static final List<Event> SEASON =
      List.of(
          Event.NOTHING,
          Event.HOLD_EDITS,
          Event.HOLD_EDITS,
          Event.SEND_EDITS,
          Event.COLLECT_CHUNKS,
          Event.COLLECT_CHUNKS,
          Event.COMPACT,
          Event.SPLIT,
          Event.CRASH,
          Event.COLLECT_OBJECTS);

  @BeforeAll
  static void startSites() throws Exception {
    pool = Executors.newCachedThreadPool();
    Future<Site> west = pool.submit(() -> new Site("west", externalRoot));
    sites = List.of(new Site("east", externalRoot), west.get());
    sites.get(0).replicateTo(sites.get(1));
    sites.get(1).replicateTo(sites.get(0));
  }

  @AfterAll
  static void stopSites() throws IOException {
    pool.shutdownNow();
    for (Site site : sites) {
      site.close();
    }
  }

  @Test
  void everyReadGivesWhatPlainHBaseMay() throws Exception {
    long largeValuesRead = 0;
    for (int done = 0; done < OPERATIONS; done += SEASON_OPERATIONS) {
      TableName table = create("season_" + done);
      largeValuesRead += season(table, Math.min(SEASON_OPERATIONS, OPERATIONS - done));
      drop(table);
    }
    System.out.printf(
        "%d operations read %d large values and met %d refusals; gc freed %d bytes and %d"
            + " objects%n",
        OPERATIONS, largeValuesRead, refusals, reclaimedByGcBytes, removedObjects);
    assertThat(largeValuesRead).isGreaterThan(OPERATIONS / 10);
    assertThat(refusals).isLessThan(OPERATIONS / 200);
    assertThat(reclaimedByGcBytes).isPositive();
    assertThat(removedObjects).isPositive();
  }

  @Test
  void aChunkThatIsReallyLostIsCorruptionAtBothSites() throws Exception {
    TableName table = create("damaged");
    byte[] row = Bytes.toBytes("r");
    byte[] family = Family.ONE.name;
    try (Table guarded = sites.get(0).owner.getTable(table);
        Table stock = sites.get(0).stock.getTable(table)) {
      // The receipt for the first value must not vouch for the second.
      guarded.put(new Put(row).addColumn(family, row, 1, Values.of(1, 3000)));
      collectChunks(sites.get(0), table);
      guarded.put(new Put(row).addColumn(family, row, 2, Values.of(2, 3000)));
      collectChunks(sites.get(0), table);
      Cell chunk =
          stock.get(new Get(row).setTimestamp(2)).listCells().stream()
              .filter(cell -> StoredParts.isReserved(cell) && cell.getValueLength() > 500)
              .findFirst()
              .orElseThrow();
      stock.delete(new Delete(row).addColumns(family, CellUtil.cloneQualifier(chunk)));
    }
    drain(table);

    for (Site site : sites) {
      try (Table guarded = site.owner.getTable(table);
          Table stock = site.stock.getTable(table)) {
        for (Chore chore : Chore.values()) {
          assertThatThrownBy(() -> guarded.get(new Get(row)))
              .isInstanceOf(CorruptValueException.class);
          stock.get(chore.forRegionOf(row));
          collectChunks(site, table);
        }
        assertThatThrownBy(() -> guarded.get(new Get(row)))
            .isInstanceOf(CorruptValueException.class);
      }
    }
    drop(table);
  }

  @Test
  void noCrashUndoesAnOverwriteOnceGcHasRemovedTheOldObject() throws Exception {
    TableName table = create("undone");
    Site site = sites.get(0);
    byte[] row = Bytes.toBytes("r");
    // Its family is not replicated here, or the peer's copy would hold the object.
    site.admin.modifyColumnFamily(table, ColumnFamilyDescriptorBuilder.of(Family.ONE.name));
    try (Table guarded = site.owner.getTable(table)) {
      guarded.put(new Put(row).addColumn(Family.ONE.name, row, 1, Values.of(1, 6000)));
      guarded.put(
          new Put(row)
              .addColumn(Family.ONE.name, row, 1, Values.of(2, 20))
              .setDurability(Durability.SKIP_WAL));
      try (JobContext context = JobContext.open(site.settings)) {
        Options now = new Options(Duration.ZERO, Peers.MARK, true);
        assertThat(ObjectCollector.run(context, THREADS, now).orElseThrow().due()).isPositive();
      }
      site.server.crashAndRestart();

      assertThat(guarded.get(new Get(row)).value()).isEqualTo(Values.of(2, 20));
    }
    for (Site each : sites) {
      each.drop(table);
    }
  }

  @Test
  void aSiteThatOnlyReceivesKeepsWhatItStillShowsAndReclaimsForItself() throws Exception {
    TableName table = create("one_way");
    Site source = sites.get(0);
    Site receiver = sites.get(1);
    byte[] row = Bytes.toBytes("r");
    // It keeps a version more, and its family sends nothing back.
    receiver.admin.modifyColumnFamily(
        table, ColumnFamilyDescriptorBuilder.newBuilder(Family.TWO.name).setMaxVersions(3).build());
    try (Table here = source.owner.getTable(table);
        Table there = receiver.owner.getTable(table)) {
      for (int serial = 1; serial <= 4; serial++) {
        here.put(new Put(row).addColumn(Family.TWO.name, row, serial, Values.of(serial, 3000)));
      }
      collectChunks(source, table);
      source.drainInto(receiver, table);
      long beforeBytes = reclaimedByGcBytes;
      collectChunks(receiver, table);
      drain(table);

      assertThat(reclaimedByGcBytes - beforeBytes).isBetween(3000L, 5999L);
      assertThat(serialsIn(there.get(new Get(row).readAllVersions()))).containsExactly(4, 3, 2);
      assertThat(serialsIn(here.get(new Get(row).readAllVersions()))).containsExactly(4, 3);
    }
    drop(table);
  }

  private static Stream<Integer> serialsIn(Result row) {
    return row.listCells().stream()
        .flatMap(cell -> Values.serialsIn(CellUtil.cloneValue(cell)).stream());
  }

  private long season(TableName table, int operations) throws Exception {
    events.clear();
    List<Client> clients =
        Stream.generate(() -> new Client(random.nextLong(), sites, table, () -> aSiteIsDown))
            .limit(CLIENTS)
            .toList();
    List<Event> plan = new ArrayList<>(SEASON);
    // The first round gives the others something to work on.
    Collections.shuffle(plan.subList(1, plan.size()), random);
    for (Event event : plan) {
      Site site = sites.get(random.nextInt(sites.size()));
      if (event == Event.COLLECT_OBJECTS) {
        collectObjects(site, table);
      }
      aSiteIsDown = event == Event.CRASH;
      together(
          table,
          clients,
          client -> client.run(operations / plan.size() / CLIENTS),
          () -> happen(event, site, table));
    }
    for (Site site : sites) {
      collectObjects(site, table);
    }
    together(table, clients, Client::readEverything, () -> true);
    if (!failures.isEmpty()) {
      throw new MultipleFailuresError(
          "Rows that were read wrongly",
          failures.subList(0, Math.min(failures.size(), MAX_STORIES)));
    }
    for (Site site : sites) {
      try (JobContext context = JobContext.open(site.settings)) {
        Verify.run(
            context,
            THREADS,
            table,
            bad -> assertThat(bad.problem()).contains(Subject.APPEND_REFUSAL));
      }
    }
    refusals += clients.stream().mapToInt(Client::refusals).sum();
    return clients.stream().mapToLong(Client::largeValuesRead).sum();
  }

  private void together(
      TableName table, List<Client> clients, Consumer<Client> work, Callable<?> meanwhile)
      throws Exception {
    CompletableFuture<?>[] working =
        clients.stream()
            .map(client -> CompletableFuture.runAsync(() -> work.accept(client), pool))
            .toArray(CompletableFuture[]::new);
    meanwhile.call();
    Threads.await(CompletableFuture.allOf(working));
    for (Client client : clients) {
      for (Client.Finding finding : client.takeFindings()) {
        failures.add(new AssertionError(story(table, finding), finding.cause()));
      }
    }
  }

  private Event happen(Event event, Site site, TableName table) throws Exception {
    byte[] point = Bytes.toBytes(Integer.toHexString(4 + random.nextInt(8)));
    log(site + ": " + event + " begins");
    switch (event) {
      case HOLD_EDITS, SEND_EDITS -> site.sendEdits(event == Event.SEND_EDITS);
      case COLLECT_CHUNKS -> collectChunks(site, table);
      case COMPACT -> {
        // Not through the master, whose flush procedure can miss its answer under load.
        try (Table stock = site.stock.getTable(table)) {
          for (RegionInfo region : site.admin.getRegions(table)) {
            stock.get(Chore.FLUSH.forRegionOf(Bytes.add(region.getStartKey(), new byte[1])));
          }
        }
        site.admin.majorCompact(table);
      }
      case SPLIT ->
          site.admin
              .splitRegionAsync(site.admin.getRegions(table).get(0).getRegionName(), point)
              .get();
      case CRASH -> site.server.crashAndRestart();
      case NOTHING, COLLECT_OBJECTS -> {}
    }
    log(site + ": " + event + " ends");
    return event;
  }

  private void collectChunks(Site site, TableName table) throws IOException {
    try (JobContext context = JobContext.open(site.settings)) {
      reclaimedByGcBytes +=
          ChunkCollector.run(
                  context, THREADS, List.of(table), true, why -> assertThat(why).isNull())
              .deadChunkBytes();
    }
  }

  /** With no grace at all, which is safe only once no log can send an old envelope again. */
  private void collectObjects(Site site, TableName table) throws Exception {
    for (Site each : sites) {
      each.rollLog();
    }
    drain(table);
    log(site + ": gc of chunks and objects");
    try (JobContext context = JobContext.open(site.settings)) {
      Options now = new Options(Duration.ZERO, Peers.MARK, true);
      removedObjects +=
          ObjectCollector.run(context, THREADS, now, () -> collectChunks(site, table))
              .orElseThrow()
              .due();
    }
  }

  private static TableName create(String name) throws IOException {
    TableName table = TableName.valueOf(name);
    for (Site site : sites) {
      site.create(table);
    }
    return table;
  }

  private static void drain(TableName table) throws Exception {
    sites.get(0).drainInto(sites.get(1), table);
    sites.get(1).drainInto(sites.get(0), table);
  }

  private static void drop(TableName table) throws Exception {
    drain(table);
    for (Site site : sites) {
      site.drop(table);
    }
  }

  private void log(String what) {
    events.add(Subject.now() + " " + what);
  }

  private String story(TableName table, Client.Finding finding) throws IOException {
    Subject subject = finding.subject();
    List<String> lines = new ArrayList<>();
    lines.add(
        finding.cause()
            + " (-Dcellguard.test.seed="
            + SEED
            + " -Dcellguard.test.operations="
            + OPERATIONS
            + ")");
    lines.add("Row " + Bytes.toString(subject.row) + ", family " + subject.family + ":");
    String born = subject.log().get(0);
    Stream.concat(
            subject.log().stream(), events.stream().filter(event -> event.compareTo(born) > 0))
        .sorted(Comparator.comparing(line -> line.split(" ", 2)[0]))
        .forEach(lines::add);
    for (Site site : sites) {
      lines.add(site + " now stores:");
      Scan raw = new Scan(new Get(subject.row)).setRaw(true).readAllVersions();
      try (Table stock = site.stock.getTable(table);
          ResultScanner rows = stock.getScanner(raw)) {
        rows.forEach(
            row -> row.listCells().forEach(cell -> lines.add("  " + spell(subject, cell))));
      }
    }
    return String.join("\n", lines);
  }

  private static String spell(Subject subject, Cell cell) {
    byte[] qualifier = CellUtil.cloneQualifier(cell);
    String name =
        StoredParts.isReserved(cell)
            ? Bytes.toHex(qualifier).replaceFirst("^(ff)+", "~")
            : Bytes.toString(qualifier);
    String value = cell.getValueLength() + " bytes";
    if (!StoredParts.isReserved(cell) && cell.getValueLength() >= Integer.BYTES) {
      value += " #" + Bytes.toInt(cell.getValueArray(), cell.getValueOffset());
      try {
        StoredForm form = Cellguard.inspect(cell);
        value += " " + form.placement() + " " + form.writeId().orElse("");
      } catch (IOException e) {
        value += " " + e;
      }
    }
    return String.join(" ", name, subject.spell(cell.getTimestamp()), cell.getType().name(), value);
  }
}
