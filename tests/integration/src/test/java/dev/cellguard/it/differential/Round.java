package dev.cellguard.it.differential;

import dev.cellguard.StoredForm.Placement;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.it.differential.Schema.Slot;
import dev.cellguard.it.differential.Tally.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** A run of operations on one fresh pair of tables. */
final class Round {
  private static final int AUDIT_INTERVAL = 250;
  private static final int MOST_DIFFERENCES = 8;
  private static final int STUCK_SECONDS = 30;
  private static final int READS_OF_RETURNED = 8;
  private static final int VERDICTS_ON_RETURNED = 3;
  private static final int WRITES_ON_RETURNED = 4;

  private final Tables tables;
  private final Dice dice;
  private final Tally tally;
  private final Timeline timeline;
  private final Transcript transcript;
  private final History history = new History();
  private final Set<String> counted = new HashSet<>();
  private final Set<byte[]> rowsAppendedAndDeleted = new TreeSet<>(Bytes.BYTES_COMPARATOR);
  private final List<String> differences = new ArrayList<>();
  private int step;

  /** Counts down, and names the timestamps of writes that are no step of their own. */
  private int lastExtraStep;

  private volatile Supplier<String> activity = () -> "the start";

  Round(Tables tables, long seed, Tally tally) {
    this.tables = tables;
    this.dice = new Dice(seed);
    this.tally = tally;
    timeline = tables.timeline();
    transcript = new Transcript(timeline);
  }

  /** Returns the differences. It goes on after one that leaves both tables as they were. */
  List<String> run(int steps) throws Exception {
    FutureTask<List<String>> task = new FutureTask<>(() -> takeSteps(steps));
    Thread thread = new Thread(task, "differential");
    thread.setDaemon(true);
    thread.start();
    while (true) {
      Supplier<String> before = activity;
      try {
        return task.get(STUCK_SECONDS, TimeUnit.SECONDS);
      } catch (TimeoutException e) {
        if (activity == before) {
          task.cancel(true);
          return List.of("Stuck in or after step" + step + " " + before.get());
        }
      }
    }
  }

  private List<String> takeSteps(int steps) throws Exception {
    for (step = 1; step <= steps && differences.size() < MOST_DIFFERENCES; step++) {
      if (disturb(steps)) {
        checkReturned(Schema.ROWS);
      }
      if (!operate() || ((step % AUDIT_INTERVAL == 0 || step == steps) && !audit())) {
        break;
      }
    }
    return differences;
  }

  /** Returns whether anything happened. */
  private boolean disturb(int steps) throws Exception {
    int event = dice.below(1000);
    if (step == steps / 2 || step == steps * 3 / 4) {
      tables.split();
      record("split");
    } else if (event < 12) {
      Chore chore = event < 7 ? Chore.FLUSH : Chore.MAJOR_COMPACTION;
      byte[] row = dice.oneOf(Schema.ROWS);
      tables.perform(chore, row);
      tally.add(Topic.EVENTS, chore.name());
      history.add(step, chore + " of the region with row " + Bytes.toString(row).substring(1));
    } else if (event < 14) {
      tables.reconnect(dice.percent(70));
      record("reconnect");
    } else if (event < 30) {
      tables.collect(dice.oneOf(Schema.ROWS));
      record("gc");
      return false;
    } else if (event < 40) {
      buryAndUncover();
    } else {
      return false;
    }
    return true;
  }

  /** Random writes seldom delete just the versions that pushed a large one out, and in time. */
  private void buryAndUncover() throws Exception {
    Slot slot =
        new Slot(
            dice.oneOf(Schema.ROWS),
            dice.oneOf(Schema.FAMILIES),
            dice.oneOf(Schema.VALUE_QUALIFIERS));
    int versions = tables.maxVersions(slot.family());
    boolean stamped = dice.percent(75);
    boolean byTheClock = dice.percent(70);
    long firstStamp = timeline.explicit(dice);
    for (int i = 0; i <= versions + 1; i++) {
      long now = timeline.begin(--lastExtraStep);
      Mutation write;
      if (i <= versions) {
        byte[] value = i == 0 ? dice.noise(2 * Schema.LIMIT_BYTES) : Values.forSlot(dice, slot);
        long timestamp = !stamped ? HConstants.LATEST_TIMESTAMP : byTheClock ? now : firstStamp + i;
        write = new Put(slot.row()).addColumn(slot.family(), slot.qualifier(), timestamp, value);
      } else {
        tables.collect(slot.row());
        write = new Delete(slot.row()).addColumn(slot.family(), slot.qualifier());
      }
      Operation<Mutation> operation =
          Operation.of(
              "mutateRow",
              write,
              (side, it) -> side.table().mutateRow(RowMutations.of(List.of(it))));
      compare(operation, operation, true);
      checkReturned(List.of(slot.row()));
    }
  }

