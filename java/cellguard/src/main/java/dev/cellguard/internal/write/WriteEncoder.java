package dev.cellguard.internal.write;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.SizeRules;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.support.Actions;
import dev.cellguard.internal.support.Locations;
import dev.cellguard.internal.support.Workers;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.util.Bytes;

/** Prepares the writes of one table. It never changes the caller's objects. */
public final class WriteEncoder {
  private final TableName table;
  private final Settings settings;
  private final Workers workers;
  private final CellLimits limits;
  private final InputRules rules;
  private final boolean mayEncode;
  private final long requestPayloadBytes;

  /** Creates the encoder that all of a connection's handles on a table share. */
  public WriteEncoder(TableName table, Settings settings, Workers workers) {
    this.table = table;
    this.settings = settings;
    this.workers = workers;
    this.limits = new CellLimits(settings);
    this.rules = new InputRules(table, settings, limits);
    this.mayEncode = settings.mayWrite(table);
    this.requestPayloadBytes = SizeRules.requestPayloadBytes(settings.requestMaxBytes);
  }

  /** The table's cell limits. */
  public CellLimits limits() {
    return limits;
  }

  /** The table's rules for input. */
  public InputRules rules() {
    return rules;
  }

  /** Whether the table may be given envelopes. */
  public boolean mayEncode() {
    return mayEncode;
  }

  /** How many bytes of cells fit in one request. */
  public long requestPayloadBytes() {
    return requestPayloadBytes;
  }

  /** Whether the mutation has a cell above the limit that an envelope would replace. */
  public boolean encodes(Mutation mutation, long limitBytes) {
    return canEncode(mutation) && exceeds(mutation, limitBytes);
  }

  /** Whether the mutation has a cell above the limit that must go as it is. */
  public boolean cannotFit(Mutation mutation, long limitBytes) {
    return !canEncode(mutation) && exceeds(mutation, limitBytes);
  }

  /** Checks an action's cells, and codes those above {@code limitBytes}. */
  public EncodedWrite encode(Row action, long limitBytes) throws IOException {
    EncodedWrite write = new EncodedWrite(action);
    for (Mutation mutation : Actions.mutationsOf(action)) {
      boolean replicated = Actions.isReplicated(mutation);
      boolean canEncode = canEncode(mutation);
      for (List<Cell> cells : mutation.getFamilyCellMap().values()) {
        for (Cell cell : cells) {
          if (!replicated) {
            rules.check(cell);
          }
          int cellBytes = cell.getSerializedSize();
          if (canEncode && cellBytes > limitBytes) {
            write.replace(cell, encode(cell, limitBytes));
          } else {
            rules.observePlain(cell, cellBytes);
          }
        }
      }
    }
    return write;
  }

  /** The bytes that an action in stored form adds to a request. Refuses one that cannot fit. */
  public long weigh(Row stored) throws RefusedException {
    long bytes = 0;
    for (Mutation mutation : Actions.mutationsOf(stored)) {
      for (List<Cell> cells : mutation.getFamilyCellMap().values()) {
        for (Cell cell : cells) {
          bytes += cell.getSerializedSize() + Integer.BYTES;
        }
      }
    }
    if (stored instanceof CheckAndMutate) {
      bytes += Bytes.len(((CheckAndMutate) stored).getValue());
    }
    if (bytes > requestPayloadBytes + Integer.BYTES) {
      throw rules.refuse(
          Locations.of(table, stored.getRow()),
          "the mutation takes "
              + bytes
              + " bytes, and one request holds "
              + settings.requestMaxBytes
              + " (hbase.ipc.max.request.size); write its columns in separate mutations");
    }
    return bytes;
  }

  private EncodedValue encode(Cell cell, long limitBytes) throws IOException {
    try {
      return new EncodedValue(cell, limitBytes, settings, workers);
    } catch (RefusedException e) {
      throw rules.refuse(cell, String.valueOf(e.getMessage()));
    }
  }

  private boolean canEncode(Mutation mutation) {
    return mayEncode && mutation instanceof Put && !Actions.isReplicated(mutation);
  }

  private static boolean exceeds(Mutation mutation, long limitBytes) {
    for (List<Cell> cells : mutation.getFamilyCellMap().values()) {
      for (Cell cell : cells) {
        if (cell.getSerializedSize() > limitBytes) {
          return true;
        }
      }
    }
    return false;
  }
}
