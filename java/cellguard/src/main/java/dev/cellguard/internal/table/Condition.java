package dev.cellguard.internal.table;

import static java.util.Objects.requireNonNull;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.filter.ConditionFilters;
import dev.cellguard.internal.filter.FilterPlan;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.messages.ReadFailures;
import dev.cellguard.internal.read.MissingBlocks;
import dev.cellguard.internal.read.MissingChunkException;
import dev.cellguard.internal.read.ReturnedVersions;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.io.TimeRange;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The condition of one {@code CheckAndMutate}.
 *
 * <p>Where a server could misjudge an envelope, it is sent a condition that can only err towards
 * false. After a false, the client reads and judges true values. If they pass, it sends a condition
 * that holds only while the envelopes are still the ones that it judged.
 */
final class Condition {
  private static final int MAX_READS = 100;

  /** Beyond this an operand probably matches an envelope, so sending it would be wasted. */
  private static final int MAX_HOPEFUL_OPERAND_BYTES = 1 << 20;

  private final TableOperations table;
  private final CheckAndMutate original;
  private final FilterPlan filter;
  private final boolean serverIsRight;
  private final boolean looksIfFalse;
  private boolean mustRead;
  private int reads;

  Condition(TableOperations table, CheckAndMutate original) {
    this.table = table;
    this.original = original;
    this.filter = FilterPlan.of(original.getFilter(), table.settings().blindFilters);
    byte[] operand = original.getValue();
    this.serverIsRight = filter.ignoresValues() && Bytes.len(operand) <= Marks.PREVIEW_BYTES;
    this.looksIfFalse = serverIsRight && table.state().conditionDoubts.isDue(original.getRow());
    // No envelope equals a plain operand, so a server's "equal" can be trusted.
    this.mustRead =
        !trustsServer()
            || (!serverIsRight
                && !original.hasFilter()
                && (original.getCompareOp() != CompareOperator.EQUAL
                    || operand.length > MAX_HOPEFUL_OPERAND_BYTES
                    || Marks.mayBeEnvelope(operand)));
  }

  boolean mustReadFirst() {
    return mustRead;
  }

  /** Whether {@link #mayHaveFailedOnEnvelope} would read. */
  boolean looksIfFalse() {
    return looksIfFalse;
  }

  /** Takes a server's false, and says whether the client must check it. */
  boolean mayHaveFailedOnEnvelope() throws IOException {
    table.state().conditionDoubts.noteFailure(original.getRow());
    if (looksIfFalse && trustsServer()) {
      lookForReturned();
    }
    mustRead = !serverIsRight || !trustsServer();
    return mustRead;
  }

  /** What to send, or null if the condition has been found false. */
  @Nullable Row toSend() throws IOException {
    if (!mustRead) {
      return original.hasFilter()
          ? withFilter(Collections.emptyList(), Collections.emptyList())
          : original;
    }
    MissingBlocks misses = new MissingBlocks(table.reader(), table.backend(), newGet());
    while (++reads <= MAX_READS) {
      try {
        return original.hasFilter() ? judgeFilter(misses) : judgeValue(misses);
      } catch (MissingChunkException miss) {
        misses.note(miss);
      }
    }
    throw new RefusedException(
        "Cannot decide a condition on "
            + CellNames.of(table.backend().table(), original.getRow())
            + ": its values kept changing while they were compared; nothing was written, so try"
            + " again");
  }

  private @Nullable Row judgeValue(MissingBlocks misses) throws IOException {
    Get get = newGet().addColumn(original.getFamily(), original.getQualifier());
    Result row = table.backend().get(get);
    if (row.isEmpty()) {
      return holdsFor(null) ? original : null;
    }
    Cell stored = row.rawCells()[0];
    Cell value =
        misses.metReclaimed()
            ? new StoredTable(table).readTrue(stored, original.getTimeRange())
            : table.reader().decode(table.backend(), get, stored);
    if (!holdsFor(value)) {
      return null;
    }
    // An empty operand would also match a deleted cell. Only an empty value is below a zero byte.
    boolean empty = stored.getValueLength() == 0;
    return Actions.conditional(
        Copies.conditionOf(original)
            .ifMatches(
                original.getFamily(),
                original.getQualifier(),
                empty ? CompareOperator.GREATER : CompareOperator.EQUAL,
                empty ? new byte[1] : CellUtil.cloneValue(stored)),
        original.getAction());
  }