  private void record(String event) {
    tally.add(Topic.EVENTS, event);
    history.add(step, event);
  }

  /** Returns whether the tables can still be taken to hold the same. */
  private boolean operate() throws Exception {
    boolean writing = dice.percent(40);
    long seed = dice.seed();
    Findings findings = new Findings();
    Operation<?> plain = draw(seed, writing, tables.plain(), findings);
    findings.rewind();
    Operation<?> guarded = draw(seed, writing, tables.guarded(), findings);
    tally.add(Topic.OPERATIONS, guarded.kind());
    activity = () -> guarded.kind() + " " + transcript.action(guarded.actions());
    if (writing) {
      timeline.begin(step);
    }
    boolean same = compare(plain, guarded, writing);
    if (writing && same) {
      checkReturned(rowsOf(guarded.actions()));
    }
    return same || !writing;
  }

  /** Works on the rows in which HBase has brought back a reclaimed version, and then drops that. */
  private void checkReturned(List<byte[]> rows) throws Exception {
    Map<byte[], ReturnedVersions> found = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    for (byte[] row : rows) {
      found.put(row, new ReturnedVersions(tables, row));
    }
    found.values().removeIf(ReturnedVersions::isEmpty);
    if (found.isEmpty()) {
      return;
    }
    record("a reclaimed version came back");
    // Dice of its own, since whether this happens depends on when sweeps ran.
    Dice extra = new Dice(step);
    List<Probe> probes = new ArrayList<>();
    for (int i = 0; i < VERDICTS_ON_RETURNED + READS_OF_RETURNED; i++) {
      Slot column = extra.oneOf(List.copyOf(found.values())).column();
      probes.add(new Probe(extra.seed(), column, i < VERDICTS_ON_RETURNED));
    }
    for (Probe probe : probes) {
      probe.ask();
    }
    ReturnedVersions first = found.values().iterator().next();
    Optional<Slot> spared = first.spareOne();
    for (ReturnedVersions versions : found.values()) {
      versions.copyMarkers();
    }
    for (Probe probe : probes) {
      probe.askPlain();
    }
    for (boolean surplusToo : List.of(false, true)) {
      for (ReturnedVersions versions : found.values()) {
        if (surplusToo) {
          versions.dropSurplus();
        } else {
          versions.dropReclaimed();
        }
      }
      for (Probe probe : probes) {
        probe.askPlain();
      }
    }
    probes.forEach(Probe::judge);
    if (spared.isPresent()) {
      writeOn(first, spared.get(), extra);
    }
  }

  /** Only the guarded table still has the version, and yet no answer or effect may differ. */
  private void writeOn(ReturnedVersions versions, Slot slot, Dice extra) throws Exception {
    Operation<Get> read =
        Operation.of(
            "get", new Get(slot.row()).readAllVersions(), (side, it) -> side.table().get(it));
    for (int i = 0; i < WRITES_ON_RETURNED && versions.stillShowsSpared(); i++) {
      long seed = extra.seed();
      Findings findings = new Findings();
      Operation<?> plain = operations(seed, tables.plain(), findings, slot).writeTo(slot);
      findings.rewind();
      Operation<?> guarded = operations(seed, tables.guarded(), findings, slot).writeTo(slot);
      timeline.begin(--lastExtraStep);
      record("a write met a returned version");
      if (!compare(plain, guarded, true)
          || new ReturnedVersions(tables, slot.row()).hasMoreThan(versions)) {
        break;
      }
      compare(read, read, false);
    }
    versions.dropSpared();
    checkReturned(List.of(slot.row()));
    compare(read, read, false);
  }

  private static List<byte[]> rowsOf(List<?> actions) {
    return actions.stream()
        .flatMap(it -> it instanceof List<?> several ? several.stream() : Stream.of(it))
        .map(action -> ((Row) action).getRow())
        .toList();
  }

