package dev.cellguard.internal.reclaim;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.internal.requests.CellTags;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.jspecify.annotations.Nullable;

/**
 * Reclaims the blocks of dead values in one family of one row.
 *
 * <p>It lists the family's {@link BlockSet}s, and only then reads their columns, so that every set
 * it judges was written before those reads. {@link Evidence} gives each a fate and {@link Removal}
 * the mutations for it. They go under the condition that none of the envelopes is visible, which
 * the server checks under the row's lock. That covers a crash, a delete or an expiry that has
 * brought one back since the reads. It needs no schema and no master.
 */
public final class RowSweeper {
  /** Bounds one request, and the pattern in its condition. */
  private static final int SETS_PER_REMOVAL = 100;

  /** A hot row may never see the major compaction that its receipts wait for. */
  private static final int MAX_RECEIPTS = 1000;

  private static final int OLDEST_RECEIPTS = 20;

  /** How often a job starts a family again, when another sweep or a write has got in between. */
  private static final int MAX_ATTEMPTS = 5;

  private final SweptTable table;
  private final Backend backend;
  private final byte[] row;
  private final byte[] family;

  private final boolean cachesBlocks;
  private boolean wasOvertaken;

  /** Creates a job's sweeper for one family of a row, which it leaves out of the block cache. */
  public RowSweeper(SweptTable table, byte[] row, byte[] family) {
    this(table, row, family, false);
  }

  /** A connection comes back to a hot row again and again, and so wants its blocks cached. */
  RowSweeper(SweptTable table, byte[] row, byte[] family, boolean cachesBlocks) {
    this.cachesBlocks = cachesBlocks;
    this.table = table;
    this.backend = table.backend();
    this.row = row;
    this.family = family;
  }

  /** The read that lists a family's labels and receipts for {@link #sweepColumns}. */
  Get labelListing() {
    return newGet().setFilter(StoredFilters.labels());
  }

  /**
   * Sweeps for a user who may not see every column: only the values of these columns, and only if a
   * read shows something of theirs.
   */
  void sweepColumns(Set<byte[]> qualifiers, Result labels) throws IOException {
    List<BlockSet> sets = new ArrayList<>(BlockSet.of(cellsOf(labels)).values());
    List<byte[]> named = new ArrayList<>(qualifiers);
    named.removeIf(name -> sets.stream().noneMatch(set -> set.label.names(name)));
    sets.removeIf(set -> named.stream().noneMatch(set.label::names));
    if (sets.isEmpty()) {
      return;
    }
    Filter columns = StoredFilters.columns(named);
    Filter envelopes = StoredFilters.keysAndEnvelopes(columns);
    Evidence evidence = withoutLive(sets, envelopes, true);
    keepFewReceipts(sets);
    readRawLabels(sets);
    // A marker without the visibility label would mask nothing, and a receipt show the row to all.
    sets.removeIf(set -> set.tagged != null && CellTags.hasVisibilityLabel(set.tagged));
    sets.removeIf(set -> set.awaitsCompaction() || (set.isIntact && set.hasMarker));
    gather(evidence, sets, columns, envelopes, true);
    sets.removeIf(set -> !evidence.showsColumnOf(set));
    remove(sets, evidence, evidence::fateOf, columns, true);
  }

  /** Leaves only the oldest receipts to be looked at, and has those go that are too many. */
  private static void keepFewReceipts(List<BlockSet> sets) {
    List<BlockSet> receipts = sets.stream().filter(set -> !set.isIntact).collect(toList());
    receipts.sort(Comparator.comparingLong(set -> set.id.createdMs()));
    int surplus = Math.max(0, receipts.size() - MAX_RECEIPTS);
    receipts.subList(0, surplus).forEach(set -> set.mustLeaveNothing = true);
    int lookedAt = Math.min(receipts.size(), Math.min(surplus + OLDEST_RECEIPTS, MAX_RECEIPTS));
    sets.removeAll(new HashSet<>(receipts.subList(lookedAt, receipts.size())));
  }

  /**
   * Sweeps for a user who sees every cell, and returns the length of the chunks that are dead.
   *
   * @param settledMs a time by which a major compaction has dropped whatever was shadowed
   * @param execute whether to remove them, or only count
   */
  public long sweepAll(ColumnFamilyDescriptor schema, long settledMs, boolean execute)
      throws IOException {
    long bytes = 0;
    int attempts = 0;
    do {
      wasOvertaken = false;
      bytes += sweepAllOnce(schema, settledMs, execute);
    } while (wasOvertaken && ++attempts < MAX_ATTEMPTS);
    return bytes;
  }

