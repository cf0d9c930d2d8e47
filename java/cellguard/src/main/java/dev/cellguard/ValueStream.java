package dev.cellguard;

import dev.cellguard.internal.codec.ValueInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * One version of a value, or a range of it, from {@link ValueStreams#open}. It must be closed, and
 * is for one thread at a time.
 *
 * <p>Every byte has passed its checksum before it is returned, and a damaged block throws {@link
 * dev.cellguard.errors.CorruptValueException} when it is reached. If the cell is replaced
 * meanwhile, the stream goes on with the old value, or throws once that has been reclaimed.
 */
public final class ValueStream extends InputStream {
  private final ValueInput input;
  private final long timestamp;

  ValueStream(ValueInput input, long timestamp) {
    this.input = input;
    this.timestamp = timestamp;
  }

  /** The length of the whole value, whatever range was opened. */
  public long valueBytes() {
    return input.valueBytes();
  }

  /** How many bytes this stream has yet to return. */
  public long remainingBytes() {
    return input.remainingBytes();
  }

  /** The cell's timestamp. A Get with this timestamp opens another range of the same version. */
  public long timestamp() {
    return timestamp;
  }

  @Override
  public int read() throws IOException {
    return input.read();
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    return input.read(target, offset, length);
  }

  /** Writes the remaining bytes to {@code out}, which stays open, and returns their number. */
  @SuppressWarnings("MissingOverride") // InputStream has it from Java 9 on.
  public long transferTo(OutputStream out) throws IOException {
    return input.writeTo(out);
  }

  /** Moves on without fetching the blocks in between. */
  @Override
  public long skip(long count) {
    return input.skip(count);
  }

  @Override
  public int available() {
    return input.available();
  }

  @Override
  public void close() {
    input.close();
  }
}
