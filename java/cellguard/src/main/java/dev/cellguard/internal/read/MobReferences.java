package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.RawGet;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.security.visibility.VisibilityConstants;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Keeps a MOB family from sending its chunks to an unfiltered scan.
 *
 * <p>A server sizes a reply by the short references that such a family stores, and only then puts
 * the values in their place, so one reply can hold the chunks of thousands of rows. The scan asks
 * for the references instead, which means nothing to any other family, and starts over with a
 * filter at the first row that seems to have one.
 */
final class MobReferences {
  private static final String LEAVE_UNRESOLVED = "hbase.mob.scan.raw";

  /** Any other attribute may have a coprocessor work on the values, as those of Phoenix do. */
  private static final Set<String> STOCK_ATTRIBUTES =
      new HashSet<>(
          Arrays.asList(
              RawGet.ATTRIBUTE,
              Scan.ID_ATRIBUTE,
              Scan.SCAN_ATTRIBUTES_TABLE_NAME,
              VisibilityConstants.VISIBILITY_LABELS_ATTR_KEY,
              "_isolationlevel_",
              "scan.attributes.metrics.enable",
              "hbase.mob.cache.blocks"));

  // A reference is the value's length and then a file's name, which starts with an MD5 in hex.
  private static final int NAME_START = Integer.BYTES;
  private static final int DIGEST_END = NAME_START + 32;
  private static final int MIN_BYTES = NAME_START + 72;
  private static final int MAX_BYTES = 255;

  private MobReferences() {}

  /** Whether {@link #askFor} is safe for a scan. */
  static boolean mayBeAskedFor(Scan scan) {
    return STOCK_ATTRIBUTES.containsAll(scan.getAttributesMap().keySet());
  }

  static void askFor(Scan scan) {
    scan.setAttribute(LEAVE_UNRESOLVED, Bytes.toBytes(true));
  }

  /** Goes by the value, since the default codec hides the tag. A false alarm costs only time. */
  static boolean mayBeOne(Cell cell) {
    int length = cell.getValueLength();
    return length >= MIN_BYTES
        && length <= MAX_BYTES
        && isHex(cell, NAME_START, DIGEST_END)
        && !isHex(cell, 0, NAME_START);
  }

  private static boolean isHex(Cell cell, int from, int to) {
    byte[] array = cell.getValueArray();
    for (int i = cell.getValueOffset() + from; i < cell.getValueOffset() + to; i++) {
      if ((array[i] < '0' || array[i] > '9') && (array[i] < 'a' || array[i] > 'f')) {
        return false;
      }
    }
    return true;
  }
}
