package dev.cellguard.internal.table;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.requests.CellTags;
import dev.cellguard.internal.requests.Copies;
import dev.cellguard.internal.retry.Fault;
import dev.cellguard.internal.retry.Regions;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.Tag;
import org.apache.hadoop.hbase.TagType;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.TimeRange;
import org.jspecify.annotations.Nullable;

/** A table's cells as they are stored, tags included, for work that replaces them. Calls block. */
public final class StoredTable {
  private static final int SIDE_ATTEMPTS = 3;

  private final TableOperations table;

  /** Creates a view that lasts as long as the connection. */
  public StoredTable(TableOperations table) {
    this.table = table;
  }

  /** Reads cells with the tags that the default codec hides. */
  public List<Cell> read(Get get) throws IOException {
    Result row = readOnTheSide(get.setCacheBlocks(false));
    return row.isEmpty() ? Collections.emptyList() : row.listCells();
  }

  /** The side connection has no retry engine, so the table's own does the waiting for it. */
  private Result readOnTheSide(Get get) throws IOException {
    TableName name = table.backend().table();
    for (int attempt = 0; attempt < SIDE_ATTEMPTS; attempt++) {
      try {
        return table.side().once(name).get(get);
      } catch (IOException e) {
        if (BatchFailures.endsTheBatch(e)) {
          throw e;
        } else if (Fault.of(e) != Fault.ABSENT) {
          break;
        }
      }
      table.backend().get(Regions.probeOf(get.getRow()));
    }
    return table.side().backend(name).get(get);
  }

  /** Reads what now stands at a cell's column and timestamp, with its tags. */
  public @Nullable Cell readVersion(Cell key) throws IOException {
    return readNewest(key, TimeRange.at(key.getTimestamp()));
  }

  /** Reads the newest version of a cell's column within a range, with its tags. */
  @Nullable Cell readNewest(Cell column, TimeRange times) throws IOException {
    List<Cell> found = read(get(column, times));
    return found.isEmpty() ? null : found.get(0);
  }

  /** Reads the same as a caller would get it: decoded, and past any version that was reclaimed. */
  @Nullable Cell readTrue(Cell column, TimeRange times) throws IOException {
    Result row = table.inline().execute(get(column, times), 0).row();
    return row.isEmpty() ? null : row.rawCells()[0];
  }

  /** Whether a cell is an envelope whose blocks were reclaimed. */
  public boolean isGone(Cell stored) throws IOException {
    return table.reader().isGone(table.backend(), new Scan(), stored);
  }

  private static Get get(Cell column, TimeRange times) throws IOException {
    return new Get(CellUtil.cloneRow(column))
        .addColumn(CellUtil.cloneFamily(column), CellUtil.cloneQualifier(column))
        .setTimeRange(times.getMin(), times.getMax());
  }

  /** The cell with its true value. */
  public Cell decode(Cell stored) throws IOException {
    return table.reader().decode(table.backend(), new Scan().setCacheBlocks(false), stored);
  }

  /** Whether a cell has only tags that a Put can give, or that the server sets for MOB. */
  static boolean canPutLike(Cell tagged) {
    List<Byte> known =
        Arrays.asList(
            TagType.TTL_TAG_TYPE,
            TagType.ACL_TAG_TYPE,
            TagType.MOB_REFERENCE_TAG_TYPE,
            TagType.MOB_TABLE_NAME_TAG_TYPE);
    return PrivateCellUtil.getTags(tagged).stream().allMatch(tag -> known.contains(tag.getType()));
  }

  /** Starts a Put with a cell's row, timestamp, TTL and ACL. Refuses any other tag. */
  public Put putLike(Cell tagged) throws RefusedException {
    if (!canPutLike(tagged)) {
      throw new RefusedException(
          "Cannot rewrite "
              + CellNames.of(table.backend().table(), tagged)
              + ": a client cannot carry over its visibility label or other tag");
    }
    Put put = new Put(CellUtil.cloneRow(tagged), tagged.getTimestamp());
    for (Tag tag : PrivateCellUtil.getTags(tagged)) {
      if (tag.getType() == TagType.TTL_TAG_TYPE) {
        put.setTTL(Tag.getValueAsLong(tag));
      }
    }
    return CellTags.withAclOf(tagged, put);
  }

  /**
   * Runs a write whose condition is about stored bytes, and says whether that held. Cells above the
   * limit get envelopes. The write must make its own condition false.
   */
  public boolean commit(CheckAndMutate write, long limitBytes) throws IOException {
    return table.inline().executeOnStored(write, limitBytes).verdict().isSuccess();
  }

  /** The same, but every cell goes as it is. */
  boolean commitAsItIs(CheckAndMutate write) throws IOException {
    table.encoder().weigh(write);
    // HBase 3's client holds a condition's cells to its own limit, which the side client lacks.
    Backend backend =
        ClientVersion.IS_HBASE_2 ? table.backend() : table.side().backend(table.backend().table());
    return Futures.await(backend.send(Request.of(write))).verdict().isSuccess();
  }

  /** Tags travel as a Put's attributes, and a codec that sent them too would double them. */
  static Cell withoutTags(Cell cell) {
    return cell.getTagsLength() == 0
        ? cell
        : Copies.putIn(cell)
            .setQualifier(CellUtil.cloneQualifier(cell))
            .setTimestamp(cell.getTimestamp())
            .setValue(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength())
            .build();
  }
}
