package dev.cellguard.jobs.rewrite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cellguard.errors.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * One version of a hand-chunked value. Only a shared timestamp shows that cells are of one write,
 * so a version is a count and exactly its chunks, all with the count's timestamp.
 */
record ChunkedVersion(Cell count, List<Cell> chunks) {
  /**
   * Sorts a row's source cells into versions, newest first, or refuses the row. Chunks that are
   * older than every count belong to none: they are the ends of longer values, since replaced.
   */
  static List<ChunkedVersion> in(List<Cell> sources, Recipe recipe, RegionRewrites rewrites)
      throws RefusedException {
    NavigableMap<Long, Cell> counts = new TreeMap<>();
    NavigableMap<Long, List<Cell>> chunks = new TreeMap<>();
    for (Cell cell : sources) {
      if (recipe.isCount(cell)) {
        counts.put(cell.getTimestamp(), cell);
      } else {
        chunks.computeIfAbsent(cell.getTimestamp(), time -> new ArrayList<>()).add(cell);
      }
    }
    if (counts.isEmpty()) {
      throw rewrites.refusal(
          sources.get(0),
          "the row is incomplete: it has chunks and no "
              + Bytes.toStringBinary(recipe.countQualifier));
    }
    for (List<Cell> written : chunks.tailMap(counts.firstKey()).values()) {
      if (!counts.containsKey(written.get(0).getTimestamp())) {
        throw rewrites.refusal(
            written.get(0), "the row may be torn: no count was written with this chunk");
      }
    }
    List<ChunkedVersion> versions = new ArrayList<>();
    for (Cell count : counts.descendingMap().values()) {
      List<Cell> written = chunks.getOrDefault(count.getTimestamp(), List.of());
      versions.add(new ChunkedVersion(count, inOrder(count, written, recipe, rewrites)));
    }
    return versions;
  }

  long timestamp() {
    return count.getTimestamp();
  }

  private static List<Cell> inOrder(
      Cell count, List<Cell> written, Recipe recipe, RegionRewrites rewrites)
      throws RefusedException {
    long expected = parse(CellUtil.cloneValue(count));
    if (expected < 0) {
      throw rewrites.refusal(count, "the count is not an int, a long or decimal digits");
    }
    NavigableMap<Long, Cell> byIndex = new TreeMap<>();
    for (Cell chunk : written) {
      long index = recipe.number(chunk) - recipe.firstNumber;
      if (byIndex.put(index, chunk) != null) {
        throw rewrites.refusal(chunk, "another chunk has the same number, padded differently");
      }
    }
    List<Cell> chunks = new ArrayList<>();
    for (long index = 0; index < expected; index++) {
      Cell chunk = byIndex.remove(index);
      if (chunk == null) {
        throw rewrites.refusal(
            count,
            ("the row is incomplete or torn: the count is " + expected + ", and no chunk number ")
                + (index + recipe.firstNumber + " was written with it"));
      }
      chunks.add(chunk);
    }
    if (!byIndex.isEmpty()) {
      throw rewrites.refusal(
          Objects.requireNonNull(byIndex.firstEntry()).getValue(),
          "the row may be torn: this chunk is outside the count of " + expected);
    }
    return chunks;
  }

  /** An int whose bytes are all digits is above 800 million, so the forms cannot be confused. */
  private static long parse(byte[] count) {
    String text = new String(count, ISO_8859_1);
    if (text.matches("[0-9]{1,9}")) {
      return Long.parseLong(text);
    }
    return switch (count.length) {
      case Integer.BYTES -> Bytes.toInt(count);
      case Long.BYTES -> Bytes.toLong(count);
      default -> -1;
    };
  }
}
