package dev.cellguard.internal.external;

import dev.cellguard.internal.codec.Envelope;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stored blocks that were read last, on the heap. Objects never change, so none goes stale. */
final class BlockCache {
  /** About what a key and its entry weigh, so that tiny blocks cannot pass the bound. */
  private static final int ENTRY_BYTES = 200;

  private final long maxBytes;
  private final Map<List<Object>, byte[]> blocks = new LinkedHashMap<>(16, 0.75f, true);
  private long heldBytes;

  BlockCache(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  boolean canHold(long bytes) {
    return bytes < maxBytes;
  }

  synchronized byte @Nullable [] get(Envelope envelope, int index) {
    return blocks.isEmpty() ? null : blocks.get(key(envelope, index));
  }

  synchronized void put(Envelope envelope, int index, byte[] stored) {
    if (blocks.putIfAbsent(key(envelope, index), stored) == null) {
      heldBytes += stored.length + ENTRY_BYTES;
    }
    for (Iterator<byte[]> eldest = blocks.values().iterator(); heldBytes > maxBytes; ) {
      heldBytes -= eldest.next().length + ENTRY_BYTES;
      eldest.remove();
    }
  }

  private static List<Object> key(Envelope envelope, int index) {
    return Arrays.asList(envelope.owner(), envelope.id(), index, envelope.storedBytes(index));
  }
}