  /** One read or condition, with the guarded answer and each answer that HBase was free to give. */
  private final class Probe {
    private final Operation<?> plain;
    private final Operation<?> guarded;
    private final List<List<String>> allowed = new ArrayList<>();
    private List<String> actual = List.of();
    private boolean hasNoAnswer;

    Probe(long seed, Slot column, boolean isCondition) throws IOException {
      Findings findings = new Findings();
      List<Operation<?>> both = new ArrayList<>();
      for (Side side : List.of(tables.plain(), tables.guarded())) {
        both.add(
            isCondition
                ? operations(seed, side, findings, column).verdictOn(column.row())
                : operations(seed, side, findings, null).readOf(column.row()));
        findings.rewind();
      }
      plain = both.get(0);
      guarded = both.get(1);
    }

    void ask() throws Exception {
      askPlain();
      List<?> outcomes = send(guarded, tables.guarded());
      actual = transcript.outcome(outcomes);
      Optional<String> refusal =
          Refusals.allowed(tables.guarded(), guarded.actions().get(0), outcomes.get(0));
      refusal.ifPresent(kind -> tally.add(Topic.REFUSALS, kind));
      hasNoAnswer |= refusal.isPresent();
    }

    void askPlain() throws Exception {
      List<?> outcomes = send(plain, tables.plain());
      hasNoAnswer |= outcomes.stream().anyMatch(Round::isCrash);
      allowed.add(transcript.outcome(outcomes));
    }

    /** Each version may have gone or not, so an answer can also mix the others line by line. */
    void judge() {
      boolean isMix =
          actual.stream().allMatch(line -> allowed.stream().anyMatch(it -> it.contains(line)))
              && allowed.get(0).stream()
                  .filter(line -> allowed.stream().allMatch(it -> it.contains(line)))
                  .allMatch(actual::contains);
      if (hasNoAnswer || allowed.contains(actual)) {
        tally.add(Topic.OUTCOMES, "beside a returned version: as one state of HBase");
      } else if (isMix) {
        tally.add(Topic.OUTCOMES, "beside a returned version: a mix of states");
      } else {
        report(
            "beside a returned version " + transcript.action(plain.actions()),
            allowed.get(2),
            actual);
      }
    }

    private static <A> List<?> send(Operation<A> operation, Side side) throws Exception {
      return operation.call().send(side, operation.actions());
    }
  }

  private Operations operations(long seed, Side side, Findings findings, @Nullable Slot focus) {
    return new Operations(new Draw(new Dice(seed), timeline, tables, side, findings, focus));
  }

  private Operation<?> draw(long seed, boolean writing, Side side, Findings findings)
      throws IOException {
    Operations operations = operations(seed, side, findings, null);
    return writing ? operations.write() : operations.read();
  }

  /** The guarded table goes first, so that what it refuses can be kept from the plain one. */
  private <P, G> boolean compare(Operation<P> plain, Operation<G> guarded, boolean writing)
      throws Exception {
    List<?> outcomes = guarded.call().send(tables.guarded(), guarded.actions());
    List<P> accepted = new ArrayList<>();
    List<Object> actual = new ArrayList<>();
    for (int i = 0; i < outcomes.size(); i++) {
      Optional<String> refusal =
          Refusals.allowed(tables.guarded(), guarded.actions().get(i), outcomes.get(i));
      refusal.ifPresent(kind -> tally.add(Topic.REFUSALS, kind));
      if (refusal.isEmpty()) {
        accepted.add(plain.actions().get(i));
        actual.add(outcomes.get(i));
      }
    }
    if (accepted.isEmpty()) {
      return true;
    }
    List<?> expected = plain.call().send(tables.plain(), accepted);
    if (!writing && expected.stream().anyMatch(Round::isCrash)) {
      tally.add(Topic.OUTCOMES, "no answer to compare with: a filter crashed HBase");
      return true;
    }
    expected.forEach(outcome -> tally.add(Topic.OUTCOMES, kindOf(outcome)));
    List<String> expectedLines = transcript.outcome(expected);
    List<String> actualLines = transcript.outcome(actual);
    boolean same = expectedLines.equals(actualLines);
    if (!same) {
      String action = plain.kind() + " " + transcript.action(accepted);
      report(action + errors(expected) + errors(actual), expectedLines, actualLines);
    }
    if (writing) {
      String kinds = expected.stream().map(Round::kindOf).collect(Collectors.joining(", "));
      history.add(step, plain.kind() + " " + transcript.action(accepted) + " -> " + kinds);
      for (Object action : guarded.actions()) {
        if (action instanceof Append append && tables.undoIfStampedApart(append)) {
          record("an Append's columns were stamped apart");
        }
        if (action instanceof Row row && appendsAndDeletes(row)) {
          rowsAppendedAndDeleted.add(row.getRow());
        }
      }
    }
    return same;
  }

