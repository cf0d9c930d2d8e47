package dev.cellguard.it.dropin;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.cellguard.testing.ScratchTable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.ipc.RpcCall;
import org.apache.hadoop.hbase.ipc.RpcServer;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.wal.WALEdit;

/**
 * Runs in the server. It adds to each Put, and to an Append that asks, a cell that describes its
 * request, and holds up a Get that asks for it.
 */
public final class Requests implements RegionCoprocessor, RegionObserver {
  static final byte[] COLUMN = Bytes.toBytes("request");

  /** The attribute of a Get that keeps a handler busy until its region is written to. */
  static final String SLOW = "slow";

  /** The attribute of an Append that is to get the cell too. */
  static final String DESCRIBED = "described";

  /** The request attribute that is repeated in the description. */
  static final String LABEL = "label";

  private final CountDownLatch written = new CountDownLatch(1);

  /** What the server knew of a request. */
  record Seen(String method, int actions, String label, int timeoutMs, int messageBytes) {
    static Seen in(Result row) {
      String[] words = Bytes.toString(row.getValue(ScratchTable.family(), COLUMN)).split(" ");
      return new Seen(
          words[0],
          Integer.parseInt(words[1]),
          words[2],
          Integer.parseInt(words[3]),
          Integer.parseInt(words[4]));
    }
  }

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void prePut(ObserverContext<RegionCoprocessorEnvironment> context, Put put, WALEdit edit) {
    // Reclaiming's puts come at times of their own, and would hide what the test has sent.
    if (put.getDurability() == Durability.SKIP_WAL) {
      return;
    }
    written.countDown();
    put.addColumn(ScratchTable.family(), COLUMN, describeRequest());
  }

  @Override
  public Result preAppend(ObserverContext<RegionCoprocessorEnvironment> context, Append append) {
    if (append.getAttribute(DESCRIBED) != null) {
      append.addColumn(ScratchTable.family(), COLUMN, describeRequest());
    }
    return null;
  }

  private static byte[] describeRequest() {
    RpcCall call = RpcServer.getCurrentCall().orElseThrow();
    int actions =
        call.getParam() instanceof ClientProtos.MultiRequest multi
            ? multi.getRegionActionList().stream()
                .mapToInt(ClientProtos.RegionAction::getActionCount)
                .sum()
            : 1;
    String label = Bytes.toString(call.getRequestAttribute(LABEL));
    String seen =
        call.getMethod().getName()
            + " "
            + actions
            + " "
            + label
            + " "
            + call.getTimeout()
            + " "
            + call.getParam().getSerializedSize();
    return Bytes.toBytes(seen);
  }

  @Override
  public void preGetOp(
      ObserverContext<RegionCoprocessorEnvironment> context, Get get, List<Cell> cells) {
    if (get.getAttribute(SLOW) != null) {
      try {
        written.await(1, MINUTES);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
