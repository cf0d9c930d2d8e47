package dev.cellguard.internal.messages;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;

/** Records a failed read in the table's metrics, and gives the exception to throw for it. */
public final class ReadFailures {
  private ReadFailures() {}

  /** Records the refusal to read a cell. */
  public static RefusedException recordRefusal(TableName table, Cell cell, String why) {
    Monitor.of(table).record(Metric.REFUSED_READS, 1);
    return new RefusedException("Cannot read " + CellNames.of(table, cell) + ": " + why);
  }

  /** Records a damaged value. */
  public static CorruptValueException recordCorruption(TableName table, Cell cell, String what) {
    Monitor.of(table).record(Metric.CORRUPT_READS, 1);
    return corruption(table, cell, what);
  }

  /** Records a failure from the native core, which knows only bytes, and adds the cell's name. */
  public static IOException recordFromCore(TableName table, Cell cell, IOException failure) {
    String message = String.valueOf(failure.getMessage());
    return failure instanceof CorruptValueException
        ? recordCorruption(table, cell, message)
        : recordRefusal(table, cell, message);
  }

  /** Describes damage that is only suspected, and so records nothing. */
  public static CorruptValueException corruption(TableName table, Cell cell, String what) {
    return new CorruptValueException(
        String.format(
            Locale.ROOT,
            "Corrupt value in %s, timestamp %d: %s. Restore the row from a snapshot or a peer, or"
                + " overwrite or delete the cell.",
            CellNames.of(table, cell),
            cell.getTimestamp(),
            what));
  }
}
