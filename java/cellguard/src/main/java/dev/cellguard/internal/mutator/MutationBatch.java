package dev.cellguard.internal.mutator;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.retry.BackgroundBackend;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.hadoop.hbase.client.Mutation;
import org.jspecify.annotations.Nullable;

/**
 * Writes that go in one request. Guarded by the {@link MutationSender}.
 *
 * <p>A server gives one request one timestamp, under which a Delete masks a later Put. So a row
 * adds only a <i>run</i> of writes of one kind.
 */
final class MutationBatch {
  final Lanes.Server server;
  final List<Run> runs = new ArrayList<>();
  final List<Share> shares = new ArrayList<>();
  final List<Mutation> mutations = new ArrayList<>();

  /** The runs whose writes all have their outcomes, until their rows are moved on. */
  List<Run> answered = new ArrayList<>();

  @Nullable BackgroundBackend backend;
  int unansweredRuns;
  boolean holdsServer = true;

  /** Set once some write has waited for its region. The others do not wait for it after that. */
  boolean hasWaited;

  boolean isFinishing;

  private final long maxWrites;
  private final long maxBytes;
  private long bytes;

  /** One region's part of the batch. */
  static final class Share {
    final Lanes.Lane lane;
    int unsettledRuns;

    Share(Lanes.Lane lane) {
      this.lane = lane;
    }
  }

  /** One row's part: the first {@code row.sending} of its writes. */
  static final class Run {
    final RowQueue row;
    final Share share;
    final Write first;
    int count;
    int unanswered;

    Run(RowQueue row, Share share) {
      this.row = row;
      this.share = share;
      this.first = requireNonNull(row.head);
    }

    void forEach(Consumer<Write> action) {
      Write write = first;
      for (int i = 0; i < count; i++) {
        Write current = requireNonNull(write);
        write = current.next;
        action.accept(current);
      }
    }
  }

  MutationBatch(Lanes.Server server, long maxWrites, long maxBytes) {
    this.server = server;
    this.maxWrites = maxWrites;
    this.maxBytes = maxBytes;
  }

  /** Takes as many of a lane's rows as fit. Returns false if none does. */
  boolean take(Lanes.Lane lane, Queue<RowQueue> ready) {
    Share share = new Share(lane);
    while (!ready.isEmpty() && hasRoomFor(requireNonNull(ready.element().head))) {
      Run run = new Run(ready.remove(), share);
      Write write = run.first;
      do {
        mutations.add(write.sent);
        bytes += write.bytes;
        run.count++;
        write = write.next;
      } while (write != null
          && write.kind == run.first.kind
          && write.kind.travelsInRuns()
          && hasRoomFor(write));
      run.unanswered = run.count;
      run.row.sending = run.count;
      runs.add(run);
      share.unsettledRuns++;
      unansweredRuns++;
    }
    return share.unsettledRuns > 0 && shares.add(share);
  }

  private boolean hasRoomFor(Write write) {
    return mutations.isEmpty() || (mutations.size() < maxWrites && bytes + write.bytes <= maxBytes);
  }
}