  private @Nullable Row judgeFilter(MissingBlocks misses) throws IOException {
    Get get = newGet().readAllVersions().setFilter(StoredFilters.envelopes());
    Result row = table.backend().get(get);
    List<ReadEnvelope> envelopes = new ArrayList<>();
    List<WriteId> gone = new ArrayList<>();
    String objection = filter.objection();
    boolean looksForReclaimed = misses.metReclaimed() || !trustsServer();
    for (Cell cell : row.isEmpty() ? new Cell[0] : row.rawCells()) {
      if (objection != null && table.reader().parse(cell) != null) {
        throw ReadFailures.recordRefusal(table.backend().table(), cell, objection);
      }
      if (looksForReclaimed && table.reader().isGone(table.backend(), get, cell)) {
        gone.add(requireNonNull(table.reader().parse(cell)).id());
      } else {
        envelopes.add(new ReadEnvelope(get, cell));
      }
    }
    Get test = newGet().setFilter(original.getFilter()).setCheckExistenceOnly(true);
    // A server does so for a condition, though not for a Get.
    test.setLoadColumnFamiliesOnDemand(false);
    return table.inline().execute(test, 0).row().getExists() ? withFilter(envelopes, gone) : null;
  }

  private Row withFilter(List<ReadEnvelope> envelopes, List<WriteId> gone) throws IOException {
    Filter sent =
        serverIsRight
            ? StoredFilters.hidingChunks(original.getFilter())
            : ConditionFilters.pinnedTo(original.getFilter(), envelopes);
    return Actions.conditional(
        Copies.conditionOf(original).ifMatches(StoredFilters.without(gone, sent)),
        original.getAction());
  }

  private void lookForReturned() throws IOException {
    try {
      Get get = newGet();
      if (!original.hasFilter()) {
        get.addColumn(original.getFamily(), original.getQualifier());
      }
      new ReturnedVersions(table.reader(), table.backend(), get).in(get);
    } catch (IOException unanswered) {
      if (BatchFailures.endsTheBatch(unanswered)) {
        throw unanswered;
      }
      // The server's false stands: it is what a plain table that still had the version would say.
    }
  }

  /** A server would judge a reclaimed version that this connection's reads leave out. */
  private boolean trustsServer() {
    return !table.reader().mayShowReclaimed(original.getRow());
  }

  /** The verdict of a server, to which an empty operand stands for an absent value. */
  private boolean holdsFor(@Nullable Cell value) throws RefusedException {
    CompareOperator operator = original.getCompareOp();
    if (Bytes.len(original.getValue()) == 0) {
      boolean isEmpty = value == null || value.getValueLength() == 0;
      return isEmpty == (operator != CompareOperator.NOT_EQUAL);
    }
    return value != null
        && holds(
            operator,
            PrivateCellUtil.compareValue(value, new BinaryComparator(original.getValue())));
  }

  private Get newGet() throws IOException {
    TimeRange times = original.getTimeRange();
    return new Get(original.getRow()).setTimeRange(times.getMin(), times.getMax());
  }

  /**
   * A condition compares the operand with the value, which is the other way round from a filter.
   */
  private static boolean holds(CompareOperator operator, int operandToValue)
      throws RefusedException {
    switch (operator) {
      case LESS:
        return operandToValue < 0;
      case LESS_OR_EQUAL:
        return operandToValue <= 0;
      case EQUAL:
        return operandToValue == 0;
      case NOT_EQUAL:
        return operandToValue != 0;
      case GREATER_OR_EQUAL:
        return operandToValue >= 0;
      case GREATER:
        return operandToValue > 0;
      default:
        throw new RefusedException("A condition needs a comparison, and " + operator + " is none");
    }
  }

  private final class ReadEnvelope implements ConditionFilters.Known {
    private final Get origin;
    private final Cell stored;

    ReadEnvelope(Get origin, Cell stored) {
      this.origin = origin;
      this.stored = stored;
    }

    @Override
    public Cell stored() {
      return stored;
    }

    @Override
    public Cell decode() throws IOException {
      return table.reader().decode(table.backend(), origin, stored);
    }

    @Override
    public IOException refusal(String why) {
      return ReadFailures.recordRefusal(table.backend().table(), stored, why);
    }
  }
}
