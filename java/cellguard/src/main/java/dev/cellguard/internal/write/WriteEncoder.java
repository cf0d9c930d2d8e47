package dev.cellguard.internal.write;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Native;
import dev.cellguard.internal.concurrent.Workers;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.external.ObjectStore;
import dev.cellguard.internal.external.Upload;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.requests.Actions;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Prepares the writes of one table. It never changes the caller's objects. */
public final class WriteEncoder {
  private final TableName table;
  private final Settings settings;
  private final Workers workers;
  private final @Nullable ObjectStore objects;
  private final PhoenixLookup phoenix;
  private final CellLimits limits;
  private final InputRules rules;
  private final boolean mayEncode;
  private final long requestPayloadBytes;

  /** Finds out whether the table is one of Phoenix's, which must get no envelope. */
  public interface PhoenixLookup {
    /** May block, and ask the region of this row. */
    boolean ownsTableOf(byte[] row) throws IOException;
  }

  /** Sends a cell in a Put, and waits for the outcome. */
  public interface Sender {
    /** Throws if the Put failed. */
    void send(Cell cell) throws IOException;
  }

  /**
   * Creates the encoder that all of a connection's handles on a table share.
   *
   * @param objects null if every value must stay in its row
   */
  public WriteEncoder(
      TableName table,
      Settings settings,
      Workers workers,
      @Nullable ObjectStore objects,
      PhoenixLookup phoenix) {
    this.phoenix = phoenix;
    this.table = table;
    this.settings = settings;
    this.workers = workers;
    this.objects = objects;
    this.limits = new CellLimits(settings);
    this.rules = new InputRules(table, settings, limits);
    this.mayEncode = settings.mayWrite(table);
    this.requestPayloadBytes = Native.requestPayloadBytes(settings.requestMaxBytes);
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

  /**
   * The largest cell of an action that stays plain. Phoenix's tables ignore {@code
   * cellguard.threshold}, so this may block if the action has a cell above it.
   */
  public long plainLimit(Row action, long clientLimitBytes) throws IOException {
    long limitBytes = limits.cellBytes(clientLimitBytes);
    if (settings.thresholdBytes > 0) {
      for (Mutation mutation : Actions.mutationsOf(action)) {
        if (encodes(mutation, limitBytes) && phoenix.ownsTableOf(action.getRow())) {
          long serverBytes = limits.serverCellBytes();
          return clientLimitBytes > 0 ? Math.min(clientLimitBytes, serverBytes) : serverBytes;
        }
      }
    }
    return limitBytes;
  }

  /** Checks an action's cells, codes those above {@code limitBytes}, and uploads the largest. */
  public EncodedWrite encode(Row action, long limitBytes) throws IOException {
    EncodedWrite write = new EncodedWrite(action);
    try {
      for (Mutation mutation : Actions.mutationsOf(action)) {
        encode(mutation, limitBytes, write);
      }
    } catch (IOException e) {
      write.uploads().forEach(Upload::discard);
      throw e;
    }
    return write;
  }

  /**
   * Writes what a stream holds under a key, by handing {@code sender} a cell to send in a Put.
   *
   * @param statedBytes the stream's length, or a negative number if it is not known
   * @return the value's length
   */
  public long stream(Cell key, InputStream in, long statedBytes, long limitBytes, Sender sender)
      throws IOException {
    MeteredInput metered;
    Cell cell;
    try {
      metered = new MeteredInput(in, statedBytes, settings.streamMaxBytes);
      cell = StreamedCell.of(key, metered, statedBytes, limitBytes);
      if (cell instanceof StreamedCell && !mayEncode) {
        throw new RefusedException(
            "the value does not fit in a cell, and cellguard.write.tables leaves this table out");
      }
    } catch (RefusedException e) {
      throw rules.refuse(key, String.valueOf(e.getMessage()));
    }
    sender.send(cell);
    return metered.readBytes();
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
          CellNames.of(table, stored.getRow()),
          "the mutation takes "
              + bytes
              + " bytes, and one request holds "
              + settings.requestMaxBytes
              + " (hbase.ipc.max.request.size); write its columns in separate mutations");
    }
    return bytes;
  }

  private void encode(Mutation mutation, long limitBytes, EncodedWrite write) throws IOException {
    rules.check(mutation);
    boolean canEncode = canEncode(mutation);
    for (List<Cell> cells : mutation.getFamilyCellMap().values()) {
      for (Cell cell : cells) {
        int cellBytes = cell.getSerializedSize();
        if ((canEncode && cellBytes > limitBytes && !InputRules.isStoredForm(cell))
            || cell instanceof StreamedCell) {
          write.replace(cell, encode(cell, limitBytes));
        } else {
          rules.observePlain(cell, cellBytes);
          if (mutation instanceof Put) {
            write.keep(cell);
          }
        }
      }
    }
  }

  private EncodedValue encode(Cell cell, long limitBytes) throws IOException {
    if (phoenix.ownsTableOf(CellUtil.cloneRow(cell))) {
      throw rules.refuse(
          cell,
          "the cell is above the limit of "
              + limitBytes
              + " bytes, and this is a Phoenix table. Phoenix cannot read Cellguard's envelopes, so"
              + " store a smaller value or raise HBase's limit");
    }
    ValueWriter writer = new ValueWriter(cell, limitBytes, settings, workers, objects);
    try {
      return cell instanceof StreamedCell
          ? ((StreamedCell) cell).code(writer, limitBytes)
          : writer.write();
    } catch (RefusedException e) {
      throw rules.refuse(cell, String.valueOf(e.getMessage()));
    } catch (Upload.Failure e) {
      throw new DoNotRetryIOException(
          "Cannot write " + CellNames.of(table, cell) + ", which is unchanged: " + e.getMessage(),
          e.getCause());
    }
  }

  private boolean canEncode(Mutation mutation) {
    return mayEncode && mutation instanceof Put && !rules.isReplicated(mutation);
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
