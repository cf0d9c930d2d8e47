package dev.cellguard.it.differential;

import static dev.cellguard.it.differential.Operation.of;

import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.it.differential.Schema.Slot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Picks a method of the client API and its arguments. The actions of a list are on different rows,
 * because HBase leaves the order within a batch open.
 */
final class Operations {
  private final Draw draw;
  private final Dice dice;
  private final Reads reads;
  private final Writes writes;
  private final boolean pooled;

  Operations(Draw draw) {
    this.draw = draw;
    dice = draw.dice();
    reads = new Reads(draw);
    writes = new Writes(draw);
    pooled = dice.percent(30);
  }

  Operation<?> read() throws IOException {
    if (dice.coin()) {
      return Scanning.anyStyle(dice, reads.scan());
    }
    if (dice.percent(20)) {
      return listOfGets();
    }
    Get get = reads.get(draw.row());
    return switch (dice.below(8)) {
      case 0 -> of("exists", get, (side, it) -> side.table().exists(it));
      case 1 -> of("async exists", get, (side, it) -> async(side).exists(it).get());
      case 2, 3, 4 -> of("async get", get, (side, it) -> async(side).get(it).get());
      default -> of("get", get, (side, it) -> side.table().get(it));
    };
  }

  /** A read that takes in this row. */
  Operation<?> readOf(byte[] row) throws IOException {
    if (dice.percent(40)) {
      return Scanning.anyStyle(dice, reads.scan().withStartRow(row).withStopRow(new byte[0]));
    }
    return of("get", reads.get(row), (side, it) -> side.table().get(it));
  }

  /** A condition on this row. Its Put has expired, so that it can be asked again and again. */
  Operation<?> verdictOn(byte[] row) throws IOException {
    Put nothing = new Put(row).addColumn(draw.family(), Bytes.toBytes("nothing"), 1, row).setTTL(1);
    CheckAndMutate action = writes.condition(row).build(nothing);
    return of("checkAndMutate", action, (side, it) -> side.table().checkAndMutate(it));
  }

  /** A write to the slot's row alone. */
  Operation<?> writeTo(Slot slot) throws IOException {
    byte[] row = slot.row();
    if (dice.percent(10) && !slot.holds(Schema.DOCUMENT)) {
      Increment increment = new Increment(row).addColumn(slot.family(), slot.qualifier(), 1);
      return of("increment", increment, (side, it) -> side.table().increment(it));
    }
    return dice.coin() ? conditional(row) : dice.coin() ? syncWrite(row) : asyncWrite(row);
  }

  Operation<?> write() throws IOException {
    int kind = dice.below(100);
    if (kind < 50) {
      return dice.coin() ? syncWrite(draw.row()) : asyncWrite(draw.row());
    }
    return kind < 78 ? conditional(draw.row()) : listOfWrites();
  }

  private Operation<?> listOfGets() throws IOException {
    List<Get> gets = onDistinctRows(reads::get);
    return switch (dice.below(4)) {
      case 0 -> of("exists(List)", gets, (side, it) -> Arrays.toString(side.table().exists(it)));
      case 1 -> each("async exists(List)", gets, (side, it) -> async(side).exists(it));
      case 2 -> each("async get(List)", gets, (side, it) -> async(side).get(it));
      default -> of("get(List)", gets, (side, it) -> List.of(side.table().get(it)));
    };
  }

  private Operation<?> syncWrite(byte[] row) throws IOException {
    return switch (dice.below(16)) {
      case 0, 1, 2 -> of("delete", writes.delete(row), run((side, it) -> side.table().delete(it)));
      case 3, 4, 5 -> of("append", writes.append(row), (side, it) -> side.table().append(it));
      case 6 ->
          dice.coin()
              ? of("increment", writes.incrementOfDocument(row), (s, it) -> s.table().increment(it))
              : of(
                  "incrementColumnValue",
                  writes.increment(row),
                  (side, it) ->
                      side.table()
                          .incrementColumnValue(
                              row, it.getFamilyCellMap().firstKey(), Schema.COUNTER, 1));
      case 7, 8 -> of("mutateRow", writes.rowMutations(row), (s, it) -> s.table().mutateRow(it));
      default -> of("put", writes.put(row), run((side, it) -> side.table().put(it)));
    };
  }

  private Operation<?> asyncWrite(byte[] row) throws IOException {
    return switch (dice.below(16)) {
      case 0, 1, 2 -> of("async delete", writes.delete(row), (s, it) -> async(s).delete(it).get());
      case 3, 4, 5 -> of("async append", writes.append(row), (s, it) -> async(s).append(it).get());
      case 6 ->
          of(
              "async increment",
              dice.coin() ? writes.increment(row) : writes.incrementOfDocument(row),
              (side, it) -> async(side).increment(it).get());
      case 7, 8 ->
          of("async mutateRow", writes.rowMutations(row), (s, it) -> async(s).mutateRow(it).get());
      default -> of("async put", writes.put(row), (side, it) -> async(side).put(it).get());
    };
  }

  private Operation<?> conditional(byte[] row) throws IOException {
    if (dice.percent(70)) {
      CheckAndMutate action = writes.conditional(row);
      return dice.coin()
          ? of("checkAndMutate", action, (side, it) -> side.table().checkAndMutate(it))
          : of("async checkAndMutate", action, (side, it) -> async(side).checkAndMutate(it).get());
    }
    CheckAndMutate action = writes.olderConditional(row);
    return switch (dice.below(3)) {
      case 0 -> of("checkAndPut and its kin", action, OlderConditions::viaArguments);
      case 1 -> of("checkAndMutate builder", action, OlderConditions::viaBuilder);
      default ->
          of(
              "async checkAndMutate builder",
              action,
              (side, it) -> OlderConditions.viaAsyncBuilder(side, it).get());
    };
  }

