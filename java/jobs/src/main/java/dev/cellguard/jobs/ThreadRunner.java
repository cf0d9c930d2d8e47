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
  public <F extends Serializable> void run(
      String title, JobContext context, RegionTask<F> task, List<RowRange> ranges, Sink<F> findings)
      throws IOException {
    ExecutorService pool = Threads.pool("cellguard-job", threads);
    CompletionService<RowRange> finished = new ExecutorCompletionService<>(pool);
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
      progress.at(title, 0, ranges.size());
      for (RowRange rows : ranges) {
        finished.submit(
            () -> {
              task.run(context, rows, oneAtATime);
              return rows;
            });
      }
      for (int done = 1; done <= ranges.size(); done++) {
        Threads.await(finished.take());
        progress.at(title, done, ranges.size());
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
