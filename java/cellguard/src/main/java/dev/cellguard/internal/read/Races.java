package dev.cellguard.internal.read;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.support.Locations;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.TableName;

/** Decides, for one read of one row, when missing chunks have stopped looking like a race. */
public final class Races {
  /** The first miss may be a stale replica's, and the second a true race just after it. */
  private static final int MISSES_OF_ONE_WRITE = 3;

  private static final int MISSES_IN_ALL = 100;

  private final TableName table;
  private final List<WriteId> missed = new ArrayList<>();

  /** Starts with no misses. */
  public Races(TableName table) {
    this.table = table;
  }

  /** Returns if the row should be read again, with strong consistency, and throws otherwise. */
  public void note(MissingChunkException miss) throws IOException {
    Envelope envelope = miss.envelope();
    missed.add(envelope.id());
    if (Collections.frequency(missed, envelope.id()) >= MISSES_OF_ONE_WRITE) {
      throw Locations.corrupt(table, envelope.cell(), String.valueOf(miss.getMessage()));
    }
    if (missed.size() >= MISSES_IN_ALL) {
      throw Locations.cannotRead(
          table, envelope.cell(), "it is being replaced faster than it can be read; try again");
    }
  }
}
