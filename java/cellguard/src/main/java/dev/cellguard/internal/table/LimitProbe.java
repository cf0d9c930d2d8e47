package dev.cellguard.internal.table;

import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.write.SizeRefusal;
import dev.cellguard.internal.write.WriteEncoder;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.RowFilter;

/**
 * Learns a server's cell limit before a batch would run into it.
 *
 * <p>The stock client checks no limit in a batch, so a large cell goes to the server plain, and its
 * refusal teaches the limit. That works, but the stock client logs the refusal as a write that has
 * finally failed. A single call logs nothing. So this sends one first: zeros just above the
 * expected limit, under a condition that no row meets. The server checks sizes before conditions.
 */
final class LimitProbe {
  /** The probe only spares a warning, so no write waits long for it. */
  private static final long WAIT_MS = 5_000;

  private LimitProbe() {}

  /** Whether one of the mutations would go plain, and probably be refused. */
  static boolean isNeeded(TableOperations table, List<Mutation> mutations, long clientLimitBytes) {
    if (clientLimitBytes > 0 || table.settings().clientCellLimitBytes <= 0) {
      return false;
    }
    WriteEncoder encoder = table.encoder();
    long expectedBytes = table.settings().statedServerCellLimitBytes;
    for (Mutation mutation : mutations) {
      if (expectedBytes > 0 && encoder.encodes(mutation, expectedBytes)) {
        return !table.state().isPastProbing
            && !encoder.limits().knowsServers()
            && encoder.limits().cellBytes(0) > expectedBytes;
      }
    }
    return false;
  }

  /** Probes in the row and a family that the mutations write to. */
  static void run(TableOperations table, List<Mutation> mutations) throws IOException {
    Mutation mutation = Collections.max(mutations, Comparator.comparingLong(Mutation::heapSize));
    byte[] row = mutation.getRow();
    byte[] zeros = new byte[(int) table.settings().statedServerCellLimitBytes];
    // An Append, since the stock client would refuse such a Put itself.
    CheckAndMutate probe =
        CheckAndMutate.newBuilder(row)
            .ifMatches(new RowFilter(CompareOperator.NOT_EQUAL, new BinaryComparator(row)))
            .build(new Append(row).addColumn(mutation.getFamilyCellMap().firstKey(), null, zeros));
    table.guard().workers().attempt(() -> send(table, probe), WAIT_MS);
    table.state().isPastProbing = !table.encoder().limits().knowsServers();
  }

  private static void send(TableOperations table, CheckAndMutate probe) {
    try {
      Futures.await(
          table.guard().cluster().backend(table.backend().table()).send(Request.of(probe)));
    } catch (IOException e) {
      SizeRefusal refusal = SizeRefusal.in(e);
      if (refusal != null) {
        table.encoder().limits().learn(refusal);
      }
    }
  }
}
