package dev.cellguard.internal.write;

import dev.cellguard.internal.external.ObjectStore;
import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.TagType;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import org.apache.hadoop.hbase.security.visibility.VisibilityConstants;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Says which of a table's cells may leave HBase, whose protections do not follow them. */
public final class ObjectPolicy {
  private final ObjectStore store;
  private final Schema schema;

  /** Asks for a table's schema. */
  public interface Schema {
    /** The schema as it is now. Blocks. */
    TableDescriptor get() throws IOException;
  }

  /** Creates the policy for one table. */
  public ObjectPolicy(ObjectStore store, Schema schema) {
    this.store = store;
    this.schema = schema;
  }

  ObjectStore store() {
    return store;
  }

  /** Why the cell must stay in its row, or null if it may go. A family can be altered any time. */
  @Nullable String objection(Mutation mutation, Cell cell) throws IOException {
    if (mutation.getACL() != null
        || mutation.getAttribute(VisibilityConstants.VISIBILITY_LABELS_ATTR_KEY) != null
        || PrivateCellUtil.getTags(cell).stream()
            .anyMatch(tag -> tag.getType() != TagType.TTL_TAG_TYPE)) {
      return "an object would escape the cell's ACL, visibility label or other tag";
    }
    byte[] name = CellUtil.cloneFamily(cell);
    ColumnFamilyDescriptor family;
    try {
      family = schema.get().getColumnFamily(name);
    } catch (AccessDeniedException e) {
      return "this user may not read the table's schema to see that the family is not encrypted";
    }
    if (family == null) {
      throw new NoSuchColumnFamilyException(
          "Column family " + Bytes.toStringBinary(name) + " does not exist");
    }
    return family.getEncryptionType() == null
        ? null
        : "an object would escape the family's encryption";
  }
}
