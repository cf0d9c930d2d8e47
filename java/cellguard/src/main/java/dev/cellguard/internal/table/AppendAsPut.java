package dev.cellguard.internal.table;

import static java.util.Objects.requireNonNull;

import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.internal.backend.RegionAwayException;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.external.Upload;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.read.MissingChunkException;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import dev.cellguard.internal.write.EncodedWrite;
import dev.cellguard.internal.write.SizeRefusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.io.TimeRange;
import org.jspecify.annotations.Nullable;

/**
 * Serves an Append that takes one cell past the server's limit, or that meets a chunked value. It
 * reads the value, and puts the longer one unless the cell has changed meanwhile. The Append's
 * other columns go in the same atomic step.
 */
final class AppendAsPut {
  private static final int MAX_ATTEMPTS = 1000;

  private final TableOperations table;
  private final StoredTable cells;
  private final Append append;
  private final Cell delta;
  private final @Nullable Append rest;
  private final Appends owner;
  private boolean givesUp;

  /** Set from the time that a Put may have been applied until it is known that it was not. */
  private @Nullable SentPut sent;

  /** A Put that has gone out, and what is known of its fate. */
  private static final class SentPut {
    final CheckAndMutate write;
    final EncodedWrite encoded;
    final Request request;
    final Cell longer;
    @Nullable CheckAndMutateResult answer;
    @Nullable OutcomeUnknownException lostReply;
    @Nullable CheckAndMutateResult outcome;

    SentPut(CheckAndMutate write, EncodedWrite encoded, Cell longer) {
      this.write = write;
      this.encoded = encoded;
      this.request = encoded.toRequest();
      this.longer = longer;
    }
  }

  AppendAsPut(TableOperations table, Appends owner, Append append, Cell delta) throws IOException {
    this.table = table.inline();
    this.cells = new StoredTable(this.table);
    this.owner = owner;
    this.append = append;
    this.delta = delta;
    Append others = Copies.withOptions(new Append(append.getRow()), append);
    others.setTimeRange(append.getTimeRange().getMin(), append.getTimeRange().getMax());
    for (Cell cell : Copies.cellsOf(append)) {
      if (cell != delta) {
        others.add(cell);
      }
    }
    this.rest = others.isEmpty() ? null : others;
  }

  boolean mayBeApplied() {
    return sent != null;
  }

