package dev.cellguard.bench;

import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.ThreadRunner;
import dev.cellguard.jobs.audit.Audit;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** One thread each over one flushed region, so that only what is transferred differs. */
final class AuditScenario implements Scenario {
  private static final int CELLS = 6_000;
  private static final int CELL_BYTES = 100_000;

  @Override
  public String name() {
    return "audit";
  }

  @Override
  public String description() {
    return "audit of 100 KB cells, against scanning their values";
  }

  @Override
  public void run(Bench bench) throws Exception {
    try (Connection stock = ConnectionFactory.createConnection(bench.configuration());
        ScratchTable scratch = ScratchTable.create(stock, Method::quiet);
        BufferedMutator writer = stock.getBufferedMutator(scratch.name())) {
      for (int row = 0; row < CELLS; row++) {
        byte[] value = SampleData.random(CELL_BYTES, row);
        writer.mutate(new Put(Bytes.toBytes(row)).addColumn(ScratchTable.family(), null, value));
      }
      writer.flush();
      scratch.flush();
      compare(bench.compare("on loopback", 12), bench.configuration(), scratch.name());
      try (Link link = new Link(1, Duration.ZERO)) {
        compare(
            bench.compare("over 1 Gbit/s", 1), link.through(bench.configuration()), scratch.name());
      }
    }
  }

  private static void compare(Comparison comparison, Configuration conf, TableName table)
      throws Exception {
    try (JobContext context = JobContext.open(conf)) {
      comparison
          .each(CELLS, "cells")
          .add("audit", Trial.of(round -> verify(audit(context, table))))
          .add("value scan", Trial.of(round -> verify(scan(context.stock(), table))))
          .run();
    }
  }

  private static long audit(JobContext context, TableName table) throws IOException {
    ThreadRunner runner = new ThreadRunner(1, (title, done, all) -> {});
    return Audit.run(context, runner, List.of(table), Audit.Options.DEFAULTS)
        .get(0)
        .sizes()
        .totalBytes();
  }

  private static long scan(Connection connection, TableName name) throws IOException {
    long totalBytes = 0;
    try (Table table = connection.getTable(name);
        ResultScanner rows = table.getScanner(new Scan().setCacheBlocks(false))) {
      for (Result row : rows) {
        totalBytes += row.rawCells()[0].getValueLength();
      }
    }
    return totalBytes;
  }

  private static void verify(long totalBytes) {
    Bench.verify(totalBytes == (long) CELLS * CELL_BYTES, "the sum of the lengths");
  }
}
