package dev.cellguard.internal.spool;

import dev.cellguard.internal.codec.SpoolRecord;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellBuilderFactory;
import org.apache.hadoop.hbase.CellBuilderType;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The bytes of a spooled Put or Delete. HBase's protobuf form is private and differs between
 * clients, and a spool must outlive an upgrade. A field of bytes starts with its 4-byte length.
 *
 * <pre>
 * table | is delete (1) | row | timestamp (8) | durability name | priority (4)
 * attribute count (4) | (name | value)*
 * cell count (4) | (family | qualifier | timestamp (8) | type (1) | value)*
 * </pre>
 */
final class Payloads {
  private Payloads() {}

  /** Returns the length of a payload, which may be more than an array holds. */
  static long length(TableName table, Mutation mutation) {
    long bytes = 33L + table.getName().length + mutation.getRow().length;
    bytes += mutation.getDurability().name().length();
    for (Map.Entry<String, byte[]> attribute : mutation.getAttributesMap().entrySet()) {
      bytes += 8L + Bytes.toBytes(attribute.getKey()).length + attribute.getValue().length;
    }
    for (Cell cell : cellsOf(mutation)) {
      bytes += 21L + cell.getFamilyLength() + cell.getQualifierLength() + cell.getValueLength();
    }
    return bytes;
  }

  static byte[] encode(TableName table, Mutation mutation) {
    ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(length(table, mutation)));
    put(out, table.getName()).put((byte) (mutation instanceof Delete ? 1 : 0));
    put(out, mutation.getRow()).putLong(mutation.getTimestamp());
    put(out, Bytes.toBytes(mutation.getDurability().name())).putInt(mutation.getPriority());
    out.putInt(mutation.getAttributesMap().size());
    mutation.getAttributesMap().forEach((name, value) -> put(put(out, Bytes.toBytes(name)), value));
    List<Cell> cells = cellsOf(mutation);
    out.putInt(cells.size());
    for (Cell cell : cells) {
      put(put(out, CellUtil.cloneFamily(cell)), CellUtil.cloneQualifier(cell));
      out.putLong(cell.getTimestamp()).put(cell.getType().getCode()).putInt(cell.getValueLength());
      out.put(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
    }
    return out.array();
  }

  static Spool.Entry decode(SpoolRecord record) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(record.payload);
    TableName table = TableName.valueOf(take(in));
    boolean isDelete = in.get() != 0;
    byte[] row = take(in);
    Mutation mutation = empty(isDelete, row, in.getLong());
    mutation.setDurability(Durability.valueOf(Bytes.toString(take(in)))).setPriority(in.getInt());
    for (int left = in.getInt(); left > 0; left--) {
      mutation.setAttribute(Bytes.toString(take(in)), take(in));
    }
    for (int left = in.getInt(); left > 0; left--) {
      add(
          mutation,
          CellBuilderFactory.create(CellBuilderType.SHALLOW_COPY)
              .setRow(row)
              .setFamily(take(in))
              .setQualifier(take(in))
              .setTimestamp(in.getLong())
              .setType(Cell.Type.valueOf(KeyValue.Type.codeToType(in.get()).name()))
              .setValue(take(in))
              .build());
    }
    return new Spool.Entry(record, table, stamped(mutation, record.stamp));
  }

  /** Returns a copy that has {@code stamp} wherever the server would have put its own time. */
  static Mutation stamped(Mutation mutation, long stamp) throws IOException {
    Mutation copy =
        empty(
            mutation instanceof Delete, mutation.getRow(), orElse(mutation.getTimestamp(), stamp));
    for (Cell cell : cellsOf(mutation)) {
      add(
          copy,
          new KeyValue(
              cell.getRowArray(),
              cell.getRowOffset(),
              cell.getRowLength(),
              cell.getFamilyArray(),
              cell.getFamilyOffset(),
              cell.getFamilyLength(),
              cell.getQualifierArray(),
              cell.getQualifierOffset(),
              cell.getQualifierLength(),
              orElse(cell.getTimestamp(), stamp),
              KeyValue.Type.codeToType(cell.getType().getCode()),
              cell.getValueArray(),
              cell.getValueOffset(),
              cell.getValueLength()));
    }
    return Copies.withOptions(copy, mutation);
  }

  static List<Cell> cellsOf(Mutation mutation) {
    List<Cell> cells = new ArrayList<>();
    mutation.getFamilyCellMap().values().forEach(cells::addAll);
    return cells;
  }

  private static long orElse(long timestamp, long stamp) {
    return timestamp == HConstants.LATEST_TIMESTAMP ? stamp : timestamp;
  }

  private static Mutation empty(boolean isDelete, byte[] row, long timestamp) {
    return isDelete ? new Delete(row, timestamp) : new Put(row, timestamp);
  }

  private static void add(Mutation mutation, Cell cell) throws IOException {
    if (mutation instanceof Delete) {
      ((Delete) mutation).add(cell);
    } else {
      ((Put) mutation).add(cell);
    }
  }

  private static ByteBuffer put(ByteBuffer out, byte[] field) {
    return out.putInt(field.length).put(field);
  }

  private static byte[] take(ByteBuffer in) {
    byte[] field = new byte[in.getInt()];
    in.get(field);
    return field;
  }
}
