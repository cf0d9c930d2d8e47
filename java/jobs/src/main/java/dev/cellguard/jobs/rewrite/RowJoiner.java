package dev.cellguard.jobs.rewrite;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.CellEditor;
import dev.cellguard.internal.maintenance.ClientSettings;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.rewrite.Totals.Count;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Joins hand-chunked rows. One atomic write stores all of a row's versions and deletes chunks. */
final class RowJoiner {
  /** The server holds the row's lock while it tests each cell against each of these. */
  private static final int MAX_SOURCE_CELLS = 2000;

  private static final String MOB_REFERENCES = "hbase.mob.scan.raw";

  private final JobContext context;
  private final TableName name;
  private final ClientSettings settings;
  private final CellEditor stored;
  private final Recipe recipe;
  private final ColumnFamilyDescriptor source;
  private final ColumnFamilyDescriptor target;
  private final Migrate.Task task;
  private final RegionRewrites rewrites;

  private @Nullable Cell pending;
  private long pendingBytes;
  private int pendingCells;

  RowJoiner(
      JobContext context,
      TableDescriptor schema,
      Recipe recipe,
      Migrate.Task task,
      RegionRewrites rewrites)
      throws IOException {
    this.context = context;
    this.name = schema.getTableName();
    this.settings = context.maintenance().settings();
    this.stored = context.maintenance().cells(name);
    this.recipe = recipe;
    this.source = Migrate.family(schema, recipe.family);
    this.target = Migrate.family(schema, recipe.toFamily);
    this.task = task;
    this.rewrites = rewrites;
  }

  /** Takes the source cells of a scan, and joins each row once it has passed. */
  void see(Cell key, long valueBytes) throws IOException {
    if (pending != null && !CellUtil.matchingRows(pending, key)) {
      finish();
    }
    pending = pending == null ? key : pending;
    pendingBytes += valueBytes;
    pendingCells++;
  }

  void finish() throws IOException {
    Cell key = pending;
    if (key != null) {
      rewrites.settle(source, key, () -> join(key));
    }
    pending = null;
    pendingBytes = 0;
    pendingCells = 0;
  }

  private boolean join(Cell key) throws IOException {
    checkSize(key, pendingBytes);
    byte[] row = CellUtil.cloneRow(key);
    // A condition sees a MOB family's references. Read first, they vouch for the values read next.
    List<Cell> references =
        source.isMobEnabled()
            ? stored.read(columns(row).setAttribute(MOB_REFERENCES, Bytes.toBytes(true)))
            : null;
    List<Cell> read = stored.read(columns(row));
    if (references != null && !sameKeys(references, read)) {
      return false;
    }
    List<Cell> sources = read.stream().filter(recipe::isSource).toList();
    if (sources.isEmpty()) {
      return true;
    }
    List<ChunkedVersion> versions = ChunkedVersion.in(sources, recipe, rewrites);
    long superseded = checkRoom(versions, read);
    checkUnmasked(row, versions);

    List<Mutation> changes = new ArrayList<>();
    List<Integer> lengths = new ArrayList<>();
    long requestBytes = sources.stream().mapToLong(Cell::getSerializedSize).sum();
    for (ChunkedVersion version : versions) {
      byte[] value = valueOf(version);
      requestBytes += Math.min(value.length, Math.max(task.limitBytes(), settings.inRowMaxBytes()));
      checkSize(key, requestBytes);
      Put put = putLike(version).addColumn(recipe.toFamily, recipe.toQualifier, value);
      stored.check(put);
      changes.add(put);
      lengths.add(value.length);
    }
    changes.add(deleteOf(row, sources));
    CheckAndMutate.Builder ifUnchanged =
        CheckAndMutate.newBuilder(row)
            .ifMatches(
                RecipeFilters.unchanged(
                    recipe, references == null ? read : references, versions.get(0).timestamp()));
    if (task.execute()
        && !stored.commit(ifUnchanged.build(RowMutations.of(changes)), task.limitBytes())) {
      return false;
    }
    lengths.forEach(rewrites::wrote);
    rewrites.add(Count.JOINED_ROWS, 1);
    rewrites.add(Count.SUPERSEDED_VERSIONS, superseded);
    return true;
  }

  private Get columns(byte[] row) {
    return new Get(row)
        .addFamily(recipe.family)
        .addFamily(recipe.toFamily)
        .readAllVersions()
        .setFilter(RecipeFilters.columns(recipe));
  }

