package dev.cellguard.it.dropin;

import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.CoprocessorDescriptor;
import org.apache.hadoop.hbase.client.CoprocessorDescriptorBuilder;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** A server, a table on it that {@link Requests} observes, and whatever a test opens. */
@Timeout(120)
abstract class Fixture {
  static final byte[] F = ScratchTable.family();
  static final byte[] Q = Bytes.toBytes("q");
  static final byte[] LARGE = SampleData.random(11 << 20, 1);

  final ExecutorService threads = Executors.newCachedThreadPool();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  Connection stock;
  TableName name;

  abstract EmbeddedHBase server();

  @BeforeEach
  void createTable() throws IOException {
    stock = closeLater(ConnectionFactory.createConnection(settings()));
    CoprocessorDescriptor observer = CoprocessorDescriptorBuilder.of(Requests.class.getName());
    UnaryOperator<TableDescriptorBuilder> observed =
        table -> {
          try {
            return table.setCoprocessor(observer);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    name = closeLater(ScratchTable.create(stock, observed)).name();
  }

  @AfterEach
  void closeAll() throws Exception {
    threads.shutdownNow();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  final <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  /** A stock client's settings, with more as {@code key=value}. */
  final Configuration settings(String... more) {
    Configuration conf = server().configuration();
    for (String setting : more) {
      conf.set(setting.split("=")[0], setting.split("=")[1]);
    }
    return conf;
  }

  final Connection connect(Configuration conf) throws IOException {
    return closeLater(ConnectionFactory.createConnection(conf));
  }

  final Connection guarded(String... more) throws IOException {
    return connect(Hooks.inXml(settings(more)));
  }

  final AsyncConnection guardedAsync(String... more) {
    return closeLater(ConnectionFactory.createAsyncConnection(Hooks.inXml(settings(more))).join());
  }

  static Put put(String row, byte[] value) {
    return new Put(Bytes.toBytes(row)).addColumn(F, Q, value);
  }

  static Get get(String row) {
    return new Get(Bytes.toBytes(row)).addColumn(F, Q);
  }

  /** How the Put of each row reached the server. */
  final List<Requests.Seen> requests() throws IOException {
    List<Requests.Seen> seen = new ArrayList<>();
    try (Table table = stock.getTable(name);
        ResultScanner scanner = table.getScanner(F, Requests.COLUMN)) {
      scanner.forEach(row -> seen.add(Requests.Seen.in(row)));
    }
    return seen;
  }
}
