package dev.cellguard.internal.read;

import dev.cellguard.internal.codec.Envelope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** Where an envelope's chunks come from. Safe on several threads at once. */
interface ChunkSource {
  /**
   * The stored blocks from {@code from} up to {@code to}.
   *
   * @throws MissingChunkException if one is not there
   */
  List<ByteBuffer> fetch(Envelope envelope, int from, int to) throws IOException;
}
