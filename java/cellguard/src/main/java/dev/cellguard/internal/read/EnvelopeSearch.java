package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.internal.filter.CustomFilters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.security.visibility.VisibilityConstants;

/**
 * The key-only reads that ask whether a query with a custom filter passed over an envelope.
 *
 * <p>They come after the query and are raw, so they also find an envelope that was replaced or
 * deleted since. They take none of its attributes but its labels, since those may ask a coprocessor
 * for something other than cells.
 */
public final class EnvelopeSearch {
  private EnvelopeSearch() {}

  /** Whether the query's filter could judge an envelope otherwise than its value, unnoticed. */
  public static boolean isNeededFor(Query query, TableReader reader) {
    return query.getFilter() != null
        && CustomFilters.mayReadValues(query.getFilter(), reader.settings().blindFilters);
  }

  /** A Get whose result is empty if there is no envelope. */
  public static Get after(Get get) {
    Get search = RawGet.of(new Get(get.getRow())).setMaxResultsPerColumnFamily(1);
    get.familySet().forEach(search::addFamily);
    inherit(search, get, get.getFamilyMap());
    return search.setCacheBlocks(get.getCacheBlocks());
  }

  /** A scan of the same range, in the same direction, that has no result if there is none. */
  static Scan after(Scan scan) {
    Scan search =
        new Scan()
            .withStartRow(scan.getStartRow(), scan.includeStartRow())
            .withStopRow(scan.getStopRow(), scan.includeStopRow())
            .setReversed(scan.isReversed())
            .setRaw(true)
            .readAllVersions()
            .setMaxResultsPerColumnFamily(1);
    scan.getFamilyMap().keySet().forEach(search::addFamily);
    inherit(search, scan, scan.getFamilyMap());
    return search.setCacheBlocks(scan.getCacheBlocks());
  }

  private static void inherit(
      Query search, Query query, Map<byte[], NavigableSet<byte[]>> columns) {
    // A raw read cannot name columns, so its filter does.
    List<byte[]> qualifiers = new ArrayList<>();
    if (ReadPlan.namesOnlyUserColumns(columns)) {
      columns.values().forEach(qualifiers::addAll);
    }
    Filter filter = CustomFilters.envelopesInReach(query.getFilter(), qualifiers);
    String labels = VisibilityConstants.VISIBILITY_LABELS_ATTR_KEY;
    search.setFilter(filter).setAttribute(labels, query.getAttribute(labels));
    search.setConsistency(query.getConsistency()).setReplicaId(query.getReplicaId());
    search.setPriority(query.getPriority());
  }
}
