package dev.cellguard.internal.table;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.external.Upload;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import dev.cellguard.internal.retry.RetryErrors;
import dev.cellguard.internal.write.EncodedWrite;
import dev.cellguard.internal.write.SizeRefusal;
import dev.cellguard.internal.write.WriteEncoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.jspecify.annotations.Nullable;

/** Any action but a Get: a mutation, several of one row, or either under a condition. */
final class WriteCall extends Call {
  /** One refusal teaches the limit. The rest allow for servers that disagree about it. */
  private static final int MAX_SIZE_REFUSALS = 4;

  private final TableOperations table;
  private final WriteEncoder encoder;
  private final long clientLimitBytes;
  private final List<Mutation> mutations;
  private final @Nullable Condition condition;
  private final @Nullable Appends appends;
  private final List<Upload> uploads = new ArrayList<>(0);
  private @Nullable EncodedWrite sent;
  private boolean isApplied;
  private boolean failedOnAWideCell;
  private int sizeRefusals;

  /** With no {@code condition}, any that the action has goes to the server as it is. */
  WriteCall(
      TableOperations table, Row action, @Nullable Condition condition, long clientLimitBytes) {
    super(action);
    this.table = table;
    this.encoder = table.state().encoder;
    this.clientLimitBytes = clientLimitBytes;
    this.mutations = Actions.mutationsOf(action);
    this.condition = condition;
    this.appends = Appends.in(table, mutations);
  }

  @Override
  boolean preparesQuickly() {
    long limitBytes = encoder.limits().cellBytes(clientLimitBytes);
    for (Mutation mutation : mutations) {
      if (encoder.encodes(mutation, limitBytes)) {
        return false;
      }
    }
    return (condition == null || !condition.mustReadFirst())
        && !mayMeetObstacles()
        && !ReclaimedCopies.mayBeAmong(table, mutations)
        && !LimitProbe.isNeeded(table, mutations, clientLimitBytes)
        && (appends == null || !appends.needsRoom());
  }

  @Override
  void prepare() throws IOException {
    Result appended = appends != null && appends.needsRoom() ? appends.makeRoom(action) : null;
    if (appended != null) {
      complete(Reply.of(appended));
      return;
    }
    Row wanted = condition == null ? action : condition.toSend();
    if (wanted != null && mayMeetObstacles() && Obstacles.clear(table.impatient(), action)) {
      wanted = condition == null ? action : condition.toSend();
    }
    if (wanted == null) {
      complete(Reply.of(new CheckAndMutateResult(false, null)));
      return;
    }
    if (appends != null) {
      wanted = appends.askingForResults(wanted);
    }
    if (ReclaimedCopies.mayBeAmong(table, mutations)) {
      wanted = ReclaimedCopies.withTrueValues(table.impatient(), wanted);
    }
    if (LimitProbe.isNeeded(table, mutations, clientLimitBytes)) {
      LimitProbe.run(table, mutations);
    }
    EncodedWrite write = encoder.encode(wanted, encoder.plainLimit(wanted, clientLimitBytes));
    uploads.addAll(write.uploads());
    Request encoded = write.toRequest();
    requestBytes = encoder.weigh(encoded.row());
    if (clientLimitBytes > 0
        && action instanceof Put
        && encoder.cannotFit((Put) action, clientLimitBytes)) {
      // The stock client is about to throw.
      encoder.rules().countRefusal();
    }
    sent = write;
    request = encoded;
  }

  /** A write whose condition is about stored bytes knows what it is meeting. */
  private boolean mayMeetObstacles() {
    return failedOnAWideCell
        || (Obstacles.mayBeBefore(table, action)
            && (condition != null || !(action instanceof CheckAndMutate)));
  }

  @Override
  boolean finishesQuickly(Reply reply) {
    return uploads.isEmpty()
        && (condition == null || !condition.looksIfFalse() || reply.verdict().isSuccess())
        && (appends == null || !(appends.needsTidying() || Appends.mayHaveEnvelope(reply.cells())));
  }

  @Override
  @Nullable Reply finish(Reply reply) throws IOException {
    Reply outcome = outcomeOf(reply);
    if (appends != null && outcome != null) {
      appends.tidy();
    }
    return outcome;
  }

  private @Nullable Reply outcomeOf(Reply reply) throws IOException {
    // Not removed on a failed condition, which may be a retry of a write that succeeded.
    uploads.forEach(Upload::release);
    uploads.clear();
    if (condition != null && !reply.verdict().isSuccess()) {
      return condition.mayHaveFailedOnEnvelope() ? null : reply;
    }
    EncodedWrite applied = sent;
    if (applied != null) {
      sent = null;
      isApplied = true;
      table.noteApplied(action, applied);
      Obstacles.sweepAfter(table, action);
      if (applied.hasChunks()) {
        table.state().appendCaution.noteChunks();
      }
    }
    Result stored = reply.cells();
    if (appends == null || stored == null) {
      return reply;
    }
    Result result = appends.resolve(stored);
    if (condition == null) {
      return Reply.of(result);
    }
    // The stock client sends a conditional RowMutations as a batch, even on its own.
    Reply outcome = Reply.of(Copies.withResult(reply.verdict(), result));
    return ((CheckAndMutate) action).getAction() instanceof RowMutations
        ? asPartOfBatch(outcome)
        : outcome;
  }

  @Override
  boolean mayBeApplied() {
    return isApplied || (appends != null && appends.mayBeApplied());
  }

  @Override
  void giveUp(Throwable failure) {
    if (!mayBeApplied()) {
      completeExceptionally(failure);
      return;
    }
    if (isApplied && appends != null) {
      appends.abandon(failure);
    }
    completeExceptionally(RetryErrors.unknown(table.backend().table(), action, failure));
  }

  /** In a batch, a conditional write that returns no cells has no result at all. */
  @Override
  Reply asPartOfBatch(Reply outcome) {
    Result result = condition == null ? null : outcome.cells();
    return result != null && result.isEmpty()
        ? Reply.of(Copies.withResult(outcome.verdict(), null))
        : outcome;
  }

  /** One oversized cell also fails its neighbours in a batch, and they too are sent again. */
  @Override
  void recover(Throwable failure) throws Throwable {
    SizeRefusal refusal = SizeRefusal.in(failure);
    if (refusal != null) {
      encoder.limits().learn(refusal);
      if (appends != null && appends.mayFitAfter(refusal)) {
        return;
      }
      long limitBytes = encoder.limits().serverCellBytes();
      boolean hopeless =
          refusal.ofAppendedValue()
              || mutations.stream().anyMatch(mutation -> encoder.cannotFit(mutation, limitBytes));
      if (!hopeless && ++sizeRefusals <= MAX_SIZE_REFUSALS) {
        return;
      }
      encoder.rules().countRefusal();
    }
    if (!failedOnAWideCell && Obstacles.mayHaveCaused(failure)) {
      failedOnAWideCell = true;
      return;
    }
    throw failure instanceof RetriesExhaustedWithDetailsException
        ? withCallersMutations((RetriesExhaustedWithDetailsException) failure)
        : failure;
  }

  /** The stock client lists the mutations of a failed RowMutations as it was given them. */
  private Throwable withCallersMutations(RetriesExhaustedWithDetailsException failure) {
    List<Mutation> stored = Actions.mutationsOf(requireNonNull(request).row());
    if (failure.getCauses() == null || stored.equals(mutations)) {
      return failure;
    }
    return BatchFailures.relabel(
        failure,
        row -> {
          for (int i = 0; i < stored.size(); i++) {
            if (stored.get(i) == row) {
              return mutations.get(i);
            }
          }
          return row;
        });
  }
}
