package dev.cellguard.internal.table;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.ValueInput;
import dev.cellguard.internal.read.MissingBlocks;
import dev.cellguard.internal.read.ReplacedException;
import dev.cellguard.internal.requests.Copies;
import dev.cellguard.internal.write.WriteEncoder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.NavigableSet;
import java.util.function.BiFunction;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/** Writes and reads single values of one table as streams. Every call blocks. */
public final class Streams {
  /** The length of a stream that states none. */
  public static final long UNKNOWN_LENGTH = -1;

  private static final int MAX_OPENS = 10;

  private final TableOperations table;

  /** Creates streams that last as long as the table. */
  public Streams(TableOperations table) throws RefusedException {
    TableName name = table.backend().table();
    if (name.isSystemTable()) {
      throw new RefusedException(name + " is one of HBase's own tables; use a Table for it");
    }
    this.table = table.inline();
  }

  /** A file's length. Pipes and devices state none, and the kernel's own files state 0. */
  public static long lengthOf(Path file) throws IOException {
    long length = Files.isRegularFile(file) ? Files.size(file) : 0;
    return length > 0 ? length : UNKNOWN_LENGTH;
  }

  /** Sends a copy of {@code put} with one more cell. A negative length is one that is not known. */
  public long write(Put put, byte[] family, byte[] qualifier, InputStream in, long length)
      throws IOException {
    Cell key = new KeyValue(put.getRow(), family, qualifier, put.getTimestamp(), KeyValue.Type.Put);
    long clientLimitBytes = table.settings().clientCellLimitBytes;
    WriteEncoder encoder = table.encoder();
    return encoder.stream(
        key,
        in,
        length,
        encoder.limits().cellBytes(clientLimitBytes),
        cell -> table.execute(Copies.withOptions(new Put(put), put).add(cell), clientLimitBytes));
  }

  /**
   * Opens a range of the newest version that a Get of one column selects, and fetches its start.
   *
   * @param opened makes the result from the stored cell and its range
   * @return null if there is no such cell
   */
  public <T> @Nullable T open(
      Get wanted, long offset, long length, BiFunction<Cell, ValueInput, T> opened)
      throws IOException {
    Get get = forOneCell(wanted);
    for (int attempt = 1; ; attempt++) {
      // The second time, the cell may be one that was reclaimed and not one that was replaced.
      Result row =
          attempt == 1
              ? table.backend().get(get)
              : new MissingBlocks(table.reader(), table.backend(), get).readCarefully(get);
      if (row.isEmpty() || Marks.isReserved(row.rawCells()[0])) {
        return null;
      }
      Cell stored = row.rawCells()[0];
      ValueInput input = open(get, stored, offset, length);
      try {
        input.fill();
        return opened.apply(stored, input);
      } catch (IOException e) {
        input.close();
        if (!(e instanceof ReplacedException) || attempt == MAX_OPENS) {
          throw e;
        }
      }
    }
  }

  /** Opens a range of the value of a cell that {@code query} read from a stock table. */
  public ValueInput open(Query query, Cell stored, long offset, long length) throws IOException {
    Envelope envelope = table.reader().parse(stored);
    return envelope == null
        ? new ValueInput(stored, offset, length)
        : table.reader().open(table.backend(), query, envelope, offset, length);
  }

  private static Get forOneCell(Get wanted) throws IOException {
    Collection<NavigableSet<byte[]>> families = wanted.getFamilyMap().values();
    NavigableSet<byte[]> columns = families.size() == 1 ? families.iterator().next() : null;
    if (columns == null
        || columns.size() != 1
        || wanted.getFilter() != null
        || wanted.isCheckExistenceOnly()) {
      throw new IllegalArgumentException(
          "A stream needs a Get of exactly one column, with no filter or existence check");
    }
    // A replica may have an envelope and not yet its chunks, and a stream cannot start over.
    return new Get(wanted).readVersions(1).setConsistency(Consistency.STRONG).setReplicaId(-1);
  }
}
