package dev.cellguard.internal.read;

import dev.cellguard.internal.codec.Envelope;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.jspecify.annotations.Nullable;

/** An envelope as a filter should see it: the true length at once, the true value on demand. */
final class LazyCell extends KeyValue {
  private final Envelope envelope;
  private final Decoder decoder;
  private @Nullable Cell decoded;

  /** Gives an envelope's cell its true value. */
  interface Decoder {
    Cell decode(Envelope envelope) throws IOException;
  }

  LazyCell(Envelope envelope, Decoder decoder) {
    super(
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

  private Cell resolveUnchecked() {
    try {
      return resolve();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
