package dev.cellguard.internal.mutator;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.retry.Scheduler;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;

/**
 * Runs every task on the test's thread, in the order of a virtual clock. Time passes only while the
 * test waits. A hand-over between threads takes a random moment, which varies their order.
 */
public final class VirtualScheduler implements Scheduler {
  static final int LONGEST_HANDOVER_MS = 2;

  private record Event(long atMs, long order, Runnable task) {}

  private final Random random;
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::atMs).thenComparingLong(Event::order));
  private long nowMs;
  private long order;

  /** When the waiting caller is interrupted, if it is still waiting then. */
  long interruptAtMs = Long.MAX_VALUE;

  /** By how much timers are late. Only a planted fault sets it. */
  long lagMs;

  public VirtualScheduler(Random random) {
    this.random = random;
  }

  @Override
  public long nowMs() {
    return nowMs;
  }

  @Override
  public long nextSeed() {
    return random.nextLong();
  }

  @Override
  public void run(Runnable task) {
    in(random.nextInt(LONGEST_HANDOVER_MS + 1), task);
  }

  @Override
  public void runRetry(Runnable task) {
    run(task);
  }

  @Override
  public void runApart(Runnable task) {
    run(task);
  }

  @Override
  public void after(long delayMs, Runnable task) {
    in(delayMs + lagMs, task);
  }

  @Override
  public void await(CountDownLatch event, long maxMs) throws InterruptedException {
    long endMs = maxMs == Long.MAX_VALUE ? maxMs : nowMs + maxMs;
    runUntil(() -> event.getCount() == 0, Math.min(endMs, interruptAtMs));
    if (nowMs >= interruptAtMs) {
      interruptAtMs = Long.MAX_VALUE;
      throw new InterruptedException();
    }
  }

  void in(long delayMs, Runnable task) {
    events.add(new Event(nowMs + delayMs, order++, task));
  }

  public void sleep(long ms) {
    runUntil(() -> false, nowMs + ms);
  }

  /** Runs whatever is left, and fails if that does not come to an end. */
  void drain() {
    runUntil(events::isEmpty, nowMs + MINUTES.toMillis(30));
    assertThat(events).as("tasks that go on for ever").isEmpty();
  }

  private void runUntil(BooleanSupplier done, long endMs) {
    while (!done.getAsBoolean()) {
      Event next = events.peek();
      if (next == null || next.atMs() > endMs) {
        if (endMs == Long.MAX_VALUE) {
          throw new AssertionError("A caller waits for something that nothing will bring about");
        }
        nowMs = Math.max(nowMs, endMs);
        return;
      }
      nowMs = events.remove().atMs();
      next.task().run();
    }
  }
}
