package dev.cellguard.bench;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;

/** The calls that both table interfaces offer, so that one set of measurements serves both. */
interface SmallCalls {
  /** Sends each Get as a call of its own. */
  List<Result> getEach(List<Get> gets) throws IOException;

  /** Sends the Gets as one call. */
  List<Result> getTogether(List<Get> gets) throws IOException;

  /** Sends each Put as a call of its own. */
  void putEach(List<Put> puts) throws IOException;

  ResultScanner scanner(Scan scan) throws IOException;

  /** Makes one call after another. */
  record Sync(Table table) implements SmallCalls {
    @Override
    public List<Result> getEach(List<Get> gets) throws IOException {
      Result[] results = new Result[gets.size()];
      for (int i = 0; i < results.length; i++) {
        results[i] = table.get(gets.get(i));
      }
      return Arrays.asList(results);
    }

    @Override
    public List<Result> getTogether(List<Get> gets) throws IOException {
      return Arrays.asList(table.get(gets));
    }

    @Override
    public void putEach(List<Put> puts) throws IOException {
      for (Put put : puts) {
        table.put(put);
      }
    }

    @Override
    public ResultScanner scanner(Scan scan) throws IOException {
      return table.getScanner(scan);
    }
  }

  /** Has all of a trial's calls in flight at once. */
  record Async(AsyncTable<?> table) implements SmallCalls {
    @Override
    public List<Result> getEach(List<Get> gets) {
      return joinAll(gets.stream().map(table::get).toList());
    }

    @Override
    public List<Result> getTogether(List<Get> gets) {
      return table.getAll(gets).join();
    }

    @Override
    public void putEach(List<Put> puts) {
      puts.stream().map(table::put).toList().forEach(CompletableFuture::join);
    }

    @Override
    public ResultScanner scanner(Scan scan) {
      return table.getScanner(scan);
    }

    private static <T> List<T> joinAll(List<CompletableFuture<T>> futures) {
      return futures.stream().map(CompletableFuture::join).toList();
    }
  }
}
