package dev.cellguard.internal.messages;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs one kind of warning at most once a minute, with a count of those that it held back. */
public final class ThrottledWarning {
  private static final Logger LOG = LoggerFactory.getLogger("dev.cellguard");
  private static final long INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);

  private long nextNanos = System.nanoTime();
  private long heldBack;

  /** Logs the message unless one was logged a short while ago. */
  public synchronized void warn(Supplier<String> message) {
    long now = System.nanoTime();
    if (now - nextNanos < 0) {
      heldBack++;
      return;
    }
    LOG.warn("{}{}", message.get(), heldBack == 0 ? "" : " (and " + heldBack + " more like it)");
    nextNanos = now + INTERVAL_NANOS;
    heldBack = 0;
  }
}
