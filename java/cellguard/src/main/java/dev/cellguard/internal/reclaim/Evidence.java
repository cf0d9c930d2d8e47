package dev.cellguard.internal.reclaim;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.WriteId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.jspecify.annotations.Nullable;

/**
 * What reads have shown of the columns that a family's {@link BlockSet}s belong to, and the fate of
 * each set that follows from it. It does no I/O.
 *
 * <p>A version that a read of all versions does not return is one that HBase may drop at any
 * moment, so its blocks need not wait. How they go depends on whether HBase can show it again.
 */
final class Evidence {
  /** What has become of a set's envelope. */
  enum Fate {
    /** A read returns it, or may, or it has a tail and HBase has not dropped it yet. */
    LIVE,
    /** It is deleted, expired or surplus, and HBase has not dropped it yet. */
    STORED,
    /** Another cell has its timestamp, and no read can tell whether it still lies underneath. */
    SHADOWED,
    /** HBase no longer has it. */
    GONE
  }

  private final Map<WriteId, Cell> visibleEnvelopes = new HashMap<>();
  private final Map<WriteId, Cell> storedEnvelopes = new HashMap<>();
  private final Set<WriteId> withTails = new HashSet<>();
  private final List<Cell> returned = new ArrayList<>();
  private final SortedSet<Cell> visible = new TreeSet<>(CellComparator.getInstance());
  private final NavigableSet<Cell> stored = new TreeSet<>(CellComparator.getInstance());
  private final Map<Long, List<Cell>> putsByTimestamp = new HashMap<>();

  /** Takes a read of all versions. Throws on an envelope that might own any of the sets. */
  void addVisible(List<Cell> cells) throws IOException {
    for (Cell cell : cells) {
      visible.add(cell);
      index(cell, visibleEnvelopes);
    }
  }

  /** The set's envelope, if the read of all versions returned it. */
  @Nullable Cell visibleEnvelopeOf(BlockSet set) {
    return visibleEnvelopes.get(set.id);
  }

  /** Takes a visible envelope whose blocks were reclaimed before HBase brought it back. */
  void addReturned(Cell envelope) {
    returned.add(envelope);
  }

  /** Takes a raw read. */
  void addStored(List<Cell> cells) throws IOException {
    for (Cell cell : cells) {
      if (stored.add(cell) && cell.getType() == Cell.Type.Put) {
        putsByTimestamp.computeIfAbsent(cell.getTimestamp(), at -> new ArrayList<>()).add(cell);
      }
      index(cell, storedEnvelopes);
    }
  }

  /** Whether the reader may see the set's column at all. An authorizer can hide it whole. */
  boolean showsColumnOf(BlockSet set) {
    return stored.stream().anyMatch(set::mayBelongTo);
  }

  /** Whether a raw read of the set's column went on to a version that is older than the set. */
  boolean reachesPast(BlockSet set) {
    return stored.descendingSet().stream()
        .anyMatch(cell -> cell.getTimestamp() < set.timestamps.first() && set.mayBelongTo(cell));
  }

  Fate fateOf(BlockSet set) {
    if (visibleEnvelopes.containsKey(set.id)) {
      return Fate.LIVE;
    }
    Cell envelope = storedEnvelopes.get(set.id);
    if (envelope != null) {
      // Readers pass a returned version by, and so see a later write that it has pushed out.
      boolean isCovered =
          returned.stream()
              .anyMatch(
                  above ->
                      CellUtil.matchingColumn(above, envelope)
                          && above.getTimestamp() > envelope.getTimestamp());
      // If it came back without its chunks, its tail could pass for one that was appended since.
      return isCovered || withTails.contains(set.id) ? Fate.LIVE : Fate.STORED;
    }
    return shadowOf(set) == null ? Fate.GONE : Fate.SHADOWED;
  }

  /**
   * The timestamp of the markers that hide a set. Under {@code KEEP_DELETED_CELLS} every read of
   * the past that sees the envelope then sees the chunks too, and nobody needs the schema.
   */
  long hiddenFrom(BlockSet set) {
    Cell envelope = storedEnvelopes.get(set.id);
    long newest = Math.max(set.timestamps.last(), envelope == null ? 0 : envelope.getTimestamp());
    long from = Math.min(newest + 1, HConstants.LATEST_TIMESTAMP - 1);
    if (envelope != null) {
      for (Cell newer : stored.headSet(envelope, false).descendingSet()) {
        if (!CellUtil.matchingColumn(newer, envelope)) {
          break;
        }
        if (newer.getType() == Cell.Type.DeleteColumn) {
          return Math.max(from, newer.getTimestamp());
        }
      }
    }
    return from;
  }

  /** The next older version in the set's column, if it is dead too. */
  @Nullable Cell olderAndDead(BlockSet set) {
    Cell place = storedEnvelopes.getOrDefault(set.id, shadowOf(set));
    if (place != null) {
      for (Cell older : stored.tailSet(place, false)) {
        if (!CellUtil.matchingColumn(older, place)) {
          break;
        }
        if (older.getType() == Cell.Type.Put) {
          return visible.contains(older) ? null : older;
        }
      }
    }
    return null;
  }

  private @Nullable Cell shadowOf(BlockSet set) {
    return set.timestamps.stream()
        .flatMap(at -> putsByTimestamp.getOrDefault(at, Collections.emptyList()).stream())
        .filter(set::mayBelongTo)
        .findFirst()
        .orElse(null);
  }

  private void index(Cell cell, Map<WriteId, Cell> envelopes) throws IOException {
    Envelope envelope = Envelope.parse(cell);
    if (envelope != null) {
      envelopes.merge(envelope.id(), cell, (a, b) -> a.getTimestamp() >= b.getTimestamp() ? a : b);
      if (envelope.placement() == Placement.CHUNKS && envelope.tailBytes() > 0) {
        withTails.add(envelope.id());
      }
    }
  }
}
