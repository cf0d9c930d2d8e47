package dev.cellguard.internal.reclaim;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.filter.StoredFilters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** A row's chunks and envelopes, from one read so that no write falls between the two. */
final class RowInventory {
  private final Map<WriteId, List<Cell>> chunks = new HashMap<>();
  private final Map<WriteId, List<Envelope>> envelopes = new HashMap<>();
  private final Set<WriteId> held = new HashSet<>();
  private final List<Cell> userMarkers = new ArrayList<>();

  /**
   * Lists a row. It throws on an envelope that it cannot read, which might own any of the chunks.
   *
   * @param byValue whether the server may pick envelopes out by value, which it cannot under MOB
   */
  RowInventory(Backend backend, byte[] row, boolean byValue) throws IOException {
    Scan scan =
        new Scan()
            .withStartRow(row)
            .withStopRow(row, true)
            .setRaw(true)
            .readAllVersions()
            .setCacheBlocks(false)
            .setFilter(StoredFilters.inventory(byValue));
    Result listing = backend.scanRow(scan);
    Cell chunkMarker = null;
    for (Cell cell : listing.isEmpty() ? new Cell[0] : listing.rawCells()) {
      boolean isPut = cell.getType() == Cell.Type.Put;
      if (!Marks.isReserved(cell)) {
        if (isPut) {
          addEnvelope(cell);
        } else {
          userMarkers.add(cell);
        }
      } else if (!isPut) {
        chunkMarker = cell;
      } else if (chunkMarker == null || !Erasure.masks(chunkMarker, cell)) {
        // A marker sorts just before the version that it masks, which is reclaimed already.
        addChunk(cell);
      }
    }
  }

  /** The chunks of the writes that nothing in this listing keeps alive, by write. */
  Map<WriteId, List<Cell>> dead(List<Erasure> erasures, boolean erasuresKill, long holdMs) {
    Map<WriteId, List<Cell>> dead = new HashMap<>(chunks);
    dead.keySet().removeIf(id -> !isDead(id, erasuresKill ? erasures : null, holdMs));
    return dead;
  }

  private boolean isDead(WriteId id, @Nullable List<Erasure> erasures, long holdMs) {
    List<Envelope> owners = envelopes.get(id);
    if (owners == null) {
      return !held.contains(id) || System.currentTimeMillis() - id.createdMs() > holdMs;
    }
    return erasures != null
        && owners.stream()
            .allMatch(owner -> erasures.stream().anyMatch(e -> e.killed(owner, userMarkers)));
  }

  private void addEnvelope(Cell cell) throws IOException {
    Envelope envelope = Envelope.parse(cell);
    if (envelope != null && envelope.placement() == Placement.CHUNKS) {
      envelopes.computeIfAbsent(envelope.id(), id -> new ArrayList<>()).add(envelope);
    }
  }

  private void addChunk(Cell listed) {
    WriteId id = WriteId.ofChunk(listed);
    if (id == null) {
      return;
    }
    if (CellUtil.matchingQualifier(listed, id.holdQualifier())) {
      held.add(id);
    }
    chunks.computeIfAbsent(id, unused -> new ArrayList<>()).add(listed);
  }

  /** A listed chunk's length, which the listing gives for its value. */
  static int bytes(Cell listed) {
    return listed.getValueLength() == Integer.BYTES
        ? Bytes.toInt(listed.getValueArray(), listed.getValueOffset())
        : listed.getValueLength();
  }
}
