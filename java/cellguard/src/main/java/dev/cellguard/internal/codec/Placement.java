package dev.cellguard.internal.codec;

/** Where a value's blocks are. */
public enum Placement {
  INLINE(1),
  CHUNKS(2),
  EXTERNAL(4);

  private final int code;

  Placement(int code) {
    this.code = code;
  }

  /** The byte that stands for this placement in an envelope. */
  public int code() {
    return code;
  }

  static Placement of(long code) {
    for (Placement placement : values()) {
      if (placement.code == code) {
        return placement;
      }
    }
    throw new IllegalStateException("The native library returned placement " + code);
  }
}
