package dev.cellguard.internal.write;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.internal.support.Actions;
import dev.cellguard.internal.support.Locations;
import dev.cellguard.internal.support.ThrottledWarning;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Mutation;

/** Refuses what must not be stored in one table, and warns of cells that near the limit. */
public final class InputRules {
  private final TableName table;
  private final Settings settings;
  private final CellLimits limits;
  private final ThrottledWarning refusals = new ThrottledWarning();
  private final ThrottledWarning nearLimit = new ThrottledWarning();

  /** Creates the rules for a table. */
  public InputRules(TableName table, Settings settings, CellLimits limits) {
    this.table = table;
    this.settings = settings;
    this.limits = limits;
  }

  /** Throws if any cell of the mutation may not be written. */
  public void check(Mutation mutation) throws RefusedException {
    if (Actions.isReplicated(mutation)) {
      return;
    }
    for (List<Cell> cells : mutation.getFamilyCellMap().values()) {
      for (Cell cell : cells) {
        check(cell);
      }
    }
  }

  void check(Cell cell) throws RefusedException {
    if (Marks.isReserved(cell)) {
      throw refuse(
          cell, "qualifiers that start with 32 bytes of 0xFF hold Cellguard's chunks; use another");
    }
    if (cell.getValueLength() > settings.valueMaxBytes) {
      throw refuse(
          cell,
          "the value has "
              + cell.getValueLength()
              + " bytes and cellguard.value.max is "
              + settings.valueMaxBytes
              + "; store less, or raise that limit");
    }
    if (wouldReadAsEnvelope(cell)) {
      throw refuse(
          cell,
          "the value is itself a Cellguard envelope, probably copied by a client without"
              + " Cellguard; read the source through Cellguard and write the true value");
    }
  }

  /** Notes a cell that goes to HBase as it is. */
  void observePlain(Cell cell, int cellBytes) {
    long limitBytes = limits.hbaseBytes();
    if (limitBytes > 0 && cellBytes >= settings.warnRatio * limitBytes) {
      if (cellBytes <= limitBytes) {
        Monitor.of(table).record(Metric.NEAR_LIMIT_CELLS, 1);
      }
      nearLimit.warn(
          () ->
              String.format(
                  Locale.ROOT,
                  "A cell of %d bytes in %s is at %d%% of the %d-byte cell limit. Past it, %s",
                  cellBytes,
                  Locations.of(table, cell),
                  100L * cellBytes / limitBytes,
                  limitBytes,
                  settings.mayWrite(table)
                      ? "values are stored in a form that only Cellguard reads"
                      : "HBase refuses it, as cellguard.write.tables leaves this table out"));
    }
  }

  /** Counts a write that fails for its size in the stock client or on a server. */
  public void countRefusal() {
    Monitor.of(table).record(Metric.REFUSED_WRITES, 1);
  }

  RefusedException refuse(Cell cell, String why) {
    return refuse(Locations.of(table, cell), why);
  }

  RefusedException refuse(String location, String why) {
    String message = "Cannot write " + location + ": " + why;
    refusals.warn(() -> message);
    countRefusal();
    return new RefusedException(message);
  }

  private static boolean wouldReadAsEnvelope(Cell cell) {
    try {
      return Envelope.parse(cell) != null;
    } catch (IOException damagedOrNewer) {
      return true;
    }
  }
}
