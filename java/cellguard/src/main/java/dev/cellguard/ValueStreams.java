package dev.cellguard;

import dev.cellguard.internal.table.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;

/**
 * Writes and reads one table's values without holding them in memory.
 *
 * <pre>{@code
 * ValueStreams streams = Cellguard.streams(connection, name);
 * streams.write(new Put(row), family, qualifier, Paths.get("scan.tiff"));
 * try (InputStream in = streams.open(new Get(row).addColumn(family, qualifier)).get()) {
 *   Files.copy(in, Paths.get("copy.tiff"));
 * }
 * }</pre>
 *
 * <p>A value is stored just as {@code Table.put} would store it, and either way of reading serves
 * either way of writing. {@code cellguard.value.max} limits a write only if it is set, and never a
 * read. Every call blocks. An instance is safe on many threads, and lasts as long as its
 * connection.
 */
public final class ValueStreams {
  private final Streams streams;

  ValueStreams(Streams streams) {
    this.streams = streams;
  }

  /**
   * Stores all that a stream holds as one cell. Readers see the old value until the new one is
   * whole, and if the stream throws, nothing is written.
   *
   * @param put the row, with any timestamp, TTL, attributes and other cells to commit with the
   *     value; it is not changed
   * @param in read to its end, and left open
   * @return the value's length
   */
  public long write(Put put, byte[] family, byte[] qualifier, InputStream in) throws IOException {
    return streams.write(put, family, qualifier, in, Streams.UNKNOWN_LENGTH);
  }

  /**
   * The same for a stream whose length is known. One that turns out shorter or longer is refused.
   */
  public long write(Put put, byte[] family, byte[] qualifier, InputStream in, long length)
      throws IOException {
    return streams.write(put, family, qualifier, in, notNegative(length, "length"));
  }

  /** The same for a file. One whose length changes meanwhile is refused. */
  public long write(Put put, byte[] family, byte[] qualifier, Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return streams.write(put, family, qualifier, in, Streams.lengthOf(file));
    }
  }

  /**
   * Opens a value, or returns nothing if there is no such cell.
   *
   * @param get one column, with no filter; a timestamp or time range selects an older version
   */
  public Optional<ValueStream> open(Get get) throws IOException {
    return open(get, 0, Long.MAX_VALUE);
  }

  /**
   * Opens {@code length} bytes of a value from {@code offset} on, or fewer if it ends before. Only
   * the blocks that hold them are fetched.
   */
  public Optional<ValueStream> open(Get get, long offset, long length) throws IOException {
    return Optional.ofNullable(
        streams.open(
            get,
            notNegative(offset, "offset"),
            notNegative(length, "length"),
            (stored, input) -> new ValueStream(input, stored.getTimestamp())));
  }

  private static long notNegative(long number, String name) {
    if (number < 0) {
      throw new IllegalArgumentException("The " + name + " is negative: " + number);
    }
    return number;
  }
}
