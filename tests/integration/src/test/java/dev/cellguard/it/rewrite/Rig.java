package dev.cellguard.it.rewrite;

import dev.cellguard.ValueCodec;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.ThreadRunner;
import dev.cellguard.jobs.rewrite.Migrate;
import dev.cellguard.jobs.rewrite.Recipe;
import dev.cellguard.jobs.rewrite.Totals;
import dev.cellguard.jobs.rewrite.Unwrap;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.HandChunks;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableBuilder;
import org.apache.hadoop.hbase.codec.KeyValueCodecWithTags;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.util.Bytes;

/** A table with the families f and g and a threshold of 4 KiB, and the jobs on it. */
final class Rig implements AutoCloseable {
  static final byte[] F = ScratchTable.family();
  static final byte[] G = {'g'};
  static final byte[] ROW = {'r'};
  static final byte[] BODY = Bytes.toBytes("body");
  static final byte[] COUNT = Bytes.toBytes("chunk_count");
  static final Recipe USUAL = new Recipe(F, Bytes.toBytes("data_"), 0, COUNT, F, BODY);

  private static final TaskRunner RUNNER = new ThreadRunner(1, (title, done, all) -> {});

  /** Something that a second client does. */
  interface Act {
    void on(Table table) throws IOException;
  }

  final ScratchTable scratch;
  final Table stock;
  final Table guarded;
  final List<CellProblem> problems = new ArrayList<>();

  private final Connection observer;
  private final JobContext context;
  private final AtomicReference<Act> beforeCommit = new AtomicReference<>();

  Rig(UnaryOperator<ColumnFamilyDescriptorBuilder> family) throws IOException {
    this(family, Map.of());
  }

  Rig(UnaryOperator<ColumnFamilyDescriptorBuilder> family, Map<String, String> settings)
      throws IOException {
    Configuration conf = EmbeddedHBase.shared().configuration();
    conf.set("cellguard.threshold", "4k");
    settings.forEach(conf::set);
    Configuration tagged = new Configuration(conf);
    tagged.set(HConstants.RPC_CODEC_CONF_KEY, KeyValueCodecWithTags.class.getName());
    observer = ConnectionFactory.createConnection(tagged);
    scratch =
        ScratchTable.create(
            observer,
            table ->
                table
                    .modifyColumnFamily(
                        family.apply(ColumnFamilyDescriptorBuilder.newBuilder(F)).build())
                    .setColumnFamily(ColumnFamilyDescriptorBuilder.of(G)));
    stock = observer.getTable(scratch.name());
    context =
        new JobContext(watched(ClusterConnection.class, ConnectionFactory.createConnection(conf)));
    guarded = context.guarded().getTable(scratch.name());
  }

  static byte[] value(int seed) {
    return SampleData.random(10_000, seed);
  }

  static Put byHand(byte[] row, long timestamp, byte[] value) {
    return HandChunks.put(row, timestamp, value, 3000);
  }

  /** A cell as {@link #cells} shows it. */
  static String cell(String column, long timestamp, byte[] value) {
    return column + "@" + timestamp + "=" + value.length + "#" + Arrays.hashCode(value);
  }

  /** Every version that a table shows, in order. */
  static List<String> cells(Table table) throws IOException {
    List<String> cells = new ArrayList<>();
    try (ResultScanner rows = table.getScanner(new Scan().readAllVersions())) {
      for (Result row : rows) {
        for (Cell cell : row.rawCells()) {
          String column =
              Bytes.toString(CellUtil.cloneFamily(cell))
                  + ":"
                  + Bytes.toStringBinary(CellUtil.cloneQualifier(cell));
          cells.add(cell(column, cell.getTimestamp(), CellUtil.cloneValue(cell)));
        }
      }
    }
    return cells;
  }

  static byte[] tags(Cell cell) {
    return PrivateCellUtil.cloneTags(cell);
  }

  Admin admin() throws IOException {
    return observer.getAdmin();
  }

  /** How many envelopes HBase still stores, whether or not a read returns them. */
  long storedEnvelopes() throws IOException {
    try (ResultScanner rows = stock.getScanner(new Scan().setRaw(true).readAllVersions())) {
      return StreamSupport.stream(rows.spliterator(), false)
          .flatMap(row -> row.listCells().stream())
          .filter(StoredParts::mayBeEnvelope)
          .count();
    }
  }

  List<String> storeFiles(byte[] family) throws IOException {
    try (RegionLocator locator = observer.getRegionLocator(scratch.name())) {
      HRegionLocation region = locator.getRegionLocation(ROW, true);
      return ProtobufUtil.getStoreFiles(
          ((ClusterConnection) observer).getAdmin(region.getServerName()),
          region.getRegion().getRegionName(),
          family);
    }
  }

  /** Lets a second client in between a job's next read and its write. */
  void beforeNextCommit(Act act) {
    beforeCommit.set(act);
  }

  Put encode(Put put) throws IOException {
    try (ValueCodec codec = ValueCodec.create(observer.getConfiguration(), scratch.name())) {
      return codec.encode(put);
    }
  }

  /** Sweeps a row as a second client would. */
  void sweep(byte[] row) throws IOException {
    try (JobContext other = JobContext.open(observer.getConfiguration())) {
      other.maintenance().cleaner(stock.getDescriptor()).sweep(row);
    }
  }

  boolean committed() {
    return beforeCommit.get() == null;
  }

  Totals migrate(Recipe recipe, boolean execute) throws IOException {
    problems.clear();
    return Migrate.run(context, RUNNER, scratch.name(), recipe, execute, problems::add).totals();
  }

  Totals unwrap(boolean execute) throws IOException {
    problems.clear();
    return Unwrap.run(context, RUNNER, scratch.name(), execute, problems::add);
  }

  @Override
  public void close() throws IOException {
    try (observer;
        scratch) {
      context.close();
    }
  }

  /** A conditional write with a large value travels as a batch of one. */
  private static boolean isCommit(String method, Object[] arguments) {
    return method.equals("checkAndMutate")
        || (method.equals("batch")
            && ((List<?>) arguments[0]).stream().anyMatch(CheckAndMutate.class::isInstance));
  }

  private <T> T watched(Class<T> type, Object real) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              Act act = isCommit(method.getName(), arguments) ? beforeCommit.getAndSet(null) : null;
              if (act != null) {
                act.on(stock);
              }
              try {
                Object result = method.invoke(real, arguments);
                Class<?> returned = method.getReturnType();
                return returned == Table.class || returned == TableBuilder.class
                    ? watched(returned, result)
                    : result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
