package dev.cellguard.internal.read;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.concurrent.Workers;
import dev.cellguard.internal.external.ObjectReader;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.messages.ReadFailures;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;

/** Fetches and decodes the blocks of one envelope, wherever they are. */
final class BlockReader implements AutoCloseable {
  /**
   * Several requests of this size overlap their transfer and decoding better than one large one.
   */
  static final int REQUEST_BYTES = 2 << 20;

  private static final int PARALLEL_REQUESTS = 4;

  private final TableName table;
  private final Envelope envelope;
  private final ChunkSource chunks;
  private final @Nullable ObjectReader object;
  private final Workers workers;

  BlockReader(
      TableName table,
      Envelope envelope,
      ChunkSource chunks,
      @Nullable ObjectReader object,
      Workers workers) {
    this.table = table;
    this.envelope = envelope;
    this.chunks = chunks;
    this.object = object;
    this.workers = workers;
  }

  /** Writes the true bytes of the blocks from {@code from} up to {@code to} to {@code target}. */
  void read(int from, int to, byte[] target, int targetOffset) throws IOException {
    long origin = targetOffset - envelope.blockStart(from);
    if (object != null) {
      readObject(object, from, to, target, targetOffset);
    } else if (envelope.placement() == Placement.INLINE) {
      decode(from, to, envelope::inlineBlock, target, origin);
    } else {
      List<Integer> starts = requestStarts(from, to);
      workers.forEach(
          starts.size() - 1,
          PARALLEL_REQUESTS,
          request -> readChunks(starts.get(request), starts.get(request + 1), target, origin));
    }
  }

  @Override
  public void close() {
    if (object != null) {
      object.close();
    }
  }

  private void readChunks(int from, int to, byte[] target, long origin) throws IOException {
    List<ByteBuffer> blocks = chunks.fetch(envelope, from, to);
    decode(from, to, index -> blocks.get(index - from), target, origin);
  }

  private void readObject(ObjectReader source, int from, int to, byte[] target, int targetOffset)
      throws IOException {
    try {
      source.read(from, to, target, targetOffset, workers);
    } catch (FileNotFoundException e) {
      throw new MissingChunkException(envelope, String.valueOf(e.getMessage()));
    } catch (CorruptValueException e) {
      throw ReadFailures.recordFromCore(table, envelope.cell(), e);
    } catch (IOException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw e;
      }
      throw new DoNotRetryIOException(
          "Cannot read " + CellNames.of(table, envelope.cell()) + ": " + e.getMessage(), e);
    }
  }

  /** {@code origin} is where the value would start in {@code target}, were all of it there. */
  private void decode(int from, int to, IntFunction<ByteBuffer> stored, byte[] target, long origin)
      throws IOException {
    workers.forEach(
        to - from,
        Workers.CODERS,
        step -> {
          int index = from + step;
          int offset = (int) (origin + envelope.blockStart(index));
          try {
            envelope.decode(index, stored.apply(index), target, offset);
          } catch (IOException e) {
            throw ReadFailures.recordFromCore(table, envelope.cell(), e);
          }
        });
  }

  /** The first block of each request, and then {@code to}. */
  private List<Integer> requestStarts(int from, int to) {
    List<Integer> starts = new ArrayList<>(Collections.singleton(from));
    for (int index = from + 1; index < to; index++) {
      if (envelope.storedStart(index + 1) - envelope.storedStart(starts.get(starts.size() - 1))
          > REQUEST_BYTES) {
        starts.add(index);
      }
    }
    starts.add(to);
    return starts;
  }
}
