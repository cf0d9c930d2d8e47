package dev.cellguard.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class ReplyBudgetTest {
  private final Queue<Runnable> timer = new ArrayDeque<>();
  private final ReplyBudget budget = new ReplyBudget(100, (delayMs, task) -> timer.add(task));
  private final List<String> resent = new ArrayList<>();

  private boolean offer(String name, long bytes) {
    return budget.tryHold(bytes, () -> resent.add(name));
  }

  @Test
  void droppedReadsGoAgainInTheirOrderAsRoomIsReleased() {
    assertThat(List.of(offer("a", 60), offer("b", 40))).containsOnly(true);
    assertThat(List.of(offer("c", 30), offer("d", 30), offer("e", 500))).containsOnly(false);

    budget.release(60);
    assertThat(resent).containsExactly("c", "d");
    budget.release(40);
    assertThat(resent).containsExactly("c", "d", "e");
    assertThat(offer("e", 500)).isTrue();
  }

  @Test
  void aReadThatBringsNoReplyDoesNotStrandThoseBehindIt() {
    offer("a", 100);
    offer("lost", 100);
    offer("behind", 100);
    timer.remove().run();
    assertThat(resent).isEmpty();

    budget.release(100);
    timer.remove().run();

    assertThat(resent).containsExactly("lost", "behind");
    assertThat(timer).isEmpty();
  }
}
