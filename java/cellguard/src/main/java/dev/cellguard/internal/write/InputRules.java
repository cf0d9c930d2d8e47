package dev.cellguard.internal.write;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.internal.config.HostProgram;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.messages.ThrottledWarning;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Refuses what must not be stored in one table, and warns of cells that near the limit. */
public final class InputRules {
  private static final String RESERVED_NAME =
      "qualifiers that start with 32 bytes of 0xFF hold Cellguard's chunks; use another";
  private static final String RAW_COPY =
      "the value is itself a Cellguard envelope, probably copied by a client without"
          + " Cellguard; read the source through Cellguard and write the true value";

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
    if (isReplicated(mutation)) {
      return;
    }
    Cell firstStored = null;
    for (List<Cell> cells : mutation.getFamilyCellMap().values()) {
      for (Cell cell : cells) {
        if (cell.getValueLength() > settings.valueMaxBytes) {
          throw refuse(
              cell,
              "the value has "
                  + cell.getValueLength()
                  + " bytes and cellguard.value.max is "
                  + settings.valueMaxBytes
                  + "; store less, or raise that limit");
        } else if (firstStored == null && isStoredForm(cell)) {
          firstStored = cell;
        }
      }
    }
    if (firstStored != null && settings.program != HostProgram.WAL_PLAYER) {
      checkCopy(mutation, firstStored);
    }
  }

  /** The refusal of a copied envelope whose chunks did not come with it. */
  public RefusedException refuseParted(Cell envelope) {
    return refuse(
        envelope,
        "this is a Cellguard envelope without its chunks, which are other columns of its row; copy"
            + " the whole row with no filter, or read the source through Cellguard");
  }

  /** Whether a region server is applying a peer's edit, which must arrive as it was logged. */
  boolean isReplicated(Mutation mutation) {
    return settings.program == HostProgram.REGION_SERVER && Actions.hasClusterIds(mutation);
  }

  /** Whether the cell is an envelope or has a reserved name, and so holds no true value. */
  static boolean isStoredForm(Cell cell) {
    try {
      return Marks.isReserved(cell) || Envelope.parse(cell) != null;
    } catch (IOException damagedOrNewer) {
      return true;
    }
  }

  /**
   * Stored cells are taken from a copy, which shows itself by a cluster id or by bringing an
   * envelope with its chunks. From anyone else they are a value that would not read back.
   */
  private void checkCopy(Mutation mutation, Cell firstStored) throws RefusedException {
    boolean isCopy = Actions.hasClusterIds(mutation);
    if (mutation instanceof Put) {
      isCopy |= checkChunks((Put) mutation, isCopy);
    } else {
      isCopy &= mutation instanceof Delete;
    }
    if (!isCopy) {
      throw refuse(firstStored, Marks.isReserved(firstStored) ? RESERVED_NAME : RAW_COPY);
    }
  }

  /** Returns whether the Put has a chunked value, and throws if a copy has only part of one. */
  private boolean checkChunks(Put put, boolean isMarked) throws RefusedException {
    Set<byte[]> present = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    List<Envelope> chunked = new ArrayList<>();
    for (Cell cell : Copies.cellsOf(put)) {
      if (!Marks.isReserved(cell)) {
        Envelope envelope = parse(cell);
        if (envelope != null && envelope.placement() == Placement.CHUNKS) {
          chunked.add(envelope);
        }
      } else if (ReservedNames.of(cell, 0) == null) {
        throw refuse(cell, RESERVED_NAME);
      } else if (cell.getValueLength() > 0) {
        present.add(CellUtil.cloneQualifier(cell));
      }
    }
    if (!isMarked && present.isEmpty()) {
      return false;
    }
    for (Envelope envelope : chunked) {
      if (settings.program != HostProgram.UNFILTERED_IMPORT
          && !present.containsAll(Arrays.asList(envelope.names().chunks))) {
        throw refuseParted(envelope.cell());
      }
    }
    return !chunked.isEmpty();
  }

  private @Nullable Envelope parse(Cell cell) throws RefusedException {
    try {
      return Envelope.parse(cell);
    } catch (IOException damagedOrNewer) {
      throw refuse(cell, RAW_COPY);
    }
  }

  /** Notes a cell that goes to HBase as it is. */
  void observePlain(Cell cell, int cellBytes) {
    long limitBytes = limits.hbaseBytes();
    if (limitBytes > 0 && cellBytes >= settings.warnRatio * limitBytes) {
      if (cellBytes <= limitBytes) {
        Monitor.of(table).record(Metric.NEAR_LIMIT_CELLS, 1);
      } else if (settings.mayWrite(table)) {
        // Either the server takes it, or it is about to get an envelope.
        return;
      }
      nearLimit.warn(
          () ->
              String.format(
                  Locale.ROOT,
                  "A cell of %d bytes in %s is at %d%% of the %d-byte cell limit. Past it, %s",
                  cellBytes,
                  CellNames.of(table, cell),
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
    return refuse(CellNames.of(table, cell), why);
  }

  RefusedException refuse(String location, String why) {
    String message = "Cannot write " + location + ": " + why;
    refusals.warn(() -> message);
    countRefusal();
    return new RefusedException(message);
  }
}
