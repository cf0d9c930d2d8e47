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

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.protobuf.generated.ClientProtos.MutationProto.MutationType;
import org.apache.hadoop.hbase.protobuf.generated.MultiRowMutationProtos.MultiRowMutationService;
import org.apache.hadoop.hbase.protobuf.generated.MultiRowMutationProtos.MutateRowsRequest;
import org.apache.hadoop.hbase.protobuf.generated.MultiRowMutationProtos.MutateRowsResponse;
import org.apache.hadoop.hbase.util.Bytes;

/** The blocking client's paths. */
final class SyncChecks {
  private SyncChecks() {}

  static void run(Connection connection, TableName name) throws Exception {
    try (Table table = connection.getTable(name);
        BufferedMutator mutator = connection.getBufferedMutator(name)) {
      table.put(put("s1", CHUNKED));
      table.batch(List.of(put("s2", INLINE), put("s3", PLAIN)), new Object[2]);
      mutator.mutate(put("s4", CHUNKED));
      mutator.flush();
      reads(table);
      changes(table);
      coprocessor(table);
    }
  }

  private static void reads(Table table) throws IOException {
    expect("get", List.of(table.get(get("s1"))), CHUNKED);
    expect("multi-get", List.of(table.get(List.of(get("s2"), get("s4")))), INLINE, CHUNKED);
    require("exists", table.exists(get("s1")) && !table.exists(get("s0")));
    expect("scan", all(table, scan("s")), CHUNKED, INLINE, PLAIN, CHUNKED);
    expect("limited scan", all(table, scan("s").setLimit(2)), CHUNKED, INLINE);
    expect("value filter", all(table, needleScan("s")), INLINE);
    expect(
        "length filter",
        List.of(table.get(get("s1").setFilter(new KeyOnlyFilter(true)))),
        Bytes.toBytes(CHUNKED.length));
  }

  private static void changes(Table table) throws IOException {
    byte[] row = Bytes.toBytes("s1");
    CheckAndMutate swap =
        CheckAndMutate.newBuilder(row)
            .ifEquals(FAMILY, QUALIFIER, CHUNKED)
            .build(put("s1", INLINE));
    require("checkAndMutate", table.checkAndMutate(swap).isSuccess());
    require("a repeated checkAndMutate", !table.checkAndMutate(swap).isSuccess());
    table.mutateRow(RowMutations.of(List.of(put("s1", CHUNKED))));
    Result appended = table.append(new Append(row).addColumn(FAMILY, QUALIFIER, PLAIN));
    expect("append", List.of(appended), Bytes.add(CHUNKED, PLAIN));
    table.delete(new Delete(row).addColumns(FAMILY, QUALIFIER));
    require("delete", table.get(get("s1")).isEmpty());
  }

  /** Shading changes this method's signature, so the jar cannot have been compiled against it. */
  private static void coprocessor(Table table) throws Exception {
    // This call names a service in full, but a server knows HBase's own without their package.
    var service = MultiRowMutationService.getDescriptor();
    var file = service.getFile();
    var unpackaged =
        file.toProto()
            .newBuilderForType()
            .setName("probe")
            .addDependency(file.getName())
            .addService(service.toProto())
            .build();
    var method =
        file.buildFrom(unpackaged, arrayOf(file))
            .getServices()
            .get(0)
            .findMethodByName("MutateRows");
    MutateRowsRequest request =
        MutateRowsRequest.newBuilder()
            .addMutationRequest(ProtobufUtil.toMutation(MutationType.PUT, put("c1", PLAIN)))
            .build();
    MutateRowsResponse prototype = MutateRowsResponse.getDefaultInstance();
    List<MutateRowsResponse> replies = new ArrayList<>();
    try {
      replies.addAll(
          table.batchCoprocessorService(method, request, null, null, prototype).values());
      table.batchCoprocessorService(
          method, request, null, null, prototype, (region, row, reply) -> replies.add(reply));
    } catch (Throwable e) {
      throw new IOException(e);
    }
    require("batchCoprocessorService", replies.size() == 2);
    expect("the coprocessor's put", List.of(table.get(get("c1"))), PLAIN);
  }

  /** Makes an array of a protobuf type, whose name differs from client to client. */
  @SafeVarargs
  private static <T> T[] arrayOf(T... elements) {
    return elements;
  }

  private static List<Result> all(Table table, Scan scan) throws IOException {
    List<Result> rows = new ArrayList<>();
    try (ResultScanner scanner = table.getScanner(scan)) {
      scanner.forEach(rows::add);
    }
    return rows;
  }
}
