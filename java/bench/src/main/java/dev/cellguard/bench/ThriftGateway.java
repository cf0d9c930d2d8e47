package dev.cellguard.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cellguard.testing.ChildJvm;
import dev.cellguard.testing.FreePorts;
import dev.cellguard.testing.ScratchTable;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hbase.thrift2.ThriftServer;
import org.apache.hadoop.hbase.thrift2.generated.TColumnValue;
import org.apache.hadoop.hbase.thrift2.generated.TGet;
import org.apache.hadoop.hbase.thrift2.generated.THBaseService;
import org.apache.hadoop.hbase.thrift2.generated.TPut;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;

/** HBase's Thrift 2 gateway in a JVM of its own, with a method's settings, and a client of it. */
final class ThriftGateway implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";

  /** The gateway otherwise drops a client that waits for the other contender's turn. */
  private static final String IDLE_MS = "600000";

  private final Method method;
  private final Path settings = Files.createTempDirectory("cellguard-thrift-");
  private final Process process;
  private final TSocket socket;
  private final THBaseService.Client client;

  ThriftGateway(Method method) throws IOException, InterruptedException, TException {
    this.method = method;
    try (OutputStream out = Files.newOutputStream(settings.resolve("hbase-site.xml"))) {
      method.configuration().writeXml(out);
    }
    int port = FreePorts.one();
    ProcessBuilder builder =
        ChildJvm.of(
            List.of("-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"),
            ThriftServer.class,
            "--bind=" + LOOPBACK,
            "--port=" + port,
            "--infoport=-1",
            "--readTimeout=" + IDLE_MS,
            "start");
    builder.environment().compute("CLASSPATH", (key, jars) -> settings + File.pathSeparator + jars);
    process = builder.inheritIO().start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    socket = connect(process, port);
    client = new THBaseService.Client(new TBinaryProtocol(socket));
  }

  Method method() {
    return method;
  }

  void put(String row, byte[] value) throws TException {
    TColumnValue cell =
        new TColumnValue()
            .setFamily(ScratchTable.family())
            .setQualifier(ValueStore.column())
            .setValue(value);
    client.put(table(), new TPut(UTF_8.encode(row), List.of(cell)));
  }

  byte[] get(String row) throws TException {
    return client.get(table(), new TGet(UTF_8.encode(row))).getColumnValues().get(0).getValue();
  }

  @Override
  public void close() {
    socket.close();
    process.destroyForcibly().onExit().join();
    FileUtil.fullyDelete(settings.toFile());
  }

  private ByteBuffer table() {
    return ByteBuffer.wrap(method.table().getName());
  }

  private static TSocket connect(Process gateway, int port)
      throws InterruptedException, TTransportException {
    while (true) {
      TSocket socket = new TSocket(LOOPBACK, port);
      try {
        socket.open();
        return socket;
      } catch (TTransportException notYet) {
        if (gateway.waitFor(200, TimeUnit.MILLISECONDS)) {
          throw notYet;
        }
      }
    }
  }
}