  /** Compares all that the tables hold, and checks that only oversized cells got an envelope. */
  private boolean audit() throws Exception {
    Scan everything = new Scan().setRaw(true).readAllVersions();
    Operation<Scan> scan = Scanning.plainly("audit", everything);
    if (!compare(scan, scan, false)) {
      return false;
    }
    List<Cell> stored = cells(tables.guarded(), everything);
    Set<String> deletedEnvelopes = new HashSet<>();
    for (Cell cell : stored) {
      if (isUserValue(cell) && counted.add(transcript.key(cell))) {
        tally.add(Topic.PLACEMENTS, Refusals.placement(cell).name());
      }
      if (isUserValue(cell) && isDeletedAfterAppend(cell)) {
        deletedEnvelopes.add(transcript.key(cell));
      }
    }
    List<String> fitting =
        cells(tables.plain(), everything).stream()
            .filter(cell -> fits(cell) && !deletedEnvelopes.contains(transcript.key(cell)))
            .map(transcript::cell)
            .toList();
    List<String> untouched =
        stored.stream()
            .filter(cell -> !isChunk(cell) && Refusals.placement(cell) == Placement.PLAIN)
            .map(transcript::cell)
            .toList();
    if (!fitting.equals(untouched)) {
      report("cells that fit, as a stock client reads them", fitting, untouched);
    }
    return fitting.equals(untouched);
  }

  /**
   * A cell that became an envelope to give an Append room stays one if the same action deletes it,
   * because to write it again could undo that delete.
   */
  private boolean isDeletedAfterAppend(Cell cell) throws IOException {
    Slot slot =
        new Slot(
            CellUtil.cloneRow(cell), CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell));
    return Refusals.placement(cell) != Placement.PLAIN
        && rowsAppendedAndDeleted.contains(slot.row())
        && !tables.guarded().stock().exists(slot.get().setTimestamp(cell.getTimestamp()));
  }

  private static boolean appendsAndDeletes(Row action) {
    List<Mutation> parts = Actions.mutationsOf(action);
    return parts.stream().anyMatch(Append.class::isInstance)
        && parts.stream().anyMatch(Delete.class::isInstance);
  }

  private void report(String action, List<String> plain, List<String> guarded) {
    differences.add(history.explain("step" + step + " " + action, plain, guarded));
  }

  private static List<Cell> cells(Side side, Scan scan) throws IOException {
    return Scanning.drain(side.stock().getScanner(new Scan(scan))).stream()
        .flatMap(result -> result.listCells().stream())
        .toList();
  }

  private static boolean fits(Cell cell) {
    return KeyValueUtil.length(
                cell.getRowLength(),
                cell.getFamilyLength(),
                cell.getQualifierLength(),
                cell.getValueLength(),
                0,
                false)
            + Integer.BYTES
        <= Schema.LIMIT_BYTES;
  }

  private static boolean isChunk(Cell cell) {
    return cell.getQualifierLength() >= 32;
  }

  private static boolean isUserValue(Cell cell) {
    return cell.getType() == Cell.Type.Put && !isChunk(cell);
  }

  /**
   * Some nestings of stock filters crash on the server, which the client takes for a passing fault.
   */
  private static boolean isCrash(Object outcome) {
    return outcome instanceof RetriesExhaustedException;
  }

  private static String errors(List<?> outcomes) {
    return outcomes.stream()
        .filter(Throwable.class::isInstance)
        .map(error -> "\n  " + error.toString().lines().findFirst().orElseThrow())
        .collect(Collectors.joining());
  }

  private static String kindOf(Object outcome) {
    if (outcome instanceof CheckAndMutateResult conditional) {
      return conditional.isSuccess() ? "true" : "false";
    }
    if (outcome instanceof Scanning.Scanned scanned) {
      return scanned.results().isEmpty() ? "no cells" : "cells";
    }
    if (outcome instanceof Result result) {
      return result.isEmpty() ? "no cells" : "cells";
    }
    if (outcome instanceof Throwable) {
      return outcome.getClass().getSimpleName();
    }
    return outcome instanceof Boolean ? outcome.toString() : "done";
  }
}
