package dev.cellguard.internal.maintenance;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.ValueInput;
import dev.cellguard.internal.messages.ReadFailures;
import dev.cellguard.internal.read.MissingChunkException;
import dev.cellguard.internal.read.ReplacedException;
import dev.cellguard.internal.table.Rewrite;
import dev.cellguard.internal.table.StoredTable;
import dev.cellguard.internal.table.Streams;
import dev.cellguard.internal.table.TableOperations;
import dev.cellguard.internal.write.SizeRefusal;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads, checks and replaces the cells of one table as they are stored, tags included. A method
 * that needs a value throws {@link BlocksMissingException} if its blocks are gone.
 */
public final class CellEditor {
  private final TableOperations table;
  private final StoredTable cells;
  private final TableName name;

  private interface ValueWork<T> {
    T run() throws IOException;
  }

  CellEditor(TableOperations table) {
    this.table = table;
    this.cells = new StoredTable(table);
    this.name = table.backend().table();
  }

  /** The limit that a server stated when it refused a cell, if that is what a failure says. */
  public static OptionalLong limitStatedIn(IOException failure) {
    SizeRefusal refusal = SizeRefusal.in(failure);
    return refusal == null ? OptionalLong.empty() : OptionalLong.of(refusal.limitBytes());
  }

  /** How many bytes of cells fit in one request. */
  public long requestPayloadBytes() {
    return table.encoder().requestPayloadBytes();
  }

  /** Reads cells with the tags that the default codec hides. */
  public List<Cell> read(Get get) throws IOException {
    return cells.read(get);
  }

  /** Reads what now stands at a cell's column and timestamp, with its tags. */
  public @Nullable Cell readVersion(Cell key) throws IOException {
    return cells.readVersion(key);
  }

  /** The same as {@code Cellguard.inspect}, with failures that name the cell. */
  public StoredForm inspect(Cell stored) throws IOException {
    try {
      return Cellguard.inspect(stored);
    } catch (IOException e) {
      throw ReadFailures.recordFromCore(name, stored, e);
    }
  }

  /**
   * Reads and checks every block of a value without holding it whole.
   *
   * @return its length, or nothing if it has been replaced, deleted or reclaimed
   */
  public OptionalLong verify(Cell stored) throws IOException {
    try (ValueInput value = new Streams(table).open(new Scan(), stored, 0, Long.MAX_VALUE)) {
      return OptionalLong.of(value.writeTo(new IOUtils.NullOutputStream()));
    } catch (ReplacedException e) {
      return OptionalLong.empty();
    }
  }

  /** The cell with its true value. */
  public Cell decode(Cell stored) throws IOException {
    return withValueOf(stored, () -> cells.decode(stored));
  }

  /** Starts a Put with a cell's row, timestamp, TTL and ACL. Refuses any other tag. */
  public Put putLike(Cell tagged) throws RefusedException {
    return cells.putLike(tagged);
  }

  /** Refuses a Put that a guarded table would refuse whatever its size. */
  public void check(Put put) throws IOException {
    table.encoder().rules().check(put);
  }

  /**
   * Runs a write whose condition is about stored bytes, and says whether that held. Cells above the
   * limit get envelopes. The write must make its own condition false.
   */
  public boolean commit(CheckAndMutate write, long limitBytes) throws IOException {
    return cells.commit(write, limitBytes);
  }

  /** Writes a version again, in an envelope if it is above the limit. False if it has changed. */
  public boolean wrap(Cell tagged, long limitBytes) throws IOException {
    return !cells.isGone(tagged)
        && withValueOf(tagged, () -> new Rewrite(table, tagged).wrap(limitBytes));
  }

  /**
   * Writes a version again as a plain cell, whatever its size, or deletes it if it was reclaimed.
   * False if it has changed.
   */
  public boolean unwrap(Cell tagged) throws IOException {
    return withValueOf(tagged, new Rewrite(table, tagged)::unwrap);
  }

  /** Writes a version again as the settings now say, unless it has changed. */
  public void renew(Cell stored) throws IOException {
    if (cells.isGone(stored)) {
      return;
    }
    withValueOf(
        stored,
        () -> {
          Rewrite.inPlace(table, stored);
          return true;
        });
  }

  private <T> T withValueOf(Cell stored, ValueWork<T> work) throws IOException {
    try {
      return work.run();
    } catch (MissingChunkException e) {
      throw new BlocksMissingException(name, stored, e);
    }
  }
}
