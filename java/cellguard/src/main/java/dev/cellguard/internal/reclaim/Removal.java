package dev.cellguard.internal.reclaim;

import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.requests.CellTags;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RowMutations;

/**
 * The mutations that reclaim dead {@link BlockSet}s of one family. It does no I/O.
 *
 * <p>None is logged. They share a memstore with whatever killed the values, so a crash takes both
 * or neither, and they do not replicate to a peer, where the same values may be alive.
 */
final class Removal {
  private final byte[] family;
  private final Put put;
  private final Delete delete;
  private final List<Put> receipts = new ArrayList<>();
  private final List<WriteId> ids = new ArrayList<>();
  private long bytes;

  Removal(byte[] row, byte[] family) {
    this.family = family;
    this.put = new Put(row).setDurability(Durability.SKIP_WAL);
    this.delete = new Delete(row).setDurability(Durability.SKIP_WAL);
  }

  /** Adds what a set's fate calls for, which may be nothing. */
  void add(BlockSet set, Evidence.Fate fate, Evidence evidence, long nowMs) {
    boolean isGone = fate == Evidence.Fate.GONE;
    if (fate == Evidence.Fate.LIVE || (isGone ? set.awaitsCompaction() : !set.isIntact)) {
      return;
    }
    ids.add(set.id);
    bytes += set.bytes();
    long hiddenFrom = evidence.hiddenFrom(set);
    for (byte[] name : set.needsErasing() ? set.cellNames() : Collections.<byte[]>emptySet()) {
      // A family that keeps deleted cells gives space back only for an emptied one, but may still
      // show a stored envelope to a read of the past.
      if (fate != Evidence.Fate.STORED) {
        set.timestamps.forEach(at -> put.addColumn(family, name, at, HConstants.EMPTY_BYTE_ARRAY));
      }
      // A shadowed write comes out on top if a peer sends it again, and then needs its chunks.
      if (fate != Evidence.Fate.SHADOWED) {
        delete.addColumns(family, name, hiddenFrom);
      }
    }
    // The receipt outlasts the markers, which would mask the chunks of a write that is sent again.
    if (isGone && (set.mustLeaveNothing || !set.needsErasing())) {
      delete.addColumns(family, set.names().receipt, hiddenFrom);
    } else if (set.isIntact) {
      byte[] receipt = set.label.toReceipt(nowMs, evidence.olderAndDead(set));
      Put own = new Put(put.getRow()).setDurability(Durability.SKIP_WAL);
      own.addColumn(family, set.names().receipt, set.timestamps.last(), receipt);
      // Whoever may read the envelope must see its receipt.
      receipts.add(set.tagged == null ? own : CellTags.withAclOf(set.tagged, own));
    }
  }

  /** The writes that it touches. */
  List<WriteId> ids() {
    return ids;
  }

  /** The length of the chunks that it frees. */
  long bytes() {
    return bytes;
  }

  RowMutations mutations() throws IOException {
    List<Mutation> all = new ArrayList<>();
    all.add(put);
    all.addAll(receipts);
    all.add(delete);
    all.removeIf(Mutation::isEmpty);
    return RowMutations.of(all);
  }
}