  private long sweepAllOnce(ColumnFamilyDescriptor schema, long settledMs, boolean execute)
      throws IOException {
    Map<WriteId, BlockSet> sets = list(UnaryOperator.identity());
    // Such a family keeps the chunks of a deleted row for ever, even once their envelope is gone.
    Map<WriteId, BlockSet> deleted =
        schema.getKeepDeletedCells() == KeepDeletedCells.FALSE ? new HashMap<>() : list(RawGet::of);
    deleted.values().removeIf(set -> set.bytes() == 0 || isIntact(sets.get(set.id)));
    List<BlockSet> all = new ArrayList<>(sets.values());
    all.addAll(deleted.values());
    if (all.isEmpty()) {
      return 0;
    }
    all.forEach(set -> set.mustLeaveNothing = settledMs == Long.MAX_VALUE);
    Filter columns = StoredFilters.hidingChunks(null);
    Evidence evidence = withoutLive(all, envelopesIn(schema), execute);
    readRawLabels(all);
    gather(evidence, all, columns, envelopesIn(schema), false);
    Function<BlockSet, Evidence.Fate> fates =
        set -> {
          Evidence.Fate fate = evidence.fateOf(set);
          boolean isSettled =
              set.mustLeaveNothing || (!set.isIntact && set.label.reclaimedMs < settledMs);
          return fate == Evidence.Fate.SHADOWED && isSettled ? Evidence.Fate.GONE : fate;
        };
    deleted.values().removeIf(set -> fates.apply(set) == Evidence.Fate.STORED);
    sets.keySet().removeAll(deleted.keySet());
    return remove(new ArrayList<>(sets.values()), evidence, fates, columns, execute)
        + remove(new ArrayList<>(deleted.values()), evidence, fates, null, execute);
  }

  private static boolean isIntact(@Nullable BlockSet set) {
    return set != null && set.isIntact;
  }

  /** The envelopes that are newer than their chunks, because an Append has moved them. */
  public List<Cell> movedEnvelopes(ColumnFamilyDescriptor schema) throws IOException {
    Map<WriteId, BlockSet> sets = list(UnaryOperator.identity());
    List<Cell> moved = new ArrayList<>();
    for (Cell cell : cellsOf(backend.get(newGet().setFilter(envelopesIn(schema))))) {
      Envelope envelope = Envelope.parse(cell);
      BlockSet set = envelope == null ? null : sets.get(envelope.id());
      if (set != null && set.bytes() > 0 && set.timestamps.last() < cell.getTimestamp()) {
        moved.add(cell);
      }
    }
    return moved;
  }

  private Map<WriteId, BlockSet> list(UnaryOperator<Get> kind) throws IOException {
    Filter labelsAndChunks =
        new FilterList(
            FilterList.Operator.MUST_PASS_ONE,
            StoredFilters.labels(),
            StoredFilters.chunkLengths());
    // A scan in parts, because a server counts a Get's chunks against its limit for a row.
    Scan scan = new Scan(kind.apply(newGet())).setFilter(labelsAndChunks);
    List<Cell> cells = new ArrayList<>();
    try (ResultScanner parts = backend.scan(scan.setAllowPartialResults(true))) {
      for (Result part = parts.next(); part != null; part = parts.next()) {
        cells.addAll(cellsOf(part));
      }
    }
    return BlockSet.of(cells);
  }

  /** A value filter would see a MOB family's references, and not its values. */
  private static Filter envelopesIn(ColumnFamilyDescriptor schema) {
    return schema.isMobEnabled() ? StoredFilters.hidingChunks(null) : StoredFilters.outOfLine();
  }

  /** Takes the live sets off the list, and deals with the versions that HBase has brought back. */
  private Evidence withoutLive(List<BlockSet> sets, Filter envelopes, boolean execute)
      throws IOException {
    Evidence evidence = new Evidence();
    evidence.addVisible(cellsOf(backend.get(newGet().setFilter(envelopes))));
    for (BlockSet set : sets) {
      Cell envelope = set.isIntact ? null : evidence.visibleEnvelopeOf(set);
      if (envelope != null && table.isGone(envelope)) {
        evidence.addReturned(envelope);
        if (execute) {
          table.readPast(envelope);
        }
      }
    }
    sets.removeIf(set -> evidence.fateOf(set) == Evidence.Fate.LIVE);
    return evidence;
  }

