package dev.cellguard.it.api;

import dev.cellguard.it.differential.Housekeeper;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.it.dropin.Hooks;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.assertj.core.api.ThrowingConsumer;

/** A table with a 16 KiB cell limit, so that small values get envelopes, and clients for it. */
final class SmallTable implements AutoCloseable {
  static final int LIMIT_BYTES = 16 << 10;
  static final byte[] ROW = Bytes.toBytes("row");
  static final byte[] F = ScratchTable.family();
  static final byte[] Q = Bytes.toBytes("q");

  private final Configuration conf;
  private final Connection stockConnection;
  private final ScratchTable scratch;
  private final List<AutoCloseable> clients = new ArrayList<>();

  SmallTable() throws IOException {
    this(family -> family);
  }

  SmallTable(UnaryOperator<ColumnFamilyDescriptorBuilder> family) throws IOException {
    this(EmbeddedHBase.shared(), family);
  }

  SmallTable(EmbeddedHBase server, UnaryOperator<ColumnFamilyDescriptorBuilder> family)
      throws IOException {
    conf = server.configuration();
    conf.setInt("hbase.client.pause", 10);
    conf.setInt("hbase.client.retries.number", 30);
    stockConnection = ConnectionFactory.createConnection(conf);
    scratch =
        ScratchTable.create(
            stockConnection,
            table ->
                withHousekeeper(table)
                    .setValue("hbase.server.keyvalue.maxsize", Integer.toString(LIMIT_BYTES))
                    .modifyColumnFamily(
                        family.apply(ColumnFamilyDescriptorBuilder.newBuilder(F)).build()));
  }

  /** A value that needs chunks. */
  static byte[] chunked(long seed) {
    return SampleData.random(3 * LIMIT_BYTES, seed);
  }

  /** A value that fits once it is compressed. */
  static byte[] inline(long seed) {
    return SampleData.logs(2 * LIMIT_BYTES, seed);
  }

  static Put put(byte[] value) {
    return new Put(ROW).addColumn(F, Q, value);
  }

  static List<Result> drain(ResultScanner scanner) throws IOException {
    try (scanner) {
      List<Result> results = new ArrayList<>();
      for (Result result = scanner.next(); result != null; result = scanner.next()) {
        results.add(result);
      }
      return results;
    }
  }

  TableName name() {
    return scratch.name();
  }

  /** The settings of the clients that are opened from now on. */
  Configuration settings() {
    return conf;
  }

  Connection stockConnection() {
    return stockConnection;
  }

  Table stock() throws IOException {
    return stockConnection.getTable(name());
  }

  Connection connect() throws IOException {
    return closedLater(Hooks.connect(conf));
  }

  Table guarded() throws IOException {
    return connect().getTable(name());
  }

  AsyncConnection connectAsync() throws IOException {
    return closedLater(Hooks.connectAsync(conf));
  }

  /** Closes the guarded clients, which finishes their background work. */
  void closeClients() throws Exception {
    for (AutoCloseable client : clients) {
      client.close();
    }
    clients.clear();
  }

  void flush() throws IOException {
    stock().get(Chore.FLUSH.forRegionOf(ROW));
  }

  void flushAndCompact() throws IOException {
    flush();
    compact();
  }

  void compact() throws IOException {
    stock().get(Chore.MAJOR_COMPACTION.forRegionOf(ROW));
  }

  /** The cells that a stock client finds, in all versions. */
  List<Cell> storedCells() throws IOException {
    return drain(stock().getScanner(new Scan().readAllVersions())).stream()
        .flatMap(row -> row.listCells().stream())
        .toList();
  }

  /** The writes whose chunks a stock client finds. A chunk's name holds its write's id. */
  Set<String> writesWithChunks() throws IOException {
    return storedCells().stream()
        .filter(cell -> cell.getQualifierLength() == 52 && cell.getValueLength() > 0)
        .map(cell -> Bytes.toHex(CellUtil.cloneQualifier(cell), 32, 16))
        .collect(Collectors.toSet());
  }

  /** Runs one piece of work on a connection of its own, whose sweeps have ended on return. */
  void swept(ThrowingConsumer<Table> work) throws IOException {
    try (Connection connection = Hooks.connect(conf)) {
      work.accept(connection.getTable(name()));
    }
  }

  /** Gives the table a coprocessor. */
  void observeWith(Class<?> observer) throws IOException {
    alter(schema().setCoprocessor(observer.getName()));
  }

  /** Lets the server take cells of any size. */
  void liftLimit() throws IOException {
    alter(schema().setValue("hbase.server.keyvalue.maxsize", "0"));
  }

  private TableDescriptorBuilder schema() throws IOException {
    return TableDescriptorBuilder.newBuilder(stock().getDescriptor());
  }

  private void alter(TableDescriptorBuilder table) throws IOException {
    try (Admin admin = stockConnection.getAdmin()) {
      admin.modifyTable(table.build());
    }
  }

  long storedBytes() throws IOException {
    return storedCells().stream().mapToLong(Cell::getValueLength).sum();
  }

  @Override
  public void close() throws Exception {
    closeClients();
    scratch.close();
    stockConnection.close();
  }

  private <C extends AutoCloseable> C closedLater(C client) {
    clients.add(client);
    return client;
  }

  private static TableDescriptorBuilder withHousekeeper(TableDescriptorBuilder table) {
    try {
      return table.setCoprocessor(Housekeeper.class.getName());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