  private Operation<?> listOfWrites() throws IOException {
    return switch (dice.below(14)) {
      case 0 -> of("put(List)", onDistinctRows(writes::put), run((s, it) -> s.table().put(it)));
      case 1 ->
          of(
              "delete(List)",
              onDistinctRows(writes::delete),
              run((side, it) -> side.table().delete(new ArrayList<>(it))));
      case 2 -> each("async put(List)", onDistinctRows(writes::put), (s, it) -> async(s).put(it));
      case 3 ->
          of(
              "async deleteAll",
              onDistinctRows(writes::delete),
              (side, it) -> async(side).deleteAll(it).get());
      case 4 ->
          of(
              "checkAndMutate(List)",
              onDistinctRows(this::neverRefusedConditional),
              (side, it) -> side.table().checkAndMutate(it));
      case 5 ->
          each(
              "async checkAndMutate(List)",
              onDistinctRows(writes::conditional),
              (side, it) -> async(side).checkAndMutate(it));
      case 6, 7 -> new Operation<>("batch", onDistinctRows(this::anyAction), Operations::batch);
      case 8, 9 ->
          each("async batch", onDistinctRows(this::anyAction), (s, it) -> async(s).batch(it));
      case 10 -> each("async mutator", onDistinctRows(writes::putOrDelete), Operations::buffer);
      default -> of("mutator", mutatorInput(), run(Operations::mutateInOrder));
    };
  }

  private Row anyAction(byte[] row) throws IOException {
    return switch (dice.below(8)) {
      case 0 -> reads.harmlessGet(row);
      case 1 -> writes.rowMutations(row);
      case 2, 3 -> writes.conditional(row);
      default -> writes.mutation(row);
    };
  }

  /** For the one method that hides the outcome of all its actions when one of them fails. */
  private CheckAndMutate neverRefusedConditional(byte[] row) throws IOException {
    CheckAndMutate action;
    do {
      action = writes.olderConditional(row);
    } while (action.hasFilter() && Refusals.reshapesByValue(action.getFilter()));
    return action;
  }

  private List<Mutation> mutatorInput() throws IOException {
    List<Mutation> all = new ArrayList<>();
    for (byte[] row : dice.distinct(Schema.ROWS, dice.between(1, 3))) {
      switch (dice.below(8)) {
        case 0, 1, 2 -> all.addAll(writes.sequence(row));
        case 3 -> all.add(writes.increment(row));
        default -> all.add(writes.putOrDelete(row));
      }
    }
    return all;
  }

  /** The guarded mutator keeps each row's program order. The stock one must be made to. */
  private static void mutateInOrder(Side side, List<Mutation> mutations) throws IOException {
    try (BufferedMutator mutator = side.connection().getBufferedMutator(side.name())) {
      for (Mutation mutation : mutations) {
        mutator.mutate(mutation);
        if (!side.guarded()) {
          mutator.flush();
          Timeline.nextMillisecond();
        }
      }
    }
  }

  private static List<CompletableFuture<Void>> buffer(Side side, List<Mutation> mutations) {
    try (AsyncBufferedMutator mutator = side.asyncConnection().getBufferedMutator(side.name())) {
      return mutator.mutate(mutations);
    }
  }

  private static List<?> batch(Side side, List<Row> actions)
      throws IOException, InterruptedException {
    Object[] outcomes = new Object[actions.size()];
    List<Row> reported = new ArrayList<>();
    try {
      side.table().batch(actions, outcomes);
    } catch (RetriesExhaustedWithDetailsException e) {
      for (int i = 0; i < e.getNumExceptions(); i++) {
        reported.add(e.getRow(i));
      }
    } catch (RetriesExhaustedException e) {
      // HBase 3 names the failed actions only in its message.
      if (ClientVersion.IS_HBASE_2
          || Arrays.stream(outcomes).noneMatch(Throwable.class::isInstance)) {
        throw e;
      }
      return Arrays.asList(outcomes);
    }
    for (int i = 0; i < outcomes.length; i++) {
      Row action = actions.get(i);
      if (outcomes[i] instanceof Throwable != reported.stream().anyMatch(row -> row == action)) {
        outcomes[i] = "the exception disagrees with the outcome " + outcomes[i];
      }
    }
    return Arrays.asList(outcomes);
  }

  private AsyncTable<?> async(Side side) {
    return pooled ? side.pooled() : side.async();
  }

  private interface ForRow<A> {
    A build(byte[] row) throws IOException;
  }

  private <A> List<A> onDistinctRows(ForRow<A> action) throws IOException {
    List<A> actions = new ArrayList<>();
    for (byte[] row : dice.distinct(Schema.ROWS, dice.between(1, 4))) {
      actions.add(action.build(row));
    }
    return actions;
  }

  private interface VoidCall<A> {
    void send(Side side, A action) throws IOException;
  }

  private static <A> Operation.SingleCall<A> run(VoidCall<A> call) {
    return (side, action) -> {
      call.send(side, action);
      return "done";
    };
  }

  private interface AsyncCall<A> {
    List<? extends CompletableFuture<?>> send(Side side, List<A> actions);
  }

  private static <A> Operation<A> each(String kind, List<A> all, AsyncCall<A> call) {
    return new Operation<>(
        kind,
        all,
        (side, actions) ->
            call.send(side, actions).stream().map(it -> Operation.outcome(it::get)).toList());
  }
}
