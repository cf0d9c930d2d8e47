package dev.cellguard.internal.codec;

import org.apache.hadoop.hbase.Cell;

/** The cell that a large value is bound for, and the settings that bear on it. Rust reads it. */
public final class Slot {
  final long limitBytes;
  final long keyBytes;
  final long qualifierBytes;
  final long wantedBlockBytes;
  final long inRowMaxBytes;
  final long externalAboveBytes;
  final long valueBytes;

  /**
   * Describes a cell.
   *
   * @param externalAboveBytes zero if there is no external root
   * @param valueBytes negative if the length is not known yet
   */
  public Slot(
      Cell cell,
      long limitBytes,
      long wantedBlockBytes,
      long inRowMaxBytes,
      long externalAboveBytes,
      long valueBytes) {
    this.limitBytes = limitBytes;
    this.keyBytes =
        (long) cell.getSerializedSize() - cell.getValueLength() - cell.getQualifierLength();
    this.qualifierBytes = cell.getQualifierLength();
    this.wantedBlockBytes = wantedBlockBytes;
    this.inRowMaxBytes = inRowMaxBytes;
    this.externalAboveBytes = externalAboveBytes;
    this.valueBytes = valueBytes;
  }
}
