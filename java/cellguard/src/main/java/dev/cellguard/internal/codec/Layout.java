package dev.cellguard.internal.codec;

/** The cells of one attempt to write a value, but for its stored blocks. Rust makes it. */
public final class Layout {
  /** Where the blocks go. */
  public final Placement placement;

  /** The start of the user's cell. Inline blocks follow it. */
  public final byte[] header;

  /** The qualifier of each block, if they go into chunks. */
  public final byte[][] chunkNames;

  /** The label's qualifier. An inline value has no label. */
  public final byte[] labelName;

  /** The label's value. */
  public final byte[] label;

  Layout(int placement, byte[] header, byte[][] chunkNames, byte[] labelName, byte[] label) {
    this.placement = Placement.of(placement);
    this.header = header;
    this.chunkNames = chunkNames;
    this.labelName = labelName;
    this.label = label;
  }
}
