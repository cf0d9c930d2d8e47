package dev.cellguard.internal.mutator;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.outage.Budget;
import dev.cellguard.internal.outage.Effect;
import dev.cellguard.internal.outage.Errors;
import dev.cellguard.internal.outage.Fault;
import dev.cellguard.internal.outage.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Writes that go in one request, and then what became of them.
 *
 * <p>A server gives one request one timestamp, under which a Delete masks a later Put. So a row
 * adds only a run of writes of one kind. If one of them must go again, the rest of its run does
 * too.
 */
final class Batch {
  /** The stock mutator's limits for one request. */
  private static final int MAX_WRITES = 2048;

  private static final long MAX_BYTES = 4 << 20;

  /** One row's share. */
  static final class Part {
    final RowQueue row;
    final Write.Kind kind;
    int count;

    /** How many of the writes, from the first, need no further attempt. */
    int settled;

    /** What follows for the others, if there are any. */
    Step step = Step.START;

    Part(RowQueue row, Write.Kind kind) {
      this.row = row;
      this.kind = kind;
    }
  }

  final List<Part> parts = new ArrayList<>();
  final List<Write> writes = new ArrayList<>();
  final List<Write> settled = new ArrayList<>();

  /** The failures of the settled writes, which become theirs unless they were abandoned first. */
  final List<@Nullable Throwable> failures = new ArrayList<>();

  /** The last error of a write that goes again. */
  @Nullable Throwable trouble;

  private long bytes;
  private boolean onlyPuts = true;

  /** Adds the first writes of a row. Returns false if they do not belong in this batch. */
  boolean add(RowQueue row) {
    Write write = requireNonNull(row.head);
    if (!writes.isEmpty() && (!hasRoomFor(write) || write.kind.hasNonce() != hasNonces())) {
      return false;
    }
    Part part = new Part(row, write.kind);
    do {
      take(part, write);
      write = write.next;
    } while (write != null
        && write.kind == part.kind
        && part.kind.travelsInRuns()
        && hasRoomFor(write));
    parts.add(part);
    return true;
  }

  /** Adds every write of a row, to give them all up. */
  void addAll(RowQueue row) {
    Part part = new Part(row, requireNonNull(row.head).kind);
    for (Write write = row.head; write != null; write = write.next) {
      take(part, write);
    }
    parts.add(part);
  }

  private void take(Part part, Write write) {
    writes.add(write);
    bytes += write.bytes;
    onlyPuts &= write.kind == Write.Kind.PUT;
    part.row.sending = ++part.count;
  }

  private boolean hasRoomFor(Write write) {
    return writes.size() < MAX_WRITES && bytes + write.bytes <= MAX_BYTES;
  }

  boolean hasNonces() {
    return writes.get(0).kind.hasNonce();
  }

  boolean hasOnlyPuts() {
    return onlyPuts;
  }

  /** Gives every write up. */
  void fail(TableName table, Throwable error) {
    parts.forEach(part -> part.settled = part.count);
    writes.forEach(write -> settle(table, write, error));
  }

  /** Decides about each write. {@code errors} has null for one that was applied. */
  void judge(TableName table, @Nullable Throwable[] errors, Budget budget) {
    // Rows with one past get one decision, jitter included, and so stay in one batch.
    Map<List<Object>, Step> decisions = new HashMap<>();
    int index = 0;
    for (Part part : parts) {
      for (int i = 0; i < part.count; i++, index++) {
        Write write = writes.get(index);
        Throwable error = errors[index];
        boolean goesAgain = part.settled < i;
        if (error == null || write.kind.hasNonce()) {
          if (goesAgain) {
            write.inDoubt = true;
          }
        } else {
          Fault fault = Fault.of(error);
          write.inDoubt = write.inDoubt || fault == Fault.LOST;
          if (!goesAgain) {
            RowQueue row = part.row;
            Effect effect = Effect.of(write.sent);
            Step step =
                decisions.computeIfAbsent(
                    Arrays.asList(row.step, row.waitedMs, fault, effect),
                    unused -> budget.after(row.step, error, effect, row.waitedMs, 0));
            goesAgain = step.kind() == Step.Kind.RESEND || step.kind() == Step.Kind.AWAIT_REGION;
            part.step = goesAgain ? step : Step.START;
            trouble = goesAgain ? error : trouble;
          }
        }
        if (!goesAgain) {
          part.settled++;
          settle(table, write, error);
        }
      }
    }
  }

  private void settle(TableName table, Write write, @Nullable Throwable error) {
    settled.add(write);
    failures.add(error != null && write.inDoubt ? Errors.unknown(table, write.sent, error) : error);
  }
}
