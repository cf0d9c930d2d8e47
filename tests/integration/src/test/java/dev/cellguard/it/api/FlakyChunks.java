package dev.cellguard.it.api;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.util.Bytes;

/** Runs in the server. The region seems to be away whenever a read first fetches a value. */
public final class FlakyChunks implements RegionCoprocessor, RegionObserver {
  /** The attribute of a read that is to meet the outages. Each new value meets them anew. */
  static final String READER = "reader";

  /** The fetch, and the probes by which a client makes sure that the region is away. */
  private static final int FAILURES = 3;

  private final Set<String> fetched = new HashSet<>();
  private int failuresLeft;

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public synchronized void preGetOp(
      ObserverContext<RegionCoprocessorEnvironment> context, Get get, List<Cell> results)
      throws IOException {
    byte[] reader = get.getAttribute(READER);
    NavigableSet<byte[]> names = get.getFamilyMap().get(SmallTable.F);
    if (reader != null
        && names != null
        && names.first().length == 52
        && fetched.add(Bytes.toHex(Bytes.add(reader, names.first())))) {
      failuresLeft = FAILURES;
    }
    if (failuresLeft > 0) {
      failuresLeft--;
      throw new NotServingRegionException("Away for a moment");
    }
  }
}
