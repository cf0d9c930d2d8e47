package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.filter.CustomFilters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A scan whose filter has a custom part that may read values.
 *
 * <p>The server runs the filter over plain cells. Its results are held back until a search of the
 * rows up to theirs has found no envelope. Each search covers twice as many results as the last, so
 * a caller who wants few rows pays for few, and a long scan makes few searches.
 *
 * <p>Once a search finds an envelope, the held results are dropped and the rest of the scan is
 * replayed on the client. A server starts a filter afresh in each region, so the replay goes back
 * to the start of the last region that gave the caller a row, and passes over what the caller has.
 */
final class CustomFilterScan implements ScanSteps {
  private static final int MAX_HELD_RESULTS = 1024;
  private static final long MAX_HELD_BYTES = 2 << 20;

  private enum Phase {
    ON_SERVER,
    /** The stock scan has ended, and {@link #following} says what comes next. */
    DRAINED,
    /** An envelope was found, and the stock scan is being abandoned. */
    SWITCHING,
    ON_CLIENT
  }

  private final TableReader reader;
  private final Backend backend;
  private final Scan scan;
  private ScanResolver resolver;
  private Phase phase = Phase.ON_SERVER;
  private @Nullable Scan following;
  private boolean isFinished;

  private final List<Result> held = new ArrayList<>();
  private long heldBytes;
  private int heldMax = 1;
  private @Nullable Result taken;
  private byte @Nullable [] lastRow;
  private long rows;

  /** No row up to this one has an envelope, and the caller has had their results. */
  private byte @Nullable [] searchedRow;

  CustomFilterScan(TableReader reader, Backend backend, Scan scan) throws IOException {
    this.reader = reader;
    this.backend = backend;
    this.scan = new Scan(scan);
    Scan hopeful = new Scan(scan).setFilter(CustomFilters.overPlainCells(scan.getFilter()));
    this.resolver = new ScanResolver(reader, backend, hopeful);
  }

  @Override
  public Scan serverScan() {
    return resolver.serverScan();
  }

  @Override
  public boolean passesCursor() {
    return resolver.passesCursor();
  }

  @Override
  public boolean tryPass(Result stored) {
    return false;
  }

  @Override
  public List<Result> resolve(Result stored) throws IOException {
    if (phase == Phase.ON_CLIENT) {
      return unseen(resolver.resolve(stored));
    } else if (phase == Phase.SWITCHING) {
      return Collections.emptyList();
    }
    if (stored != taken) {
      hold(resolver.tryPass(stored) ? Collections.singletonList(stored) : resolver.resolve(stored));
      taken = stored;
    }
    // The further parts of a row that was searched must not be lost to a replay that starts later.
    boolean isDue = held.size() >= heldMax || heldBytes >= MAX_HELD_BYTES || isSearched(lastRow);
    return isDue && !held.isEmpty() ? release(lastRow) : Collections.emptyList();
  }

  @Override
  public boolean isSatisfied() {
    return phase == Phase.SWITCHING || phase == Phase.DRAINED || resolver.isSatisfied();
  }

  @Override
  public boolean drainsQuickly() {
    return phase == Phase.ON_CLIENT;
  }

  @Override
  public List<Result> drain() throws IOException {
    if (phase == Phase.ON_CLIENT) {
      return unseen(resolver.drain());
    } else if (phase == Phase.ON_SERVER) {
      hold(resolver.drain());
      following = resolver.nextScan();
      phase = Phase.DRAINED;
    }
    if (phase == Phase.SWITCHING || following != null || isFinished) {
      return Collections.emptyList();
    }
    List<Result> rest = release(scan.getLimit() > 0 && rows >= scan.getLimit() ? lastRow : null);
    isFinished = true;
    return rest;
  }

  @Override
  public @Nullable Scan nextScan() throws IOException {
    if (phase == Phase.ON_CLIENT) {
      return resolver.nextScan();
    } else if (phase == Phase.SWITCHING) {
      resolver = new ScanResolver(reader, backend, restart());
      phase = Phase.ON_CLIENT;
      return resolver.serverScan();
    }
    phase = following == null ? Phase.DRAINED : Phase.ON_SERVER;
    return following;
  }

  private void hold(List<Result> results) {
    for (Result result : results) {
      rows += Bytes.equals(lastRow, result.getRow()) ? 0 : 1;
      // The caller may change the array that a Result hands out.
      lastRow = Bytes.copy(result.getRow());
      held.add(result);
      heldBytes += Result.getTotalSizeOfCells(result);
    }
  }

  /** Searches up to a row, or to the scan's end if that is null, and gives what that clears. */
  private List<Result> release(byte @Nullable [] row) throws IOException {
    if (!isSearched(row)) {
      Scan search = EnvelopeSearch.after(scan);
      if (searchedRow != null) {
        search.withStartRow(searchedRow, false);
      }
      if (row != null) {
        search.withStopRow(row, true);
      }
      if (!backend.scanRow(search).isEmpty()) {
        phase = Phase.SWITCHING;
        held.clear();
        return new ArrayList<>();
      }
      searchedRow = row;
      heldMax = Math.min(2 * heldMax, MAX_HELD_RESULTS);
    }
    List<Result> cleared = new ArrayList<>(held);
    held.clear();
    heldBytes = 0;
    return cleared;
  }

  private boolean isSearched(byte @Nullable [] row) {
    return row != null && searchedRow != null && inScanOrder(row, searchedRow) <= 0;
  }

  private int inScanOrder(byte[] left, byte[] right) {
    return scan.isReversed() ? Bytes.compareTo(right, left) : Bytes.compareTo(left, right);
  }

  private List<Result> unseen(List<Result> results) {
    results.removeIf(result -> isSearched(result.getRow()));
    return results;
  }

  /** A limit counts from the scan's own start, so a scan with one goes back all the way. */
  private Scan restart() throws IOException {
    if (searchedRow == null || scan.getLimit() > 0) {
      return scan;
    }
    RegionInfo region = backend.regionOf(searchedRow);
    byte[] edge = scan.isReversed() ? region.getEndKey() : region.getStartKey();
    byte[] start = scan.getStartRow();
    // A region holds its start key, and not its end key.
    boolean isWithin =
        edge.length > 0
            && (start.length == 0 || inScanOrder(edge, start) > (scan.isReversed() ? -1 : 0));
    return isWithin ? new Scan(scan).withStartRow(edge, !scan.isReversed()) : scan;
  }
}
