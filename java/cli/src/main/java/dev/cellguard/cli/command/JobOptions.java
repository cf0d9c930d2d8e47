package dev.cellguard.cli.command;

import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.ThreadRunner;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a command that works through whole tables mixes in. It decides where the work runs. */
public final class JobOptions {
  private static final int DEFAULT_THREADS = 4;

  /** A command's work. */
  public interface Job<T> {
    T run(JobContext context, TaskRunner runner) throws IOException;
  }

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "How many regions to work on at once (default: " + DEFAULT_THREADS + ").")
  private @Nullable Integer threads;

  /** Connects, runs the job with a progress bar, and disconnects. */
  public <T> T run(Cluster cluster, Job<T> job) throws IOException {
    RemoteRunner remote = cluster.remoteRunner();
    if (remote != null && threads != null) {
      throw new Failure(
          ExitCode.USAGE, "--threads does not apply here: the executors' cores set the pace");
    }
    int threadCount = threads == null ? DEFAULT_THREADS : threads;
    if (threadCount < 1) {
      throw new Failure(ExitCode.USAGE, "--threads must be at least 1");
    }
    try (JobContext context = cluster.openJobContext();
        RegionProgress progress = new RegionProgress()) {
      return job.run(
          context,
          remote == null ? new ThreadRunner(threadCount, progress) : remote.reportingTo(progress));
    }
  }

  /** One bar for each of a job's runs in turn. */
  private static final class RegionProgress implements ThreadRunner.Progress, AutoCloseable {
    private @Nullable Progress current;

    @Override
    public void at(String title, int doneRegions, int allRegions) {
      if (doneRegions == 0) {
        close();
        current = allRegions == 0 ? null : Progress.ofRegions(title, allRegions);
      } else if (current != null) {
        current.advance(1);
      }
    }

    @Override
    public void close() {
      if (current != null) {
        current.close();
        current = null;
      }
    }
  }
}
