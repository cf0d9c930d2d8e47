package dev.cellguard.internal.read;

import dev.cellguard.internal.codec.Envelope;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.ExtendedCell;
import org.apache.hadoop.hbase.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * An envelope as a filter should see it: the true length at once, the true value on demand. It is
 * no {@link KeyValue}, because HBase's helpers read those straight from their one array.
 */
final class LazyCell implements ExtendedCell {
  private final KeyValue key;
  private final Envelope envelope;
  private final Decoder decoder;
  private @Nullable Cell decoded;

  /** Gives an envelope's cell its true value. */
  interface Decoder {
    Cell decode(Envelope envelope) throws IOException;
  }

  LazyCell(Envelope envelope, Decoder decoder) {
    this.key =
        new KeyValue(
            CellUtil.cloneRow(envelope.cell()),
            CellUtil.cloneFamily(envelope.cell()),
            CellUtil.cloneQualifier(envelope.cell()),
            envelope.cell().getTimestamp(),
            KeyValue.Type.Put);
    this.envelope = envelope;
    this.decoder = decoder;
  }

  Envelope envelope() {
    return envelope;
  }

  /** The cell with its true value, decoded at most once. */
  Cell resolve() throws IOException {
    if (decoded == null) {
      decoded = decoder.decode(envelope);
    }
    return decoded;
  }

  @Override
  public int getValueLength() {
    return (int) Math.min(envelope.valueBytes(), Integer.MAX_VALUE);
  }

  @Override
  public byte[] getValueArray() {
    return resolveUnchecked().getValueArray();
  }

  @Override
  public int getValueOffset() {
    return resolveUnchecked().getValueOffset();
  }

  @Override
  public int getSerializedSize(boolean withTags) {
    return (int) Math.min(key.getSerializedSize() + envelope.valueBytes(), Integer.MAX_VALUE);
  }

  @Override
  public long heapSize() {
    return key.heapSize() + envelope.valueBytes();
  }

  @Override
  public byte[] getRowArray() {
    return key.getRowArray();
  }

  @Override
  public int getRowOffset() {
    return key.getRowOffset();
  }

  @Override
  public short getRowLength() {
    return key.getRowLength();
  }

  @Override
  public byte[] getFamilyArray() {
    return key.getFamilyArray();
  }

  @Override
  public int getFamilyOffset() {
    return key.getFamilyOffset();
  }

  @Override
  public byte getFamilyLength() {
    return key.getFamilyLength();
  }

  @Override
  public byte[] getQualifierArray() {
    return key.getQualifierArray();
  }

  @Override
  public int getQualifierOffset() {
    return key.getQualifierOffset();
  }

  @Override
  public int getQualifierLength() {
    return key.getQualifierLength();
  }

  @Override
  public byte[] getTagsArray() {
    return key.getTagsArray();
  }

  @Override
  public int getTagsOffset() {
    return key.getTagsOffset();
  }

  @Override
  public int getTagsLength() {
    return key.getTagsLength();
  }

  @Override
  public long getTimestamp() {
    return key.getTimestamp();
  }

  @Override
  public byte getTypeByte() {
    return key.getTypeByte();
  }

  @Override
  public long getSequenceId() {
    return key.getSequenceId();
  }

  @Override
  public void setTimestamp(long timestamp) {
    key.setTimestamp(timestamp);
  }

  @Override
  public void setTimestamp(byte[] timestamp) {
    key.setTimestamp(timestamp);
  }

  @Override
  public void setSequenceId(long id) {
    key.setSequenceId(id);
  }

  @Override
  public String toString() {
    return CellUtil.toString(this, false);
  }

  private Cell resolveUnchecked() {
    try {
      return resolve();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
