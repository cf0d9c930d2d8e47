package dev.cellguard.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HandoverTest {
  private final List<Runnable> timer = new ArrayList<>();
  private final List<String> events = new ArrayList<>();

  private void decode(String value) {
    Handover.releaseAtEnd(() -> events.add("released " + value));
  }

  @Test
  void onlyATasksLastValueKeepsItsRoomThroughTheCallback() {
    decode("outside");
    Handover.run(
        () -> {
          decode("first");
          decode("last");
          events.add("callback");
        },
        (delayMs, task) -> timer.add(task));
    timer.forEach(Runnable::run);

    assertThat(events)
        .containsExactly("released outside", "released first", "callback", "released last");
  }

  @Test
  void aCallbackThatBlocksLosesItsRoom() {
    Handover.run(
        () -> {
          decode("value");
          timer.forEach(Runnable::run);
          events.add("callback");
        },
        (delayMs, task) -> timer.add(task));

    assertThat(events).containsExactly("released value", "callback");
  }
}
