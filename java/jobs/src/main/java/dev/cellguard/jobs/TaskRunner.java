package dev.cellguard.jobs;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/** Runs a task on many regions. */
public interface TaskRunner {
  /**
   * Returns once the task has completed on every part, and throws if it has failed on any.
   *
   * @param title what to call the work while it lasts
   * @param context the cluster; a runner in another JVM opens its own from the same configuration
   * @param findings called in this JVM, by one thread at a time
   */
  <P extends Serializable, F extends Serializable> void run(
      String title, JobContext context, PartTask<P, F> task, List<P> parts, Sink<F> findings)
      throws IOException;
}
