package dev.cellguard.internal.write;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.codec.Slot;
import dev.cellguard.internal.codec.ValueSealer;
import dev.cellguard.internal.concurrent.Workers;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.external.ObjectStore;
import dev.cellguard.internal.external.Upload;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.jspecify.annotations.Nullable;

/**
 * Writes one large value, from a cell or a stream, a window at a time. It holds the sealed blocks
 * while they may still stay in the row, and from then on passes them straight to an object.
 */
final class ValueWriter {
  private static final int ARRAY_WINDOW_BYTES = 16 << 20;
  private static final int STREAM_WINDOW_BYTES = Workers.CODERS << 20;

  private final Cell source;
  private final long limitBytes;
  private final Settings settings;
  private final Workers workers;
  private final @Nullable ObjectStore objects;

  private final List<byte[]> held = new ArrayList<>();
  private @Nullable Upload upload;

  private interface Feed {
    void into(ValueSealer sealer) throws IOException;
  }

  /**
   * Prepares to write one value so that no cell passes {@code limitBytes}.
   *
   * @param objects null if the value must stay in its row
   */
  ValueWriter(
      Cell source,
      long limitBytes,
      Settings settings,
      Workers workers,
      @Nullable ObjectStore objects) {
    this.source = source;
    this.limitBytes = limitBytes;
    this.settings = settings;
    this.workers = workers;
    this.objects = settings.externalRoot.isPresent() ? objects : null;
  }

  /** Writes the cell's own value. */
  EncodedValue write() throws IOException {
    byte[] array = source.getValueArray();
    int length = source.getValueLength();
    return write(
        length,
        sealer -> {
          int window = wholeBlocks(sealer, ARRAY_WINDOW_BYTES);
          for (long at = 0; at < length; at += window) {
            int offset = source.getValueOffset() + (int) at;
            add(sealer, array, offset, (int) Math.min(window, length - at));
          }
        });
  }

  /** Writes what a stream holds, which is {@code length} bytes unless that is negative. */
  EncodedValue write(InputStream in, long length) throws IOException {
    return write(
        length,
        sealer -> {
          byte[] window = new byte[wholeBlocks(sealer, STREAM_WINDOW_BYTES)];
          for (int filled = window.length; filled == window.length; ) {
            filled = MeteredInput.fill(in, window, 0);
            add(sealer, window, 0, filled);
          }
        });
  }

  private EncodedValue write(long length, Feed feed) throws IOException {
    Slot slot =
        new Slot(
            source,
            limitBytes,
            settings.chunkBytes,
            settings.inRowMaxBytes,
            objects == null ? 0 : settings.externalThresholdBytes,
            length);
    ValueSealer sealer = new ValueSealer(slot, settings.compress);
    boolean written = false;
    try {
      feed.into(sealer);
      EncodedValue value = new EncodedValue(source, sealer, held, upload);
      if (upload != null) {
        upload.complete();
      }
      written = true;
      return value;
    } finally {
      if (!written && upload != null) {
        upload.discard();
      }
    }
  }

  private static int wholeBlocks(ValueSealer sealer, int bytes) {
    return Math.max(1, bytes / sealer.blockBytes()) * sealer.blockBytes();
  }

  /** Throws as soon as the value cannot fit, without sealing the rest. */
  private void add(ValueSealer sealer, byte[] array, int offset, int length) throws IOException {
    held.addAll(sealer.seal(array, offset, length, workers));
    if (sealer.leavesRow() && upload == null) {
      upload = requireNonNull(objects).create();
    }
    if (upload != null) {
      for (byte[] block : held) {
        upload.write(ByteBuffer.wrap(block));
      }
      held.clear();
    }
  }
}
