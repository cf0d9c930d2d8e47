package dev.cellguard.internal.outage;

/** The policy in the native core. Its peer, {@code retries.rs}, gives the layout of each array. */
final class RetryPolicy {
  private RetryPolicy() {}

  static native int faultCode(String lineage);

  static native long stockWaitMs(int retries, long pauseMs);

  static native long stockRetries(long waitMs, long pauseMs);

  static native long[] handleFailure(long[] budget, long[] history, long[] attempt, long seed);

  static native long[] handleProbe(long[] gate, int fault, long ageMs, long idleMs, long seed);
}
