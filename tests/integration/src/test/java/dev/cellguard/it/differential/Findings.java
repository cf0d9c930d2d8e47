package dev.cellguard.it.differential;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What a step's first draw found out from the plain table, so that its second need not ask. */
final class Findings {
  private final List<Object> answers = new ArrayList<>();
  private int position;

  /** A question to the plain table. */
  interface Question<T> {
    T ask() throws IOException;
  }

  void rewind() {
    position = 0;
  }

  @SuppressWarnings("unchecked") // Both draws ask the same questions in the same order.
  <T> T next(Question<T> question) throws IOException {
    if (position == answers.size()) {
      answers.add(question.ask());
    }
    return (T) answers.get(position++);
  }
}
