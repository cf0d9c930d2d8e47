package dev.cellguard;

import dev.cellguard.internal.codec.Envelope;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.jspecify.annotations.Nullable;

/** How one value is stored, from {@link Cellguard#inspect}. */
public final class StoredForm {
  /** Where a value's bytes are. */
  public enum Placement {
    /** In the cell, unchanged. Any client reads it. */
    PLAIN,
    /** In the cell, compressed, after an envelope's header. */
    INLINE,
    /** In hidden cells of the same row. */
    CHUNKS,
    /** In an object outside HBase. */
    EXTERNAL
  }

  private final int cellValueBytes;
  private final @Nullable Envelope envelope;

  StoredForm(Cell cell, @Nullable Envelope envelope) {
    this.cellValueBytes = cell.getValueLength();
    this.envelope = envelope;
  }

  /** Where the value's bytes are. */
  public Placement placement() {
    return envelope == null ? Placement.PLAIN : Placement.valueOf(envelope.placement().name());
  }

  /** The length of the value that a guarded read returns. */
  public long valueBytes() {
    return envelope == null ? cellValueBytes : envelope.valueBytes();
  }

  /** The bytes that the value takes in its cell and wherever else its blocks are, without keys. */
  public long storedBytes() {
    return envelope == null || placement() == Placement.INLINE
        ? cellValueBytes
        : cellValueBytes + envelope.storedBytes();
  }

  /** How many blocks the value was cut into, or 0 if it is plain. */
  public int blockCount() {
    return envelope == null ? 0 : envelope.blockCount();
  }

  /** How many of the value's last bytes were appended after its envelope was written. */
  public int tailBytes() {
    return envelope == null ? 0 : envelope.tailBytes();
  }

  /** The version of the stored format, or 0 if the value is plain. */
  public int formatVersion() {
    return envelope == null ? 0 : envelope.formatVersion();
  }

  /** The id, in hexadecimal, that ties an envelope to its blocks. A plain value has none. */
  public Optional<String> writeId() {
    return Optional.ofNullable(envelope).map(stored -> stored.id().toString());
  }
}
