package dev.cellguard.jobs;

import dev.cellguard.internal.maintenance.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs tasks on this JVM's threads, and stops them all at the first failure. */
public final class ThreadRunner implements TaskRunner {
  private final int threads;
  private final Progress progress;

  /** Hears how far a run has come. */
  public interface Progress {
    /** Called at the start, and whenever a region is done. */
    void at(String title, int doneRegions, int allRegions);
  }

  /** Creates a runner that works on {@code threads} regions at once. */
  public ThreadRunner(int threads, Progress progress) {
    this.threads = threads;
    this.progress = progress;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The completion service hands each one back.
  public <P extends Serializable, F extends Serializable> void run(
      String title, JobContext context, PartTask<P, F> task, List<P> parts, Sink<F> findings)
      throws IOException {
    ExecutorService pool = Threads.pool("cellguard-job", threads);
    CompletionService<P> finished = new ExecutorCompletionService<>(pool);
    AtomicBoolean over = new AtomicBoolean();
    Sink<F> oneAtATime =
        finding -> {
          synchronized (over) {
            if (over.get()) {
              throw new InterruptedIOException("The job has ended");
            }
            findings.accept(finding);
          }
        };
    try {
      progress.at(title, 0, parts.size());
      for (P part : parts) {
        finished.submit(
            () -> {
              task.run(context, part, oneAtATime);
              return part;
            });
      }
      for (int done = 1; done <= parts.size(); done++) {
        Threads.await(finished.take());
        progress.at(title, done, parts.size());
      }
    } catch (InterruptedException e) {
      throw Threads.interrupted(e);
    } finally {
      // After a failure other tasks may still run for a while, and the caller must not hear them.
      synchronized (over) {
        over.set(true);
      }
      pool.shutdownNow();
    }
  }
}