  /**
   * Returns the Append's result, or null if nothing was written and it should be sent as it is.
   * After a {@link RegionAwayException}, another call goes on from where this one stopped.
   */
  @Nullable Result run() throws IOException {
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      if (sent == null) {
        Cell tagged = cells.readNewest(delta, append.getTimeRange());
        if (!AppendRoom.overflows(table, append, delta, tagged) && !isBetterAsPut(tagged)) {
          return null;
        }
        Cell longer = longer(tagged);
        sent = longer == null ? null : tryPut(tagged, longer);
      }
      Result result = sent == null ? null : conclude(sent);
      if (result != null || givesUp) {
        return result;
      }
    }
    throw new RefusedException(
        "Cannot append to "
            + CellNames.of(table.backend().table(), delta)
            + ": its value kept changing meanwhile; nothing was written, so try again");
  }

  /** A server carries a visibility label forward, which a Put cannot. */
  private boolean isBetterAsPut(@Nullable Cell tagged) {
    return tagged != null && Appends.isChunked(tagged) && StoredTable.canPutLike(tagged);
  }

  /** The cell that a server would build, or null if the value has just been replaced. */
  private @Nullable Cell longer(@Nullable Cell tagged) throws IOException {
    if (tagged == null) {
      return delta;
    }
    Cell current;
    try {
      current = cells.decode(tagged);
    } catch (MissingChunkException miss) {
      current = cells.readTrue(delta, append.getTimeRange());
      Cell now = cells.readNewest(delta, append.getTimeRange());
      if (now == null || !CellUtil.matchingValue(now, tagged)) {
        return null;
      }
    }
    boolean isAhead = tagged.getTimestamp() >= System.currentTimeMillis();
    long timestamp = isAhead ? tagged.getTimestamp() + 1 : HConstants.LATEST_TIMESTAMP;
    return Copies.withValue(delta, timestamp, Appends.join(current, CellUtil.cloneValue(delta)));
  }

  /** Returns null if the server has stated a lower limit. */
  private @Nullable SentPut tryPut(@Nullable Cell tagged, Cell longer) throws IOException {
    Put put = tagged == null ? new Put(append.getRow()) : cells.putLike(tagged);
    Copies.withOptions(put, append).add(longer);
    List<Mutation> mutations = new ArrayList<>(Collections.singleton(put));
    if (rest != null) {
      mutations.add(new Append(rest).setReturnResults(true));
    }
    CheckAndMutate write =
        CheckAndMutate.newBuilder(append.getRow())
            .ifEquals(
                CellUtil.cloneFamily(delta),
                CellUtil.cloneQualifier(delta),
                tagged == null ? HConstants.EMPTY_BYTE_ARRAY : CellUtil.cloneValue(tagged))
            .timeRange(append.getTimeRange())
            .build(RowMutations.of(mutations));
    long limitBytes = table.encoder().limits().cellBytes(table.settings().clientCellLimitBytes);
    SentPut attempt = new SentPut(write, table.encoder().encode(write, limitBytes), longer);
    table.encoder().weigh(attempt.request.row());
    try {
      attempt.answer = Futures.await(table.backend().send(attempt.request)).verdict();
    } catch (OutcomeUnknownException lost) {
      attempt.lostReply = lost;
    } catch (IOException e) {
      SizeRefusal refusal = SizeRefusal.in(e);
      if (refusal == null) {
        throw e;
      }
      long knownBytes = table.encoder().limits().serverCellBytes();
      table.encoder().limits().learn(refusal);
      // A refusal that teaches nothing is of one of the other columns.
      givesUp = table.encoder().limits().serverCellBytes() >= knownBytes;
      return null;
    }
    return attempt;
  }

  /** Returns null if the cell had changed. */
  private @Nullable Result conclude(SentPut put) throws IOException {
    CheckAndMutateResult outcome = put.outcome;
    if (outcome == null) {
      outcome = outcomeOf(put);
      put.outcome = outcome;
      put.encoded.uploads().forEach(Upload::release);
      if (!outcome.isSuccess()) {
        sent = null;
        return null;
      }
      table.noteApplied(put.write, put.encoded);
    }
    return resultOf(put.request, put.longer, outcome.getResult());
  }

  /** Settles a lost reply, and a false that the stock client's own retry may have caused. */
  private CheckAndMutateResult outcomeOf(SentPut put) throws IOException {
    CheckAndMutateResult answer = put.answer;
    if (answer == null) {
      if (rest == null && timestampOf(put.request) != null) {
        return new CheckAndMutateResult(true, null);
      }
      throw requireNonNull(put.lostReply);
    }
    if (answer.isSuccess() || !table.backend().mayReplay()) {
      return answer;
    }
    boolean isApplied = timestampOf(put.request) != null;
    Envelope written = envelopeOf(put.request);
    boolean leavesLabel = written != null && written.placement() != Placement.INLINE;
    if (isApplied ? rest == null : leavesLabel) {
      return new CheckAndMutateResult(isApplied, null);
    }
    throw new OutcomeUnknownException(
        "The append to "
            + CellNames.of(table.backend().table(), delta)
            + " may have been applied; read the cell before appending again",
        new IOException("its condition failed on a table that retries by itself"));
  }

  private Result resultOf(Request request, Cell longer, @Nullable Result ofRest)
      throws IOException {
    List<Cell> result = new ArrayList<>();
    if (rest != null && ofRest != null) {
      Result resolved = owner.resolve(ofRest);
      result.addAll(resolved.isEmpty() ? Collections.emptyList() : resolved.listCells());
    }
    if (append.isReturnResults()) {
      Long traced = timestampOf(request);
      Cell newest = traced == null ? cells.readNewest(delta, TimeRange.allTime()) : null;
      long timestamp =
          traced != null
              ? traced
              : newest != null ? newest.getTimestamp() : System.currentTimeMillis();
      result.add(new KeyValue(Copies.withValue(longer, timestamp, CellUtil.cloneValue(longer))));
    }
    result.sort(CellComparator.getInstance());
    return Result.create(result);
  }

  /** The timestamp of any trace that the request's write has left, or null. */
  private @Nullable Long timestampOf(Request request) throws IOException {
    Envelope written = envelopeOf(request);
    if (written == null) {
      return null;
    }
    Get get = new Get(append.getRow()).addFamily(CellUtil.cloneFamily(delta));
    get.setFilter(StoredFilters.tracesOf(written.names(), CellUtil.cloneQualifier(delta)));
    Result traces = table.backend().get(RawGet.of(get));
    return (traces.isEmpty() ? Stream.<Cell>empty() : traces.listCells().stream())
        .map(Cell::getTimestamp)
        .min(Long::compare)
        .orElse(null);
  }

  private static @Nullable Envelope envelopeOf(Request request) throws IOException {
    Cell first = Copies.cellsOf(Actions.mutationsOf(request.row()).get(0)).get(0);
    return Envelope.parse(first);
  }
}
