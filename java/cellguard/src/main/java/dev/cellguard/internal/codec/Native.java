package dev.cellguard.internal.codec;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Every call into the Rust core. {@link NativeLibrary#load} must come first.
 *
 * <p>Each method is the export of the same name in {@code rust/jni}, and {@code NativeDriftTest}
 * fails when the two sides differ. A limit of zero or less is one that is off or not known.
 */
public final class Native {
  private Native() {}

  /** Hands over the exception classes, and returns the library's version. */
  static native String start(Class<?> refused, Class<?> damaged, Class<?> internal);

  static native byte[] magic();

  static native byte[] reservedPrefix();

  /** The largest cell that is written as it is, as {@code Cell.getSerializedSize} counts. */
  public static native long cellBytes(
      long thresholdBytes, long clientBytes, long serverBytes, long requestBytes);

  /** How many bytes of cells fit in a request. */
  public static native long requestPayloadBytes(long requestBytes);

  static native byte[] newWriteId(long nowMs) throws IOException;

  static native ValueSealer.Plan planValue(Slot slot) throws IOException;

  /** Returns the block's stored bytes, and puts its entry at {@code index} in the table. */
  static native byte[] sealBlock(
      byte[] key, int index, byte[] source, int offset, int length, boolean compress, long[] table)
      throws IOException;

  /** Returns the code of a placement, or throws if so many blocks fit nowhere. */
  static native int place(Slot slot, int blockCount, long storedBytes) throws IOException;

  /** {@code object} is an external value's owner and write id. Any other gets a fresh id. */
  static native Layout layOut(
      Slot slot,
      byte[] key,
      byte[] preview,
      long valueBytes,
      long[] table,
      byte[] qualifier,
      boolean stampedByServer,
      long nowMs,
      byte @Nullable [] object)
      throws IOException;

  /** Returns null for a plain value. */
  static native Envelope.@Nullable Header parseHeader(byte[] cell, int offset, int length)
      throws IOException;

  static native void openBlock(
      byte @Nullable [] key,
      int index,
      long entry,
      byte[] preview,
      byte[] stored,
      int storedOffset,
      int storedLength,
      byte[] target,
      int targetOffset,
      int targetLength)
      throws IOException;

  static native @Nullable ReservedNames namesOf(byte[] qualifier, int chunkCount);

  static native @Nullable Label parseLabel(byte[] value);

  static native boolean labelNames(byte[] label, byte[] qualifier);

  static native byte[] receipt(byte[] label, long reclaimedMs, long deadBelow);

  /** Returns null if {@code mayBeLocked} and someone else has the directory. */
  public static native @Nullable OpenedSpool openSpool(
      String directory, String clusterId, long oldestStamp, long seed, boolean mayBeLocked)
      throws RefusedException;

  /** Stamps and logs a write. */
  public static native SpoolRecord appendToSpool(
      long handle, int rowHash, boolean isDelete, byte[] payload, long nowMs)
      throws RefusedException;

  /** Returns an earlier run's first pending write from this ticket on, or null after the last. */
  public static native @Nullable SpoolRecord nextInSpool(long handle, long fromTicket)
      throws RefusedException;

  /** Takes writes out of the spool, and may keep a copy in quarantine. */
  public static native void settleInSpool(long handle, long[] tickets, boolean quarantine)
      throws RefusedException;

  /**
   * Waits until the changes so far would survive a power cut. Call it from one thread at a time.
   */
  public static native void syncSpool(long handle) throws RefusedException;

  /** Syncs, and releases the directory. A second call does nothing. */
  public static native void closeSpool(long handle) throws RefusedException;

  /** Names the fault of an exception, given the simple names of its class and superclasses. */
  public static native String classifyFault(String lineage, String origin);

  /** The time that the stock client would spend pausing before it gave up. */
  public static native long stockWaitMs(int retries, long pauseMs);

  /** The retries after which a stock client has paused for at least {@code waitMs}. */
  public static native long stockRetries(long waitMs, long pauseMs);

  /** Updates a call's history, and names its next step. {@code RetryPolicy} has the types. */
  public static native String afterFailure(
      Object budget, Object history, Object attempt, String fault, long seed);

  /** Updates a gate's probes, and names the verdict. {@code RetryPolicy} has the types. */
  public static native String afterFailedProbe(
      Object probes, String fault, long ageMs, long idleMs, long seed);
}