  private void checkSize(Cell key, long requestBytes) throws RefusedException {
    if (pendingCells > MAX_SOURCE_CELLS) {
      throw rewrites.refusal(
          key,
          "the row has over "
              + MAX_SOURCE_CELLS
              + " chunks; write its value anew through Cellguard");
    }
    if (requestBytes > stored.requestPayloadBytes()) {
      throw rewrites.refusal(
          key,
          "the row's chunks and joined values do not fit in one request; raise"
              + " hbase.ipc.max.request.size on the servers and here");
    }
  }

  /** Returns how many older versions of the target the new ones push out, as any write would. */
  private long checkRoom(List<ChunkedVersion> versions, List<Cell> read) throws RefusedException {
    NavigableSet<Long> times = new TreeSet<>();
    read.stream().filter(cell -> !recipe.isSource(cell)).forEach(c -> times.add(c.getTimestamp()));
    for (ChunkedVersion version : versions) {
      if (!times.add(version.timestamp())) {
        throw rewrites.refusal(version.count(), "the target column has a value at this timestamp");
      }
      if (times.tailSet(version.timestamp()).size() > target.getMaxVersions()) {
        throw rewrites.refusal(
            version.count(),
            "the target column has no room for this version behind its newer ones; delete the"
                + " chunks if they are obsolete, or raise the family's VERSIONS");
      }
    }
    return Math.max(0, times.size() - target.getMaxVersions());
  }

  /** A Put behind a tombstone succeeds and cannot be read, and its chunks would be gone. */
  private void checkUnmasked(byte[] row, List<ChunkedVersion> versions) throws IOException {

    context.scan(
        name,
        RowRange.ofRow(name, row)
            .scan()
            .addFamily(recipe.toFamily)
            .setRaw(true)
            .setFilter(RecipeFilters.targetDeletes(recipe)),
        marker -> {
          for (ChunkedVersion version : versions) {
            if (masksTarget(marker, version.timestamp())) {
              throw rewrites.refusal(
                  version.count(),
                  "a delete of the target column would hide this version; delete the chunks if"
                      + " they are obsolete, or else run major_compact and then this command");
            }
          }
        });
  }

  private boolean masksTarget(Cell marker, long timestamp) {
    boolean ofTarget = CellUtil.matchingQualifier(marker, recipe.toQualifier);
    return switch (marker.getType()) {
      case Put -> false;
      case Delete -> ofTarget && marker.getTimestamp() == timestamp;
      case DeleteColumn -> ofTarget && marker.getTimestamp() >= timestamp;
      case DeleteFamilyVersion -> marker.getTimestamp() == timestamp;
      case DeleteFamily -> marker.getTimestamp() >= timestamp;
    };
  }

  /** A chunk is an envelope itself if a guarded client wrote it and found it too large. */
  private byte[] valueOf(ChunkedVersion version) throws IOException {
    List<Cell> pieces = new ArrayList<>();
    long valueBytes = 0;
    for (Cell chunk : version.chunks()) {
      Cell piece = stored.decode(chunk);
      valueBytes += piece.getValueLength();
      if (valueBytes > Math.min(settings.valueMaxBytes(), Integer.MAX_VALUE / 2)) {
        throw rewrites.refusal(version.count(), "the value is above cellguard.value.max or 1 GiB");
      }
      pieces.add(piece);
    }
    ByteBuffer value = ByteBuffer.allocate((int) valueBytes);
    pieces.forEach(it -> value.put(it.getValueArray(), it.getValueOffset(), it.getValueLength()));
    return value.array();
  }

  private Put putLike(ChunkedVersion version) throws RefusedException {
    Put put = stored.putLike(version.count());
    for (Cell chunk : version.chunks()) {
      Put other = stored.putLike(chunk);
      if (other.getTTL() != put.getTTL() || !Arrays.equals(other.getACL(), put.getACL())) {
        throw rewrites.refusal(
            chunk, "its TTL or ACL is not the count's, and one cell has only one");
      }
    }
    return put;
  }

  /** Up to each column's newest version, since deleting versions singly would bare older ones. */
  private Delete deleteOf(byte[] row, List<Cell> sources) {
    Delete delete = new Delete(row);
    Cell previous = null;
    for (Cell cell : sources) {
      if (previous == null || !CellUtil.matchingQualifier(previous, cell)) {
        delete.addColumns(recipe.family, CellUtil.cloneQualifier(cell), cell.getTimestamp());
      }
      previous = cell;
    }
    return delete;
  }

  private static boolean sameKeys(List<Cell> some, List<Cell> others) {
    return Arrays.equals(
        some.toArray(Cell[]::new), others.toArray(Cell[]::new), CellComparator.getInstance());
  }
}
