package dev.cellguard.internal.spool;

import dev.cellguard.errors.RefusedException;
import org.jspecify.annotations.Nullable;

/** The log in the native core. Its peer, {@code spools.rs}, gives the layout of each array. */
final class SpoolLog {
  private SpoolLog() {}

  static native long @Nullable [] open(
      String directory, String clusterId, long oldestStamp, long seed, boolean mayBeLocked)
      throws RefusedException;

  static native long[] append(
      long handle, int rowHash, boolean isDelete, byte[] payload, long nowMs)
      throws RefusedException;

  static native byte @Nullable [] nextLeftover(long handle, long fromTicket, long[] facts)
      throws RefusedException;

  static native void settle(long handle, long[] tickets, boolean quarantine)
      throws RefusedException;

  static native void sync(long handle) throws RefusedException;

  static native void close(long handle) throws RefusedException;
}