  /** Finds out who may read the sets, and what earlier sweeps did to them. */
  private void readRawLabels(List<BlockSet> sets) throws IOException {
    for (int from = 0; from < sets.size(); from += SETS_PER_REMOVAL) {
      List<BlockSet> some = sets.subList(from, Math.min(sets.size(), from + SETS_PER_REMOVAL));
      Filter labels =
          StoredFilters.columns(some.stream().map(set -> set.names().label).collect(toList()));
      Get get = RawGet.of(newGet().setFilter(StoredFilters.keysAndEnvelopes(labels)));
      for (Cell cell : table.readWithTags(get)) {
        ReservedNames names = ReservedNames.of(cell, 0);
        some.stream()
            .filter(set -> names != null && set.id.equals(names.id))
            .forEach(set -> set.addRawLabel(cell));
      }
    }
    for (BlockSet set : sets) {
      if (set.isIntact && set.tagged == null) {
        // Format 1 has no label. Only the key of the chunk is kept, with its tags.
        Get chunk = newGet().addColumn(family, CellUtil.cloneQualifier(set.witness));
        for (Cell cell : table.readWithTags(chunk.readVersions(1))) {
          set.tagged = CellTags.withoutValue(cell);
        }
      }
    }
  }

  /**
   * Reads what HBase still stores of the sets' columns. Each read loads a block of chunks from
   * every store file, so they are kept few.
   *
   * @param showsEveryKey whether {@code envelopes} passes the other cells of its columns too
   */
  private void gather(
      Evidence evidence,
      List<BlockSet> doubtful,
      Filter columns,
      Filter envelopes,
      boolean showsEveryKey)
      throws IOException {
    if (doubtful.isEmpty()) {
      return;
    }
    evidence.addStored(cellsOf(backend.get(RawGet.of(newGet().setFilter(envelopes)))));
    // A second look, at their own timestamps, for the versions that would lose their receipts.
    Set<Long> unseen = new TreeSet<>();
    for (BlockSet set : doubtful) {
      if (evidence.fateOf(set) == Evidence.Fate.GONE
          && !(showsEveryKey && evidence.reachesPast(set))) {
        unseen.addAll(set.timestamps);
      }
    }
    for (long timestamp : unseen) {
      Get at = newGet().setTimestamp(timestamp).setFilter(StoredFilters.keysAndEnvelopes(columns));
      evidence.addStored(cellsOf(backend.get(RawGet.of(at))));
    }
  }

  /** With no {@code columns} there is no condition, which would need a visible cell to pass. */
  private long remove(
      List<BlockSet> sets,
      Evidence evidence,
      Function<BlockSet, Evidence.Fate> fates,
      @Nullable Filter columns,
      boolean execute)
      throws IOException {
    long bytes = 0;
    for (Iterator<BlockSet> next = sets.iterator(); next.hasNext(); ) {
      Removal removal = new Removal(row, family);
      Cell witness = null;
      while (next.hasNext() && removal.ids().size() < SETS_PER_REMOVAL) {
        BlockSet set = next.next();
        // The first set that is touched, so that a second sweeper's removal fails its condition.
        witness = removal.ids().isEmpty() ? set.witness : witness;
        removal.add(set, fates.apply(set), evidence, System.currentTimeMillis());
      }
      if (!removal.ids().isEmpty()
          && (!execute || commit(removal, columns, requireNonNull(witness)))) {
        bytes += removal.bytes();
      }
    }
    return bytes;
  }

  private boolean commit(Removal removal, @Nullable Filter columns, Cell witness)
      throws IOException {
    Row write =
        columns == null
            ? removal.mutations()
            : CheckAndMutate.newBuilder(row)
                .ifMatches(StoredFilters.noneVisible(removal.ids(), columns, witness))
                .build(removal.mutations());
    Reply reply = Futures.await(backend.send(Request.of(write)));
    boolean isApplied = columns == null || reply.verdict().isSuccess();
    wasOvertaken |= !isApplied;
    if (isApplied && removal.bytes() > 0) {
      Monitor.of(backend.table()).record(Metric.RECLAIMED_BYTES, removal.bytes());
    }
    return isApplied;
  }

  private Get newGet() {
    return new Get(row).addFamily(family).readAllVersions().setCacheBlocks(cachesBlocks);
  }

  private static List<Cell> cellsOf(Result result) {
    return result.isEmpty() ? Collections.emptyList() : result.listCells();
  }
}
