package dev.cellguard.internal.table;

import static java.util.Objects.requireNonNull;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.read.ReturnedVersions;
import java.io.IOException;
import java.util.Collections;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.TimeRange;

/** Stores one version of a cell afresh, with its timestamp, TTL and ACL, unless it has changed. */
public final class Rewrite {
  private final TableOperations table;
  private final StoredTable cells;
  private final Cell stored;

  /** Prepares to replace a cell as it is stored. */
  public Rewrite(TableOperations table, Cell stored) {
    this.table = table;
    this.cells = new StoredTable(table);
    this.stored = stored;
  }

  /** Decodes a cell as a stock client read it, and writes it again as the settings now say. */
  public static void inPlace(TableOperations table, Cell stored) throws IOException {
    new Rewrite(table, stored).to(new StoredTable(table).decode(stored), Durability.USE_DEFAULT);
  }

  /**
   * Writes a cell that was read with its tags, in an envelope if it is above the limit.
   *
   * @return false if it has changed
   */
  public boolean wrap(long limitBytes) throws IOException {
    return cells.commit(ifUnchanged().build(putOf(stored, cells.decode(stored))), limitBytes);
  }

  /**
   * Writes a cell that was read with its tags as a plain one, whatever its size. If its blocks were
   * reclaimed it is deleted instead, since no other reader would know to pass it by.
   *
   * @return false if it has changed
   */
  public boolean unwrap() throws IOException {
    Cell value;
    if (cells.isGone(stored)) {
      ReturnedVersions returned = new ReturnedVersions(table.reader(), table.backend(), new Scan());
      Envelope envelope = requireNonNull(table.reader().parse(stored));
      if (!returned.wasAppendedTo(envelope)) {
        return returned.delete(stored);
      }
      value = returned.appendedTo(envelope);
    } else {
      value = cells.decode(stored);
    }
    // The stock client does not hold a RowMutations to its own cell limit.
    return cells.commitAsItIs(
        ifUnchanged().build(RowMutations.of(Collections.singletonList(putOf(stored, value)))));
  }

  /** Writes {@code value}, which is the stored cell decoded. */
  void to(Cell value, Durability durability) throws IOException {
    if (!table.encoder().mayEncode()) {
      throw new RefusedException("cellguard.write.tables leaves this table out");
    }
    Cell tagged = cells.readVersion(stored);
    if (tagged != null) {
      cells.commit(
          ifUnchanged().build(putOf(tagged, value).setDurability(durability)),
          table.settings().clientCellLimitBytes);
    }
  }

  private Put putOf(Cell tagged, Cell value) throws IOException {
    return cells.putLike(tagged).add(StoredTable.withoutTags(value));
  }

  private CheckAndMutate.Builder ifUnchanged() {
    return CheckAndMutate.newBuilder(CellUtil.cloneRow(stored))
        .ifEquals(
            CellUtil.cloneFamily(stored),
            CellUtil.cloneQualifier(stored),
            CellUtil.cloneValue(stored))
        .timeRange(TimeRange.at(stored.getTimestamp()));
  }
}
