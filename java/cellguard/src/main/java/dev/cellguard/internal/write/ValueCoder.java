package dev.cellguard.internal.write;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Blocks;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.SizeRules;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.external.Upload;
import dev.cellguard.internal.support.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one value into coded blocks, a window at a time. It holds them while they may still stay in
 * the row, and from then on passes them straight to an object.
 */
final class ValueCoder {
  private static final int ARRAY_WINDOW_BYTES = 32 << 20;
  private static final int STREAM_WINDOW_BYTES = Workers.CODERS << 20;
  private static final long NEVER = 0;
  private static final long ALWAYS = 1;

  private final Mutation mutation;
  private final Cell source;
  private final int keyBytes;
  private final long limitBytes;
  private final Settings settings;
  private final Workers workers;
  private final ObjectPolicy objects;
  private final List<ByteBuffer> held = new ArrayList<>();
  private final AtomicLong storedBytes = new AtomicLong();

  private long externalAboveBytes;
  private @Nullable String objection;
  private @Nullable Upload upload;
  private int blockBytes;
  private byte[] preview = {};
  private long[] entries = {};
  private int blockCount;
  private long valueBytes;

  private interface Feed {
    void run() throws IOException;
  }

  /** Prepares to code one value of the mutation so that no cell passes {@code limitBytes}. */
  ValueCoder(
      Mutation mutation,
      Cell source,
      long limitBytes,
      Settings settings,
      Workers workers,
      ObjectPolicy objects) {
    this.mutation = mutation;
    this.source = source;
    this.keyBytes =
        source.getSerializedSize() - source.getValueLength() - source.getQualifierLength();
    this.limitBytes = limitBytes;
    this.settings = settings;
    this.workers = workers;
    this.objects = objects;
    this.externalAboveBytes =
        settings.externalRoot.isPresent() ? settings.externalThresholdBytes : NEVER;
  }

  /** Codes the cell's own value. Raw blocks stay in the caller's array. */
  EncodedValue code() throws IOException {
    byte[] array = source.getValueArray();
    int length = source.getValueLength();
    return code(
        length,
        () -> {
          int window = wholeBlocks(ARRAY_WINDOW_BYTES);
          for (long at = 0; at < length; at += window) {
            add(array, source.getValueOffset() + (int) at, (int) Math.min(window, length - at));
          }
        });
  }

  /** Codes what a stream holds, which is {@code length} bytes unless that is negative. */
  @SuppressWarnings("ByteBufferBackingArray") // Only asks whose array it is.
  EncodedValue code(InputStream in, long length) throws IOException {
    return code(
        length,
        () -> {
          byte[] window = new byte[wholeBlocks(STREAM_WINDOW_BYTES)];
          for (int filled = window.length; filled == window.length; ) {
            filled = MeteredInput.fill(in, window, 0);
            int kept = held.size();
            add(window, 0, filled);
            for (int index = kept; index < held.size(); index++) {
              ByteBuffer block = held.get(index);
              if (block.array() == window) {
                held.set(index, ByteBuffer.wrap(Bytes.getBytes(block)));
              }
            }
          }
        });
  }

  private EncodedValue code(long length, Feed feed) throws IOException {
    boolean coded = false;
    try {
      chooseBlockSize(length);
      feed.run();
      Placement placement = placement();
      if (upload != null) {
        upload.complete();
      }
      coded = true;
      long[] table = Arrays.copyOf(entries, blockCount);
      return new EncodedValue(
          source, preview, placement, valueBytes, blockBytes, table, held, upload);
    } finally {
      if (!coded && upload != null) {
        upload.discard();
      }
    }
  }

  private void chooseBlockSize(long length) throws IOException {
    blockBytes = SizeRules.blockBytes(limitBytes, keyBytes, settings.chunkBytes);
    if (externalAboveBytes != NEVER && length > 0) {
      int needed =
          SizeRules.objectBlockBytes(limitBytes, keyBytes, source.getQualifierLength(), length);
      if (needed > blockBytes && mayLeaveRow()) {
        // Such a block may not fit in a chunk.
        blockBytes = needed;
        externalAboveBytes = ALWAYS;
      }
    }
  }

  private int wholeBlocks(int bytes) {
    return Math.max(1, bytes / blockBytes) * blockBytes;
  }

  /** Codes the next blocks, of which only the value's last may be short. */
  private void add(byte[] array, int offset, int length) throws IOException {
    if (valueBytes == 0) {
      preview = Arrays.copyOfRange(array, offset, offset + Marks.PREVIEW_BYTES);
    }
    ByteBuffer[] blocks = new ByteBuffer[(length + blockBytes - 1) / blockBytes];
    if (entries.length < blockCount + blocks.length) {
      entries = Arrays.copyOf(entries, 2 * blockCount + blocks.length);
    }
    workers.forEach(
        blocks.length,
        Workers.CODERS,
        step -> {
          int start = offset + step * blockBytes;
          int bytes = Math.min(blockBytes, offset + length - start);
          long[] entry = new long[1];
          byte[] packed = Blocks.encodeBlock(array, start, bytes, settings.compress, entry);
          entries[blockCount + step] = entry[0];
          blocks[step] =
              packed == null ? ByteBuffer.wrap(array, start, bytes) : ByteBuffer.wrap(packed);
          // Throws as soon as the value cannot fit, without coding the rest.
          isExternal(storedBytes.addAndGet(blocks[step].remaining()));
        });
    blockCount += blocks.length;
    valueBytes += length;
    held.addAll(Arrays.asList(blocks));
    if (upload == null && isExternal(storedBytes.get()) && mayLeaveRow()) {
      upload = objects.store().create();
    }
    // Throws once the block table has outgrown its cell, which an endless stream would not notice.
    placement();
    if (upload != null) {
      for (ByteBuffer block : held) {
        upload.write(block);
      }
      held.clear();
    }
  }

  private boolean mayLeaveRow() throws IOException {
    objection = objects.objection(mutation, source);
    if (objection != null) {
      externalAboveBytes = NEVER;
    }
    return objection == null;
  }

  private boolean isExternal(long bytes) throws IOException {
    if (objection != null && bytes > settings.inRowMaxBytes) {
      throw new RefusedException(
          "the value needs more than "
              + settings.inRowMaxBytes
              + " bytes in its row, which is cellguard.inrow.max, and cannot go to"
              + " cellguard.external.root because "
              + objection
              + "; raise that limit or store less");
    }
    return SizeRules.isExternal(settings.inRowMaxBytes, externalAboveBytes, bytes);
  }

  private Placement placement() throws IOException {
    isExternal(storedBytes.get());
    return SizeRules.placement(
        limitBytes,
        keyBytes,
        source.getQualifierLength(),
        settings.inRowMaxBytes,
        externalAboveBytes,
        blockCount,
        storedBytes.get());
  }
}
