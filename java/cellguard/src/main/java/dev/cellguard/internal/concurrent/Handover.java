package dev.cellguard.internal.concurrent;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A worker's task, which may decode a value and then hand it to the user's callback. The value
 * fills the heap until that callback returns, so its room in a budget is released only then.
 *
 * <p>A callback may also block on another read, which needs that room. So no room is kept for more
 * than a second.
 */
public final class Handover {
  private static final long LONGEST_KEEP_MS = 1_000;
  private static final ThreadLocal<Handover> CURRENT = new ThreadLocal<>();

  private final BiConsumer<Long, Runnable> timer;
  private @Nullable Runnable kept;

  private Handover(BiConsumer<Long, Runnable> timer) {
    this.timer = timer;
  }

  /** Runs a task on this thread. {@code timer} runs another after some milliseconds. */
  static void run(Runnable task, BiConsumer<Long, Runnable> timer) {
    CURRENT.set(new Handover(timer));
    try {
      task.run();
    } finally {
      releaseKept();
      CURRENT.remove();
    }
  }

  /** Runs {@code release} when this thread's task ends, or at once if it has none. */
  public static void releaseAtEnd(Runnable release) {
    Handover current = CURRENT.get();
    if (current == null) {
      release.run();
    } else {
      releaseKept();
      current.kept = expiring(release, current.timer);
    }
  }

  /** Call it before waiting for more room, or tasks that each keep some could block each other. */
  public static void releaseKept() {
    Handover current = CURRENT.get();
    Runnable kept = current == null ? null : current.kept;
    if (kept != null) {
      kept.run();
    }
  }

  /** A task that runs {@code release} at most once, and that the timer runs if nobody else has. */
  static Runnable expiring(Runnable release, BiConsumer<Long, Runnable> timer) {
    AtomicBoolean isReleased = new AtomicBoolean();
    Runnable once =
        () -> {
          if (!isReleased.getAndSet(true)) {
            release.run();
          }
        };
    timer.accept(LONGEST_KEEP_MS, once);
    return once;
  }
}
