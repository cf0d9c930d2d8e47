package dev.cellguard.probe;

import static dev.cellguard.probe.Values.CHUNKED;
import static dev.cellguard.probe.Values.FAMILY;
import static dev.cellguard.probe.Values.INLINE;
import static dev.cellguard.probe.Values.PLAIN;
import static dev.cellguard.probe.Values.QUALIFIER;
import static dev.cellguard.probe.Values.expect;
import static dev.cellguard.probe.Values.get;
import static dev.cellguard.probe.Values.needleScan;
import static dev.cellguard.probe.Values.put;
import static dev.cellguard.probe.Values.require;
import static dev.cellguard.probe.Values.scan;

import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.util.Bytes;

/** The asynchronous client's paths. */
final class AsyncChecks {
  private AsyncChecks() {}

  static void run(AsyncConnection connection, TableName name) {
    AsyncTable<?> table = connection.getTable(name);
    table.put(put("a1", CHUNKED)).join();
    table.batchAll(List.of(put("a2", INLINE), put("a3", PLAIN))).join();

    expect("async get", List.of(table.get(get("a1")).join()), CHUNKED);
    expect("async multi-get", table.getAll(List.of(get("a2"), get("a1"))).join(), INLINE, CHUNKED);
    require("async exists", table.exists(get("a1")).join());
    expect("async scanAll", table.scanAll(scan("a")).join(), CHUNKED, INLINE, PLAIN);
    try (ResultScanner scanner = table.getScanner(needleScan("a"))) {
      expect("async value filter", scanner, INLINE);
    }

    CheckAndMutate swap =
        CheckAndMutate.newBuilder(Bytes.toBytes("a2"))
            .ifEquals(FAMILY, QUALIFIER, INLINE)
            .build(put("a2", CHUNKED));
    require("async checkAndMutate", table.checkAndMutate(swap).join().isSuccess());
    expect("the swapped value", List.of(table.get(get("a2")).join()), CHUNKED);
    require("async admin", connection.getAdmin().tableExists(name).join());

    try (AsyncBufferedMutator mutator = connection.getBufferedMutator(name)) {
      var written = mutator.mutate(put("a4", CHUNKED));
      mutator.flush();
      written.join();
    }
    expect("async mutator", List.of(table.get(get("a4")).join()), CHUNKED);
  }
}
