package dev.cellguard.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkersTest {
  private final Workers workers = new Workers();

  @AfterEach
  void close() {
    workers.close();
  }

  @Test
  void stepsRunSideBySide() throws IOException {
    CompletableFuture<Thread> second = new CompletableFuture<>();
    AtomicReference<Thread> first = new AtomicReference<>();

    workers.forEach(
        2,
        2,
        index -> {
          if (index == 0) {
            first.set(Thread.currentThread());
            Futures.await(second.orTimeout(1, TimeUnit.MINUTES));
          } else {
            second.complete(Thread.currentThread());
          }
        });

    assertThat(first.get()).isNotSameAs(second.join());
  }

  @Test
  void loopsNestBeyondThePoolsSize() throws IOException {
    AtomicInteger steps = new AtomicInteger();

    workers.forEach(100, 100, outer -> workers.forEach(100, 100, inner -> steps.incrementAndGet()));

    assertThat(steps).hasValue(10_000);
  }

  @Test
  void theFirstFailureStopsTheLoop() {
    IOException failure = new IOException();
    AtomicInteger steps = new AtomicInteger();
    Workers.Step failing =
        index -> {
          steps.incrementAndGet();
          throw failure;
        };

    assertThatThrownBy(() -> workers.forEach(1000, 4, failing)).isSameAs(failure);
    assertThat(steps.get()).isLessThanOrEqualTo(4);
  }
}
