package dev.cellguard.internal.codec;

/** A spool that Rust has opened, and what it set aside on the way. */
public final class OpenedSpool {
  /** Names the spool in later calls. */
  public final long handle;

  /** How many writes were quarantined for their age. */
  public final long expired;

  /** How many were quarantined because they lay behind a hole. */
  public final long stranded;

  /** The length of the holes and unfinished records that were dropped. */
  public final long tornBytes;

  OpenedSpool(long handle, long expired, long stranded, long tornBytes) {
    this.handle = handle;
    this.expired = expired;
    this.stranded = stranded;
    this.tornBytes = tornBytes;
  }
}
