package dev.cellguard.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hbase.thrift2.generated.TColumnValue;
import org.apache.hadoop.hbase.thrift2.generated.TGet;
import org.apache.hadoop.hbase.thrift2.generated.THBaseService;
import org.apache.hadoop.hbase.thrift2.generated.TPut;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

/** Puts each file of a directory through the generated Thrift 2 client, and gets it back. */
public final class Thrift2Client {
  private Thrift2Client() {}

  /** Takes the gateway's port, the table and the two directories. */
  public static void main(String[] arguments) throws Exception {
    try (TSocket socket = new TSocket("127.0.0.1", Integer.parseInt(arguments[0]))) {
      socket.open();
      THBaseService.Client gateway = new THBaseService.Client(new TBinaryProtocol(socket));
      for (File file : new File(arguments[2]).listFiles()) {
        ByteBuffer value = ByteBuffer.wrap(Files.readAllBytes(file.toPath()));
        TColumnValue cell = new TColumnValue(bytes("f"), bytes("data"), value);
        gateway.put(bytes(arguments[1]), new TPut(bytes(file.getName()), List.of(cell)));

        List<TColumnValue> cells =
            gateway.get(bytes(arguments[1]), new TGet(bytes(file.getName()))).getColumnValues();
        if (cells.size() != 1) {
          throw new IllegalStateException(file.getName() + " has " + cells.size() + " columns");
        }
        Files.write(Path.of(arguments[3], file.getName()), cells.get(0).getValue());
      }
    }
  }

  private static ByteBuffer bytes(String text) {
    return ByteBuffer.wrap(text.getBytes(UTF_8));
  }
}
