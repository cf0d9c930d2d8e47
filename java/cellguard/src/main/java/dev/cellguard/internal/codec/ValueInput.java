package dev.cellguard.internal.codec;

import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import org.apache.hadoop.hbase.Cell;
import org.jspecify.annotations.Nullable;

/**
 * A range of a true value. It decodes one window of blocks while the caller reads the one before,
 * and never asks for a block outside the range. No byte is given out before its block is checked.
 */
public final class ValueInput extends InputStream {
  private static final int WINDOW_BYTES = 4 << 20;

  private final @Nullable Envelope envelope;
  private final Source source;
  private final Executor background;

  /** The value's last bytes, which stand in the cell as they are. All of a plain value does. */
  private final ByteBuffer tail;

  private final long tailStart;
  private final long end;

  /** Where {@link #window} ends in the value. */
  private long next;

  private ByteBuffer window = ByteBuffer.allocate(0);
  private byte[] inUse = {};
  private byte[] spare = {};
  private @Nullable FutureTask<ByteBuffer> ahead;
  private @Nullable IOException failure;

  /** Where an envelope's blocks come from. */
  public interface Source {
    /** Writes the true bytes of the blocks from {@code from} up to {@code to} to {@code target}. */
    void read(int from, int to, byte[] target, int targetOffset) throws IOException;

    /** Lets go of what it has opened, even while another thread reads. */
    default void close() {}
  }

  /** Opens a range of an envelope's value. It is cut off at the value's end. */
  public ValueInput(
      Envelope envelope, Source source, long offset, long length, Executor background) {
    this(envelope.cell(), envelope, source, offset, length, background);
  }

  /** Opens a range of a plain value. */
  public ValueInput(Cell plain, long offset, long length) {
    this(plain, null, (from, to, target, targetOffset) -> {}, offset, length, Runnable::run);
  }

  private ValueInput(
      Cell cell,
      @Nullable Envelope envelope,
      Source source,
      long offset,
      long length,
      Executor background) {
    this.envelope = envelope;
    this.source = source;
    this.background = background;
    int tailBytes = envelope == null ? cell.getValueLength() : envelope.tailBytes();
    long valueBytes = envelope == null ? tailBytes : envelope.valueBytes();
    int cellEnd = cell.getValueOffset() + cell.getValueLength();
    this.tail = ByteBuffer.wrap(cell.getValueArray(), cellEnd - tailBytes, tailBytes);
    this.tailStart = valueBytes - tailBytes;
    this.next = Math.min(offset, valueBytes);
    this.end = next + Math.min(length, valueBytes - next);
  }

  /** The length of the whole value. */
  public long valueBytes() {
    return tailStart + tail.remaining();
  }

  /** How many bytes of the range are still to be read. */
  public long remainingBytes() {
    return end - next + window.remaining();
  }

  /** Makes the next bytes ready, and says whether there are any. */
  public boolean fill() throws IOException {
    if (failure != null) {
      throw failure;
    }
    if (!window.hasRemaining() && next < end) {
      try {
        FutureTask<ByteBuffer> task = ahead == null ? windowAt(next) : ahead;
        ahead = null;
        // Does the work here unless a background thread has taken it up.
        task.run();
        window = Futures.await(task);
      } catch (IOException e) {
        failure = e;
        throw e;
      }
      next += window.remaining();
      readAhead();
    }
    return window.hasRemaining();
  }

  @Override
  public int read() throws IOException {
    return fill() ? window.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (length != 0 && !fill()) {
      return -1;
    }
    int count = Math.min(length, window.remaining());
    window.get(target, offset, count);
    return count;
  }

  /** Writes the rest of the range to {@code out}, without a copy in between. */
  public long writeTo(OutputStream out) throws IOException {
    long count = remainingBytes();
    while (fill()) {
      out.write(window.array(), window.position(), window.remaining());
      window.position(window.limit());
    }
    return count;
  }

  @Override
  public long skip(long wanted) {
    long count = Math.max(0, Math.min(wanted, remainingBytes()));
    int inWindow = (int) Math.min(count, window.remaining());
    window.position(window.position() + inWindow);
    if (count > inWindow) {
      next += count - inWindow;
      dropAhead();
    }
    return count;
  }

  @Override
  public int available() {
    return window.remaining();
  }

  @Override
  public void close() {
    failure = new IOException("The stream is closed");
    dropAhead();
    source.close();
  }

  private void readAhead() {
    if (next < Math.min(end, tailStart)) {
      ahead = windowAt(next);
      try {
        background.execute(ahead);
      } catch (RejectedExecutionException connectionClosed) {
        // The reader runs the task itself, and hears of it then.
      }
    }
  }

  private void dropAhead() {
    if (ahead != null) {
      ahead.cancel(false);
      ahead = null;
      // The task may be running still, and so keeps its array.
      inUse = new byte[0];
    }
  }

  private FutureTask<ByteBuffer> windowAt(long start) {
    Envelope blocks = envelope;
    if (blocks == null || start >= tailStart) {
      int offset = tail.position() + (int) (start - tailStart);
      return new FutureTask<>(() -> ByteBuffer.wrap(tail.array(), offset, (int) (end - start)));
    }
    int from = blocks.blockAt(start);
    long first = blocks.blockStart(from);
    int last = blocks.blockAt(Math.min(end, tailStart) - 1);
    int to = Math.max(from + 1, Math.min(last + 1, blocks.blockAt(first + WINDOW_BYTES)));
    int bytes = (int) (blocks.blockStart(to) - first);
    byte[] target = spare.length < bytes ? new byte[bytes] : spare;
    spare = inUse;
    inUse = target;
    int length = (int) (Math.min(end, first + bytes) - start);
    return new FutureTask<>(
        () -> {
          source.read(from, to, target, 0);
          return ByteBuffer.wrap(target, (int) (start - first), length);
        });
  }
}
