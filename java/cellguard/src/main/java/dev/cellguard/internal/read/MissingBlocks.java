package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.messages.ReadFailures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.jspecify.annotations.Nullable;

/**
 * The rule for a missing chunk or object, for one read of one row.
 *
 * <p>The first miss of a write is taken for a race with its replacement, and the row is read again.
 * If the same envelope is still there, a receipt decides. With one, HBase has brought back a
 * version that was reclaimed, and a {@link CarefulRead} leaves it out. Without, the value is
 * damaged. A reader that keeps losing races reads carefully too, and then cannot lose.
 */
public final class MissingBlocks {
  /** The first miss may be a stale replica's, and the second a true race just after it. */
  private static final int MISSES_OF_ONE_WRITE = 3;

  private static final int RACES_BEFORE_CARE = 3;
  private static final int MISSES_IN_ALL = 100;

  private final TableReader reader;
  private final Backend backend;
  private final Query query;
  private final List<WriteId> missed = new ArrayList<>();
  private boolean metReclaimed;
  private @Nullable Envelope contested;

  /** Starts with no misses. {@code query} lends its options to further reads. */
  public MissingBlocks(TableReader reader, Backend backend, Query query) {
    this.reader = reader;
    this.backend = backend;
    this.query = query;
  }

  /** Returns if the row should be read again, with strong consistency, and throws otherwise. */
  public void note(MissingChunkException miss) throws IOException {
    Envelope envelope = miss.envelope();
    missed.add(envelope.id());
    int misses = Collections.frequency(missed, envelope.id());
    if (misses > 1 && isReclaimed(miss)) {
      metReclaimed = true;
    } else if (misses >= MISSES_OF_ONE_WRITE) {
      throw recordDamage(miss);
    } else if (missed.size() >= RACES_BEFORE_CARE && envelope.placement() == Placement.CHUNKS) {
      boolean isOlder = contested == null || envelope.id().createdMs() < contested.id().createdMs();
      contested = isOlder ? envelope : contested;
    }
    if (missed.size() >= MISSES_IN_ALL) {
      throw ReadFailures.recordRefusal(
          backend.table(),
          envelope.cell(),
          "it is being replaced faster than it can be read; try again");
    }
  }

  /** Whether the missing blocks were removed on purpose. */
  public boolean isReclaimed(MissingChunkException miss) throws IOException {
    return new SideReads(backend, query).receiptOf(miss.envelope()) != null;
  }

  /** Whether an envelope that was read again still lacked its blocks, and had a receipt. */
  public boolean metReclaimed() {
    return metReclaimed;
  }

  /** The server's reply to a Get, had it dropped the reclaimed versions that were met. */
  public Result readAgain(Get sent) throws IOException {
    return needsCare()
        ? readCarefully(sent)
        : backend.get(new Get(sent).setConsistency(Consistency.STRONG).setReplicaId(-1));
  }

  /** The same for a strongly consistent scan of one whole row. */
  Result readAgain(Scan sent) throws IOException {
    return needsCare() ? readCarefully(sent) : backend.scanRow(sent);
  }

  /** The server's reply to a Get, had it dropped every reclaimed version. */
  public Result readCarefully(Get sent) throws IOException {
    return readCarefully(new Scan(sent));
  }

  /** The same for a strongly consistent scan of one whole row. */
  Result readCarefully(Scan sent) throws IOException {
    return new CarefulRead(reader, backend, sent, contested).run();
  }

  /** What a stream throws, since it cannot start over. */
  IOException endOfStream(MissingChunkException miss) throws IOException {
    return isReclaimed(miss) || !new SideReads(backend, query).isAtItsTimestamp(miss.envelope())
        ? new ReplacedException(backend.table(), miss.envelope().cell())
        : recordDamage(miss);
  }

  private boolean needsCare() {
    return metReclaimed || contested != null;
  }

  private IOException recordDamage(MissingChunkException miss) throws IOException {
    Envelope envelope = miss.envelope();
    boolean isAppendAlone =
        envelope.tailBytes() > 0
            && envelope.formatVersion() > 1
            && envelope.placement() == Placement.CHUNKS
            && !new SideReads(backend, query).hasLabel(envelope);
    return isAppendAlone
        ? ReadFailures.recordRefusal(
            backend.table(),
            envelope.cell(),
            "it is the result of an Append, and this cluster lacks the value that was appended to."
                + " If the Append was replicated, the whole value follows it, so read again later;"
                + " otherwise put the value again")
        : ReadFailures.recordCorruption(
            backend.table(), envelope.cell(), String.valueOf(miss.getMessage()));
  }
}
