package dev.cellguard.internal.requests;

import static org.apache.hadoop.hbase.security.access.AccessControlConstants.OP_ATTRIBUTE_ACL;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.Tag;
import org.apache.hadoop.hbase.TagType;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;

/** Who may read a cell, by the tags that it was read with. */
public final class CellTags {
  private CellTags() {}

  /** Whether the cell has a visibility label, which no client can copy to a mutation. */
  public static boolean hasVisibilityLabel(Cell tagged) {
    return PrivateCellUtil.getTag(tagged, TagType.VISIBILITY_TAG_TYPE).isPresent();
  }

  /** A small cell with the same tags. */
  public static Cell withoutValue(Cell tagged) {
    byte[] none = HConstants.EMPTY_BYTE_ARRAY;
    return new KeyValue(
        CellUtil.cloneRow(tagged), none, none, 0, none, PrivateCellUtil.getTags(tagged));
  }

  /** Gives a Put the cell's ACL, if it has one. */
  public static Put withAclOf(Cell tagged, Put put) {
    for (Tag tag : PrivateCellUtil.getTags(tagged)) {
      if (tag.getType() == TagType.ACL_TAG_TYPE) {
        // The tag holds the attribute's bytes, and protocol buffers merge when they are joined.
        byte[] earlier = put.getACL() == null ? HConstants.EMPTY_BYTE_ARRAY : put.getACL();
        put.setAttribute(OP_ATTRIBUTE_ACL, Bytes.add(earlier, Tag.cloneValue(tag)));
      }
    }
    return put;
  }
}
