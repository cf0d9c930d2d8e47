package example;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.cellguard.Cellguard;
import dev.cellguard.ValueStream;
import dev.cellguard.ValueStreams;
import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Keeps files in HBase, one to a row: {@code PUT /files/NAME} and {@code GET /files/NAME}. */
public final class FileService implements AutoCloseable {
  static final int DEFAULT_PORT = 8080;

  private static final String PATH = "/files/";
  private static final int MAX_NAME_BYTES = 1024;
  private static final TableName TABLE = TableName.valueOf("files");
  private static final byte[] FAMILY = Bytes.toBytes("f");
  private static final byte[] CONTENT = Bytes.toBytes("content");

  private final ExecutorService threads = Executors.newFixedThreadPool(8);
  private final Connection hbase;
  private final ValueStreams files;
  private final HttpServer http;

  /** Creates the table if need be, and listens on loopback. Port 0 takes any free one. */
  public FileService(Configuration conf, int port) throws IOException {
    hbase = Cellguard.connect(conf);
    try (Admin admin = hbase.getAdmin()) {
      if (!admin.tableExists(TABLE)) {
        admin.createTable(
            TableDescriptorBuilder.newBuilder(TABLE)
                .setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY))
                .build());
      }
    }
    files = Cellguard.streams(hbase, TABLE);
    http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    http.createContext(PATH, this::handle);
    http.setExecutor(threads);
    http.start();
  }

  /** Takes the cluster's ZooKeeper address, as {@code HOST:PORT}. */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 1) {
      System.err.println("Give the cluster's ZooKeeper address, such as localhost:2181");
      System.exit(2);
    }
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", arguments[0]);
    System.out.println("Serving " + new FileService(conf, DEFAULT_PORT).address());
  }

  /** Returns the address that file names are relative to. */
  public URI address() {
    return URI.create("http://localhost:" + http.getAddress().getPort() + PATH);
  }

  @Override
  public void close() throws IOException {
    http.stop(0);
    threads.shutdown();
    hbase.close();
  }

  private void handle(HttpExchange exchange) throws IOException {
    byte[] row = Bytes.toBytes(exchange.getRequestURI().getPath().substring(PATH.length()));
    try {
      if (row.length == 0 || row.length > MAX_NAME_BYTES) {
        reply(exchange, 400, "A name has 1 to " + MAX_NAME_BYTES + " bytes");
      } else if (exchange.getRequestMethod().equals("PUT")) {
        long size = files.write(new Put(row), FAMILY, CONTENT, exchange.getRequestBody());
        reply(exchange, 201, "Stored " + size + " bytes");
      } else if (exchange.getRequestMethod().equals("GET")) {
        send(exchange, files.open(new Get(row).addColumn(FAMILY, CONTENT)));
      } else {
        exchange.getResponseHeaders().set("Allow", "GET, PUT");
        reply(exchange, 405, "Use GET or PUT");
      }
    } catch (IOException e) {
      System.err.println(e);
      // Once a download has begun this throws too, which cuts it short for the client to see.
      reply(exchange, e instanceof RefusedException ? 422 : 502, e.getMessage());
    }
    exchange.close();
  }

  private static void send(HttpExchange exchange, Optional<ValueStream> file) throws IOException {
    if (file.isEmpty()) {
      reply(exchange, 404, "No such file");
      return;
    }
    try (ValueStream content = file.get()) {
      exchange.getResponseHeaders().set("Content-Type", "application/octet-stream");
      exchange.sendResponseHeaders(200, content.valueBytes());
      content.transferTo(exchange.getResponseBody());
    }
  }

  private static void reply(HttpExchange exchange, int status, String text) throws IOException {
    // A client that is still sending would see a reset in place of the reply.
    exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
    byte[] body = Bytes.toBytes(text + "\n");
    exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }
}
