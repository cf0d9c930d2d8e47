package dev.cellguard.internal.requests;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;

/** The exceptions in which a mutator lists its failed writes. */
public final class FailureReports {
  private FailureReports() {}

  /** One exception that lists the rows of two, where both have rows to list. */
  public static RetriesExhaustedWithDetailsException merge(
      RetriesExhaustedWithDetailsException earlier, RetriesExhaustedWithDetailsException later) {
    if (earlier.getCauses() == null || later.getCauses() == null) {
      earlier.addSuppressed(later);
      return earlier;
    }
    List<Throwable> causes = new ArrayList<>();
    List<Row> actions = new ArrayList<>();
    List<String> servers = new ArrayList<>();
    for (RetriesExhaustedWithDetailsException report : Arrays.asList(earlier, later)) {
      for (int i = 0; i < report.getNumExceptions(); i++) {
        causes.add(report.getCause(i));
        actions.add(report.getRow(i));
        servers.add(report.getHostnamePort(i));
      }
    }
    return new RetriesExhaustedWithDetailsException(causes, actions, servers);
  }
}
