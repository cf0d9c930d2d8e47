package dev.cellguard.internal.codec;

/** A pending write in a spool. Rust makes it. */
public final class SpoolRecord {
  /** Names it until it is settled. Tickets rise in the order accepted. */
  public final long ticket;

  /** The timestamp that it must be sent with. */
  public final long stamp;

  /** Whether a person has released it from quarantine. */
  public final boolean released;

  /** What was appended. */
  public final byte[] payload;

  SpoolRecord(long ticket, long stamp, boolean released, byte[] payload) {
    this.ticket = ticket;
    this.stamp = stamp;
    this.released = released;
    this.payload = payload;
  }
}
