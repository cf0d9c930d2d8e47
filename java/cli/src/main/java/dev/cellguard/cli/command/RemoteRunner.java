package dev.cellguard.cli.command;

import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.ThreadRunner;

/** Other machines, on which the commands' per-region tasks run in place of this JVM's threads. */
public interface RemoteRunner {
  /** Returns the runner for one command. */
  TaskRunner reportingTo(ThreadRunner.Progress progress);
}
