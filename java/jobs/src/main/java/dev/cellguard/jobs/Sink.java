package dev.cellguard.jobs;

import java.io.IOException;

/** Takes items as they are found, so that nobody has to hold them all. */
public interface Sink<T> {
  /** Takes one item. Throwing ends the work that found it. */
  void accept(T item) throws IOException;
}
