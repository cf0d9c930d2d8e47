package dev.cellguard;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Native;
import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.concurrent.Workers;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.external.ObjectStore;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.read.FetchBudget;
import dev.cellguard.internal.read.TableReader;
import dev.cellguard.internal.requests.Copies;
import dev.cellguard.internal.write.WriteEncoder;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.security.User;

/**
 * Converts between true values and their stored form without a connection, for code that reads or
 * writes HBase's files: snapshot scans, bulk loads and readers of the write-ahead log.
 *
 * <pre>{@code
 * try (ValueCodec codec = ValueCodec.create(conf, table)) {
 *   Result row = codec.decode(storedRow);
 * }
 * }</pre>
 *
 * <p>Any number of threads may use one codec.
 */
public final class ValueCodec implements Closeable {
  private final Workers workers = new Workers();
  private final ObjectStore objects;
  private final WriteEncoder encoder;
  private final TableReader reader;
  private final long limitBytes;

  private ValueCodec(Configuration conf, TableName table) throws IOException {
    NativeLibrary.load();
    Settings settings = new Settings(conf);
    this.objects =
        new ObjectStore(
            settings,
            conf,
            User.getCurrent(),
            () -> {
              throw new IllegalStateException("A codec writes no object");
            });
    this.encoder = new WriteEncoder(table, settings, workers, null, row -> false);
    this.reader = new TableReader(table, settings, workers, new FetchBudget(), objects);
    // No server is there to state its limit.
    this.limitBytes =
        Native.cellBytes(
            settings.thresholdBytes,
            settings.clientCellLimitBytes,
            settings.statedServerCellLimitBytes,
            settings.requestMaxBytes);
  }

  /**
   * Creates a codec for one table's cells. The configuration gives Cellguard's settings, the
   * external roots among them, and HBase's cell limits, which must be the cluster's.
   */
  public static ValueCodec create(Configuration conf, TableName table) throws IOException {
    return new ValueCodec(conf, table);
  }

  /** Whether a stored cell is Cellguard's and not the user's: a chunk, or a note about chunks. */
  public static boolean isChunk(Cell cell) throws IOException {
    NativeLibrary.load();
    return Marks.isReserved(cell);
  }

  /**
   * Whether a stored cell holds an envelope in place of its value.
   *
   * @throws dev.cellguard.errors.CorruptValueException if it holds a damaged one
   */
  public static boolean isEnvelope(Cell cell) throws IOException {
    NativeLibrary.load();
    return Envelope.parse(cell) != null;
  }

  /**
   * A filter that passes those cells of an envelope's row and family which {@link #decode} needs
   * with it. They are far fewer than the row's chunks if its values have often been replaced.
   *
   * @throws IllegalArgumentException if the cell holds no envelope
   */
  public static Filter chunksOf(Cell cell) throws IOException {
    NativeLibrary.load();
    Envelope envelope = Envelope.parse(cell);
    if (envelope == null) {
      throw new IllegalArgumentException("The cell holds no envelope");
    }
    return StoredFilters.partsOf(envelope.names());
  }

  /**
   * Returns the Put in stored form, or the same Put if every cell fits. Its cells must reach HBase
   * together and at one timestamp. Encode afresh for each attempt to write them.
   *
   * <p>It writes no external object, and so refuses a value above {@code cellguard.inrow.max}.
   */
  public Put encode(Put put) throws IOException {
    return (Put) encoder.encode(put, limitBytes).toRequest().row();
  }

  /**
   * Returns a stored row with true values and without Cellguard's own cells. The row must have
   * every column of each family that it has a large value of, since chunks are columns too.
   *
   * @throws dev.cellguard.errors.CorruptValueException if a value is damaged or incomplete
   */
  public Result decode(Result stored) throws IOException {
    return stored.isEmpty()
        ? stored
        : Copies.withCells(stored, reader.decodeRow(stored.listCells()));
  }

  @Override
  public void close() {
    workers.close();
    objects.close();
  }
}
