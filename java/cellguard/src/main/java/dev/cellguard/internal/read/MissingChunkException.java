package dev.cellguard.internal.read;

import dev.cellguard.internal.codec.Envelope;
import java.io.IOException;

/** A chunk or object was not there. {@link MissingBlocks} tells a race from damage. */
public final class MissingChunkException extends IOException {
  private static final long serialVersionUID = 1L;

  private final transient Envelope envelope;

  MissingChunkException(Envelope envelope, int index) {
    this(envelope, "chunk " + (index + 1) + " of " + envelope.blockCount() + " is missing");
  }

  MissingChunkException(Envelope envelope, String what) {
    super(what);
    this.envelope = envelope;
  }

  Envelope envelope() {
    return envelope;
  }
}
