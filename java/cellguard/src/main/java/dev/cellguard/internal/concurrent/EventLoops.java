package dev.cellguard.internal.concurrent;

/** The stock client's network threads, on which waiting for a reply would wait for ever. */
public final class EventLoops {
  private EventLoops() {}

  /** Tells whether this is such a thread. Netty's package differs from one client to the next. */
  public static boolean isCurrent() {
    return Thread.currentThread().getClass().getName().endsWith(".FastThreadLocalThread");
  }
}
