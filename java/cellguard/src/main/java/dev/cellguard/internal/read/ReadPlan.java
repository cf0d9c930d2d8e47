package dev.cellguard.internal.read;

import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.filter.FilterPlan;
import dev.cellguard.internal.filter.FilterReplay;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.jspecify.annotations.Nullable;

/** What to ask the server for one Get or Scan, and what is then left for the client to do. */
public final class ReadPlan {
  /** How many results to fetch at a time when the server does not know the scan's limit. */
  private static final int PARTS_AHEAD = 100;

  private static final long MAX_UNFILTERED_REPLY_BYTES = 4 << 20;

  private final Query query;
  private final FilterPlan filter;
  private final boolean replayed;
  private final boolean hidesChunks;
  private final boolean countsRawVersions;
  private final boolean watchesForChunks;

  private ReadPlan(Query query, FilterPlan filter, Traits read) {
    this.query = query;
    this.filter = filter;
    boolean reachesChunks = !namesOnlyUserColumns(read.columns);
    // Any filter makes a raw scan count delete markers as versions. So one that hides chunks asks
    // for every version and the client counts them, which it can do only in whole rows.
    boolean isRawUnfiltered = reachesChunks && read.limitsRawVersions && query.getFilter() == null;
    boolean staysUnfiltered =
        isRawUnfiltered && (read.countsCells || ((Scan) query).getAllowPartialResults());
    this.countsRawVersions = isRawUnfiltered && !staysUnfiltered;
    this.hidesChunks =
        reachesChunks
            && !staysUnfiltered
            && (!read.mayStartOver
                || read.countsCells
                || !filter.ignoresChunks()
                || filter.isReplayed());
    if (query instanceof Scan && ((Scan) query).isReversed()) {
      filter.reverse();
    }
    if (read.limitsFamilies) {
      filter.limitFamilies();
    }
    if (hidesChunks && FilterReplay.loadsOnDemand(query)) {
      filter.keepFamilyOrder(read.countsCells);
    }
    this.replayed = filter.isReplayed() || (staysUnfiltered && read.countsCells);
    this.watchesForChunks = reachesChunks && !staysUnfiltered && !hidesChunks && !replayed;
  }

  /** Plans a Get. */
  public static ReadPlan of(Get get, Settings settings) {
    boolean countsCells =
        get.isCheckExistenceOnly()
            || get.getMaxResultsPerColumnFamily() >= 0
            || get.getRowOffsetPerColumnFamily() > 0;
    return new ReadPlan(
        get,
        FilterPlan.of(get.getFilter(), settings.blindFilters),
        new Traits(
            get.getFamilyMap(),
            countsCells,
            get.getMaxResultsPerColumnFamily() >= 0,
            false,
            false));
  }

  /** Plans a Scan, for a scanner that may or may not stop at a cursor. */
  public static ReadPlan of(Scan scan, Settings settings, boolean stopsAtCursors) {
    boolean limitsRawVersions = scan.isRaw() && scan.getMaxVersions() != Integer.MAX_VALUE;
    boolean countsCells =
        RowLimit.replacesStockLimit(scan)
            || scan.getBatch() > 0
            || scan.getMaxResultsPerColumnFamily() >= 0
            || scan.getRowOffsetPerColumnFamily() > 0;
    return new ReadPlan(
        scan,
        FilterPlan.of(scan.getFilter(), settings.blindFilters),
        new Traits(
            scan.getFamilyMap(),
            countsCells,
            scan.getMaxResultsPerColumnFamily() >= 0,
            limitsRawVersions,
            stopsAtCursors && mayStartOver(scan, settings)));
  }

  /** Whether a {@link ChunkWatch} can bound what a scan wastes, and start it over unnoticed. */
  private static boolean mayStartOver(Scan scan, Settings settings) {
    long replyBytes =
        scan.getMaxResultSize() > 0 ? scan.getMaxResultSize() : settings.scannerResultBytes;
    return replyBytes > 0
        && replyBytes <= MAX_UNFILTERED_REPLY_BYTES
        && !scan.getAllowPartialResults()
        && !scan.isScanMetricsEnabled()
        && !scan.isNeedCursorResult()
        && MobReferences.mayBeAskedFor(scan)
        // The stock scanner that prefetches fails on a cursor.
        && !(scan.isAsyncPrefetch() == null ? settings.scannerPrefetches : scan.isAsyncPrefetch())
        // A server does not cut the rows of such a filter into parts.
        && !(scan.hasFilter() && scan.getFilter().hasFilterRow());
  }

  /** The Get to send, which is the caller's own if nothing has to change. */
  public Get serverGet() {
    Get get = (Get) query;
    if (isUnchanged()) {
      return get;
    }
    Get sent = new Get(get).setFilter(serverFilter());
    if (replayed) {
      sent.setCheckExistenceOnly(false);
      sent.setMaxResultsPerColumnFamily(-1).setRowOffsetPerColumnFamily(0);
    }
    return filter.needsAllVersions() ? sent.readAllVersions() : sent;
  }

