package dev.cellguard.it.replication;

import dev.cellguard.it.api.HiddenColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * One row, all that was done to it, and the judge of what a read of it returns.
 *
 * <p>Each column has a small twin, which every mutation treats alike. Whatever replication, a
 * compaction or a crash does to one it does to the other, so the twin shows what plain HBase would
 * answer. A column may lack a version of its twin's only if something could have killed that
 * version, and HBase has brought it back. An older one may then have risen in its place. An append
 * builds on such a difference, so in a row with appends the values are only checked for being
 * whole.
 */
final class Subject {
  /** How old the few timestamps of a row are when it is first written. */
  static final long AGE_MS = 10_000;

  static final String APPEND_REFUSAL = "is the result of an Append";
  static final String SHARED = "doc";
  static final List<String> COLUMNS = List.of(SHARED, HiddenColumn.PREFIX);
  private static final int TIMESTAMPS = 4;

  final byte[] row;
  final Family family;
  final boolean takesAppends;
  private final long firstTimestamp = System.currentTimeMillis() - AGE_MS;
  private final List<Write> writes = new ArrayList<>();
  private final List<Deletion> deletions = new ArrayList<>();
  private final List<String> log = new ArrayList<>();

  /** A put or an append, whose timestamp is the latest if the server chooses it. */
  record Write(
      int serial, Site site, String column, long timestamp, boolean expires, boolean isLarge) {}

  /** A delete of the versions of a column from one timestamp to another, both included. */
  record Deletion(String column, long from, long to) {}

  Subject(Random random) {
    row = Bytes.toBytes(String.format("%08x", random.nextInt()));
    family = Family.values()[random.nextInt(Family.values().length)];
    takesAppends = random.nextInt(3) == 0;
  }

  static byte[] twinOf(String column) {
    return Bytes.toBytes(column + ".twin");
  }

  long timestamp(Random random) {
    return firstTimestamp + random.nextInt(TIMESTAMPS);
  }

  /** Spells a timestamp relative to the row's first. */
  String spell(long timestamp) {
    return timestamp == HConstants.LATEST_TIMESTAMP ? "now" : "t" + (timestamp - firstTimestamp);
  }

  void add(Write write) {
    writes.add(write);
  }

  void add(Deletion deletion) {
    deletions.add(deletion);
  }

  static String now() {
    return String.format("%tT.%<tL", System.currentTimeMillis());
  }

  void log(String what) {
    log.add(now() + " " + what);
  }

  List<String> log() {
    return log;
  }

  /** Throws unless a site may answer so. Returns how many large values the answer has. */
  int judge(Site site, Result answer) {
    int large = 0;
    for (String column : COLUMNS) {
      Map<Long, Integer> twins = new HashMap<>();
      for (Cell twin : answer.getColumnCells(family.name, twinOf(column))) {
        twins.put(twin.getTimestamp(), Bytes.toInt(twin.getValueArray(), twin.getValueOffset()));
      }

      for (Cell cell : answer.getColumnCells(family.name, Bytes.toBytes(column))) {
        List<Integer> serials = Values.serialsIn(CellUtil.cloneValue(cell));
        serials.forEach(serial -> write(column, serial));
        large += cell.getValueLength() > Values.LARGE_ABOVE_BYTES ? 1 : 0;
        boolean differs = !twins.remove(cell.getTimestamp(), serials.get(0));
        if (differs
            && !takesAppends
            && !mayHaveRisen(serials.get(0), column, cell.getTimestamp(), site)) {
          throw new AssertionError(
              site + " shows #" + serials.get(0) + ", which plain HBase does not");
        }
      }
      if (!takesAppends) {
        twins.forEach(
            (timestamp, serial) -> {
              if (!mayHaveDied(write(column, serial), timestamp, site)) {
                throw new AssertionError(
                    site + " has lost #" + serial + ", which nothing has replaced");
              }
            });
      }
    }
    return large;
  }

  private Write write(String column, int serial) {
    return writes.stream()
        .filter(write -> write.serial() == serial && write.column().equals(column))
        .findAny()
        .orElseThrow(() -> new AssertionError("#" + serial + " was never written to " + column));
  }

  /** Nothing is known here of when a version that the server stamped may have died. */
  private boolean mayHaveRisen(int serial, String column, long timestamp, Site site) {
    return writes.stream()
        .anyMatch(
            newer ->
                newer.serial() != serial
                    && newer.column().equals(column)
                    && newer.isLarge()
                    && newer.timestamp() >= timestamp
                    && (newer.timestamp() == HConstants.LATEST_TIMESTAMP
                        || mayHaveDied(newer, newer.timestamp(), site)));
  }

  private boolean mayHaveDied(Write version, long timestamp, Site site) {
    Set<Long> newer = new HashSet<>();
    for (Write other : writes) {
      if (other.equals(version) || !other.column().equals(version.column())) {
        continue;
      }
      boolean byServer = other.timestamp() == HConstants.LATEST_TIMESTAMP;
      // Only the site that took two writes is sure to have applied them once, and in order.
      boolean cameFirst =
          other.serial() < version.serial() && other.site() == site && version.site() == site;
      if (other.timestamp() == version.timestamp() && !byServer && !cameFirst) {
        return true;
      }
      if (other.timestamp() > timestamp
          && !(byServer && cameFirst && version.timestamp() == other.timestamp())) {
        newer.add(byServer ? -other.serial() : other.timestamp());
      }
    }
    return version.expires()
        || (family == Family.EXPIRING && !newer.isEmpty())
        || newer.size() >= family.versions
        || deletions.stream()
            .anyMatch(
                it ->
                    it.column().equals(version.column())
                        && it.from() <= timestamp
                        && timestamp <= it.to());
  }
}
