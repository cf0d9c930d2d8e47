package dev.cellguard.internal.table;

import static org.apache.hadoop.hbase.security.access.AccessControlConstants.OP_ATTRIBUTE_ACL;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.write.WriteEncoder;
import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.Tag;
import org.apache.hadoop.hbase.TagType;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.TimeRange;
import org.apache.hadoop.hbase.util.Bytes;

/** Stores one version of a cell afresh, with its timestamp, TTL and ACL, unless it has changed. */
public final class Rewrite {
  private final TableOperations table;
  private final Cell stored;
  private final byte[] row;
  private final byte[] family;
  private final byte[] qualifier;

  Rewrite(TableOperations table, Cell stored) {
    this.table = table;
    this.stored = stored;
    this.row = CellUtil.cloneRow(stored);
    this.family = CellUtil.cloneFamily(stored);
    this.qualifier = CellUtil.cloneQualifier(stored);
  }

  /** Decodes a cell as a stock client read it, and writes it again as the settings now say. */
  public static void inPlace(TableOperations table, Cell stored) throws IOException {
    Cell value = table.reader().decode(table.backend(), new Scan(), stored);
    new Rewrite(table, stored).to(value, Durability.USE_DEFAULT);
  }

  /** Writes {@code value}, which is the stored cell decoded. */
  void to(Cell value, Durability durability) throws IOException {
    WriteEncoder encoder = table.state().encoder;
    if (!encoder.mayEncode()) {
      throw new RefusedException("cellguard.write.tables leaves this table out");
    }
    Get version = new Get(row).addColumn(family, qualifier).setTimestamp(stored.getTimestamp());
    Result tagged = table.side().backend(table.backend().table()).get(version);
    if (tagged.isEmpty()) {
      return;
    }
    Put put = new Put(row).add(value).setDurability(durability);
    for (Tag tag : PrivateCellUtil.getTags(tagged.rawCells()[0])) {
      if (tag.getType() == TagType.TTL_TAG_TYPE) {
        put.setTTL(Tag.getValueAsLong(tag));
      } else if (tag.getType() == TagType.ACL_TAG_TYPE) {
        // The tag holds the attribute's bytes, and protocol buffers merge when they are joined.
        byte[] earlier = put.getACL() == null ? HConstants.EMPTY_BYTE_ARRAY : put.getACL();
        put.setAttribute(OP_ATTRIBUTE_ACL, Bytes.add(earlier, Tag.cloneValue(tag)));
      } else if (tag.getType() != TagType.MOB_REFERENCE_TAG_TYPE
          && tag.getType() != TagType.MOB_TABLE_NAME_TAG_TYPE) {
        throw new RefusedException("a client cannot carry over its visibility label or other tag");
      }
    }
    table
        .inline()
        .executeOnStored(
            CheckAndMutate.newBuilder(row)
                .ifEquals(family, qualifier, CellUtil.cloneValue(stored))
                .timeRange(TimeRange.at(stored.getTimestamp()))
                .build(put));
  }
}
