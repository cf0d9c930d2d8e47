package dev.cellguard.internal.read;

import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.concurrent.Handover;
import java.io.InterruptedIOException;
import java.util.concurrent.Semaphore;

/** Bounds the bytes of the values that a connection is fetching, decoding or handing over. */
public final class FetchBudget {
  private final int totalBytes =
      (int) Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 4);
  private final Semaphore free = new Semaphore(totalBytes, true);

  /** Waits for room, and returns the amount to release. An oversized fetch runs alone. */
  int acquire(long bytes) throws InterruptedIOException {
    int taken = (int) Math.min(bytes, totalBytes);
    Handover.releaseKept();
    try {
      free.acquire(taken);
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
    return taken;
  }

  void release(int taken) {
    Handover.releaseAtEnd(() -> free.release(taken));
  }
}
