package dev.cellguard.internal.support;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;

/** Names a cell in messages, by its key alone. */
public final class Locations {
  private static final int SHOWN_BYTES = 256;

  private Locations() {}

  /** The table, row and column of a cell, spelt as in the HBase shell. */
  public static String of(TableName table, Cell cell) {
    return of(table, CellUtil.cloneRow(cell))
        + ", column "
        + shorten(CellUtil.cloneFamily(cell))
        + ":"
        + shorten(CellUtil.cloneQualifier(cell));
  }

  /** A table and row. */
  public static String of(TableName table, byte[] row) {
    return "table " + table + ", row " + shorten(row);
  }

  /** Counts and returns the refusal to read a cell. */
  public static RefusedException cannotRead(TableName table, Cell cell, String why) {
    Monitor.of(table).record(Metric.REFUSED_READS, 1);
    return new RefusedException("Cannot read " + of(table, cell) + ": " + why);
  }

  /** Counts and returns the report of a damaged value. */
  public static CorruptValueException corrupt(TableName table, Cell cell, String what) {
    Monitor.of(table).record(Metric.CORRUPT_READS, 1);
    return new CorruptValueException(
        String.format(
            Locale.ROOT,
            "Corrupt value in %s, timestamp %d: %s. Restore the row from a snapshot or a peer, or"
                + " overwrite or delete the cell.",
            of(table, cell),
            cell.getTimestamp(),
            what));
  }

  /** Adds the cell's name to a failure from the native core, which knows only bytes. */
  public static IOException whileReading(TableName table, Cell cell, IOException failure) {
    String message = String.valueOf(failure.getMessage());
    return failure instanceof CorruptValueException
        ? corrupt(table, cell, message)
        : cannotRead(table, cell, message);
  }

  private static String shorten(byte[] key) {
    return key.length <= SHOWN_BYTES
        ? Bytes.toStringBinary(key)
        : Bytes.toStringBinary(key, 0, SHOWN_BYTES) + "... (" + key.length + " bytes)";
  }
}
