package dev.cellguard.spark;

import dev.cellguard.cli.Main;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.TaskRunner;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;

/** A driver that runs several commands on the same executors, since starting them takes longest. */
public final class Script {
  private Script() {}

  private record WhereAmI() implements RegionTask<Long> {
    @Override
    public void run(JobContext context, RowRange rows, Sink<Long> findings) throws IOException {
      findings.accept(ProcessHandle.current().pid());
    }
  }

  private record Refusal() implements RegionTask<String> {
    @Override
    public void run(JobContext context, RowRange rows, Sink<String> findings) throws IOException {
      findings.accept("a finding");
      throw new RefusedException("a refusal");
    }
  }

  /** Takes ZooKeeper's address, and then one command in each argument. */
  public static void main(String[] arguments) throws IOException {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", arguments[0]);
    try (Executors executors = new Executors();
        JobContext context = JobContext.open(conf)) {
      Set<Long> others = new HashSet<>();
      TaskRunner runner = executors.reportingTo((title, done, all) -> {});
      List<RowRange> ranges = Collections.nCopies(2, new RowRange("t", "", ""));
      runner.run("pids", context, new WhereAmI(), ranges, others::add);
      others.remove(ProcessHandle.current().pid());
      System.out.println("tasks ran in " + others.size() + " other processes");
      try {
        runner.run("failure", context, new Refusal(), ranges, System.out::println);
      } catch (RefusedException e) {
        System.out.println("and then " + e.getMessage());
      }
      for (int i = 1; i < arguments.length; i++) {
        System.out.println("exit " + Main.run(arguments[i].split(" "), executors));
      }
    }
  }
}
