package dev.cellguard.internal.spool;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.spool.Spool.Entry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends what an earlier run left in the spool, as far as {@link ReplayCheck} allows. It goes over
 * the spool in passes, with one window of writes in memory. A write whose region is away is left
 * for the next pass, and so is the rest of its row, which keeps each row in order.
 */
final class Replay implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Replay.class);
  private static final int WINDOW_WRITES = 2_000;
  private static final long WINDOW_BYTES = 8 << 20;

  private final Spool spool;
  private final Connection stock;
  private final SpoolKeeper.Sender sender;
  private final Settings settings;

  private final Map<TableName, ReplayCheck> checks = new HashMap<>();

  /** Hashes of the rows that this pass has left. A collision only delays a write. */
  private final Set<Integer> leftRows = new HashSet<>();

  private @Nullable String whyLeft;
  private long replayed;

  Replay(Spool spool, Connection stock, SpoolKeeper.Sender sender, Settings settings) {
    this.spool = spool;
    this.stock = stock;
    this.sender = sender;
    this.settings = settings;
  }

  /** Goes over the spool once, and tells whether nothing is left. */
  boolean pass() throws IOException {
    checks.clear();
    leftRows.clear();
    stock.clearRegionLocationCache();
    List<Entry> window = new ArrayList<>();
    long bytes = 0;
    for (Entry entry = spool.nextLeftover(0); entry != null; ) {
      window.add(entry);
      bytes += entry.mutation.heapSize();
      entry = spool.nextLeftover(entry.ticket + 1);
      if (entry == null || window.size() == WINDOW_WRITES || bytes >= WINDOW_BYTES) {
        for (List<Entry> ofTable : window.stream().collect(groupingBy(it -> it.table)).values()) {
          replay(ofTable.get(0).table, ofTable);
        }
        window.clear();
        bytes = 0;
      }
    }
    return leftRows.isEmpty();
  }

  @Override
  public void close() {
    if (replayed > 0) {
      LOG.info("Replayed {} writes from the spool", replayed);
    }
    if (!leftRows.isEmpty()) {
      LOG.warn(
          "Writes stay in the spool {} for the next start: {}", settings.spoolDirectory, whyLeft);
    }
  }

  private void replay(TableName table, List<Entry> entries) throws RefusedException {
    List<ReplayVerdict> verdicts =
        checks.computeIfAbsent(table, name -> new ReplayCheck(stock, name)).judge(entries);
    Map<String, List<Long>> unsafe = new HashMap<>();
    Map<ByteBuffer, Integer> writesOfRow = new HashMap<>();
    List<List<Entry>> rounds = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      ReplayVerdict verdict = verdicts.get(i);
      byte[] row = entry.mutation.getRow();
      int rowHash = 31 * table.hashCode() + Arrays.hashCode(row);
      if (verdict.action == ReplayVerdict.Action.WAIT) {
        leftRows.add(rowHash);
        whyLeft = verdict.reason;
      } else if (verdict.action == ReplayVerdict.Action.QUARANTINE) {
        unsafe.computeIfAbsent(verdict.reason, reason -> new ArrayList<>()).add(entry.ticket);
      } else if (!leftRows.contains(rowHash)) {
        int round = writesOfRow.merge(ByteBuffer.wrap(row), 1, Integer::sum) - 1;
        if (round == rounds.size()) {
          rounds.add(new ArrayList<>());
        }
        rounds.get(round).add(entry);
      }
    }
    for (Map.Entry<String, List<Long>> group : unsafe.entrySet()) {
      quarantine(table, group.getValue(), group.getKey());
    }
    for (List<Entry> round : rounds) {
      send(table, round);
    }
  }

  private void send(TableName table, List<Entry> entries) throws RefusedException {
    Object[] results = new Object[entries.size()];
    Object failure = null;
    try {
      sender.batch(table, entries.stream().map(it -> it.mutation).collect(toList()), results);
    } catch (IOException | IllegalArgumentException e) {
      failure = e;
    }
    List<Long> applied = new ArrayList<>();
    List<Long> failed = new ArrayList<>();
    for (int i = 0; i < results.length; i++) {
      (results[i] instanceof Result ? applied : failed).add(entries.get(i).ticket);
      failure = results[i] instanceof Throwable ? results[i] : failure;
    }
    spool.settle(applied);
    replayed += applied.size();
    if (!failed.isEmpty()) {
      quarantine(table, failed, "they failed with " + failure);
    }
  }

  /** No listener is left to tell, so the log points to where the writes are kept. */
  private void quarantine(TableName table, List<Long> tickets, String why) throws RefusedException {
    spool.quarantine(tickets);
    LOG.error(
        "{} spooled writes to {} are quarantined in {}: {}. To write them all the same, rename"
            + " the file from .quarantined to .spool and connect again",
        tickets.size(),
        table,
        settings.spoolDirectory,
        why);
  }
}