  /** The Scan to send, which is the caller's own if nothing has to change. */
  public Scan serverScan() throws IOException {
    Scan scan = (Scan) query;
    if (isUnchanged() && !dropsLimit() && !watchesForChunks) {
      return scan;
    }
    if (scan.getBatch() > 0 && scan.hasFilter() && scan.getFilter().hasFilterRow()) {
      // HBase refuses this pair, in its own words, before it reads a cell.
      return scan;
    }
    Scan sent = new Scan(scan).setFilter(serverFilter());
    if (replayed) {
      long rowsAhead =
          Math.min(filter.rowsAhead(), scan.getLimit() > 0 ? scan.getLimit() : Integer.MAX_VALUE);
      if (rowsAhead < (scan.getCaching() > 0 ? scan.getCaching() : Integer.MAX_VALUE)) {
        sent.setCaching((int) rowsAhead);
      }
      sent.setLimit(-1).setMaxResultsPerColumnFamily(-1).setRowOffsetPerColumnFamily(0);
      if (scan.hasFilter() && scan.getFilter().hasFilterRow()) {
        sent.setAllowPartialResults(false);
      }
    } else if (watchesForChunks) {
      sent.setNeedCursorResult(true);
    } else if (dropsLimit()) {
      sent.setLimit(-1);
      if (scan.getCaching() <= 0) {
        sent.setCaching(Math.max(scan.getLimit(), PARTS_AHEAD));
      }
    }
    boolean needsAllVersions = filter.needsAllVersions() || (hidesChunks && countsRawVersions);
    return needsAllVersions ? sent.readAllVersions() : sent;
  }

  /** Whether a reply to the server's query is already the caller's answer. */
  public boolean isAnswer(Result stored) {
    if (replayed || (wantsExistenceOnly() && stored.getExists() == null)) {
      return false;
    }
    Cell[] cells = stored.rawCells();
    if (cells != null) {
      for (Cell cell : cells) {
        if (Marks.mayBeEnvelope(cell)
            || Marks.isReserved(cell)
            || (watchesForChunks && MobReferences.mayBeOne(cell))) {
          return false;
        }
      }
    }
    return withinVersionLimit(stored) == stored;
  }

  /** A raw scan's row without the versions that came only because chunks were hidden. */
  Result withinVersionLimit(Result stored) {
    if (!countsRawVersions || stored.isEmpty()) {
      return stored;
    }
    List<Cell> kept = VersionLimit.apply(stored.listCells(), ((Scan) query).getMaxVersions());
    return kept.size() == stored.size() ? stored : Copies.withCells(stored, kept);
  }

  /** Whether the server's verdicts on a Get's row can stand. A plain read asks it for none. */
  public boolean trustsServer(TableReader reader) {
    return (query.getFilter() == null && !wantsExistenceOnly())
        || !reader.mayShowReclaimed(((Get) query).getRow());
  }

  /** What keeps chunks out of a scan that the server does not filter, or null if none is needed. */
  @Nullable ChunkWatch newWatch(Scan template) {
    return watchesForChunks ? new ChunkWatch(this, template) : null;
  }

  /** Turns the filter on in a copy of the scan that a {@link ChunkWatch} runs without. */
  Scan hideChunksIn(Scan copy) {
    copy.setFilter(hidingFilter());
    return countsRawVersions ? copy.readAllVersions() : copy;
  }

  /** The caller's Get or Scan. */
  Query query() {
    return query;
  }

  FilterPlan filter() {
    return filter;
  }

  /** Whether the client applies the filter and the limits. */
  boolean isReplayed() {
    return replayed;
  }

  private boolean dropsLimit() {
    return !replayed && query instanceof Scan && RowLimit.replacesStockLimit((Scan) query);
  }

  boolean wantsExistenceOnly() {
    return query instanceof Get && ((Get) query).isCheckExistenceOnly();
  }

  FilterReplay newReplay() {
    return new FilterReplay(query instanceof Get ? new Scan((Get) query) : (Scan) query);
  }

  private boolean isUnchanged() {
    return !hidesChunks && !replayed && !filter.returnsLengths();
  }

  private @Nullable Filter serverFilter() {
    return hidesChunks ? hidingFilter() : filter.serverFilter();
  }

  private Filter hidingFilter() {
    Filter wanted = filter.serverFilter();
    return wanted == null ? StoredFilters.userColumns() : StoredFilters.hidingChunks(wanted);
  }

  static boolean namesOnlyUserColumns(Map<byte[], NavigableSet<byte[]>> families) {
    for (NavigableSet<byte[]> columns : families.values()) {
      if (columns == null || columns.isEmpty() || Marks.isReserved(columns.last())) {
        return false;
      }
    }
    return !families.isEmpty();
  }

  /** What Get and Scan have in common, though no type of HBase's says so. */
  private static final class Traits {
    final Map<byte[], NavigableSet<byte[]>> columns;
    final boolean countsCells;
    final boolean limitsFamilies;
    final boolean limitsRawVersions;
    final boolean mayStartOver;

    Traits(
        Map<byte[], NavigableSet<byte[]>> columns,
        boolean countsCells,
        boolean limitsFamilies,
        boolean limitsRawVersions,
        boolean mayStartOver) {
      this.columns = columns;
      this.countsCells = countsCells;
      this.limitsFamilies = limitsFamilies;
      this.limitsRawVersions = limitsRawVersions;
      this.mayStartOver = mayStartOver;
    }
  }
}
