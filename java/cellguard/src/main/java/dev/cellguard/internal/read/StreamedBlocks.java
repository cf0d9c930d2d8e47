package dev.cellguard.internal.read;

import dev.cellguard.internal.codec.ValueInput;
import java.io.IOException;

/** A stream's blocks. It cannot start over when one is missing, so it finds out why and says so. */
final class StreamedBlocks implements ValueInput.Source {
  private final BlockReader blocks;
  private final MissingBlocks rule;

  StreamedBlocks(BlockReader blocks, MissingBlocks rule) {
    this.blocks = blocks;
    this.rule = rule;
  }

  @Override
  public void read(int from, int to, byte[] target, int targetOffset) throws IOException {
    try {
      blocks.read(from, to, target, targetOffset);
    } catch (MissingChunkException miss) {
      throw rule.endOfStream(miss);
    }
  }

  @Override
  public void close() {
    blocks.close();
  }
}
