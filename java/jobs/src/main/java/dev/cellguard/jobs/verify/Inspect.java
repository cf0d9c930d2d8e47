package dev.cellguard.jobs.verify;

import dev.cellguard.StoredForm;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.CellEditor;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RowRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.mob.MobConstants;
import org.apache.hadoop.hbase.mob.MobUtils;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Describes how the versions in one row are stored, and whether each can be read. */
public final class Inspect {
  private static final int MAX_MOB_REFERENCE_BYTES = 255;

  /** Whether a version can be read. */
  private enum State {
    SOUND,
    DAMAGED,
    /** Its blocks were not read, or these settings or this release cannot read them. */
    UNCHECKED
  }

  /**
   * One version of a cell. Its column is spelt as in the HBase shell.
   *
   * @param placement {@code unreadable} if the envelope cannot be parsed, and its size is then that
   *     of its cell
   * @param problem why it is not sound, if that is known
   */
  public record Version(
      String column,
      long timestamp,
      String placement,
      long valueBytes,
      long storedBytes,
      int blocks,
      int tailBytes,
      int formatVersion,
      @Nullable String writeId,
      String state,
      @Nullable String problem) {
    /** Whether it is known to be damaged. */
    public boolean isDamaged() {
      return state.equals(label(State.DAMAGED));
    }
  }

  /** A row's versions, and the cells of Cellguard's own beside them, in use or not. */
  public record Row(List<Version> versions, long hiddenCells, long hiddenBytes) {}

  private final JobContext context;
  private final TableName table;
  private final CellEditor cells;
  private final boolean readBlocks;

  /** Prepares to look into a table. */
  public Inspect(JobContext context, TableName table, boolean readBlocks) throws IOException {
    this.context = context;
    this.table = table;
    this.cells = context.maintenance().cells(table);
    this.readBlocks = readBlocks;
  }

  /** Describes a cell as a client without Cellguard has read it. */
  public Version version(Cell stored) throws IOException {
    String column = CellProblem.columnOf(stored);
    StoredForm form = null;
    State state;
    String problem = null;
    try {
      form = cells.inspect(stored);
      if (form.placement() == StoredForm.Placement.PLAIN) {
        state = State.SOUND;
      } else if (!readBlocks) {
        state = State.UNCHECKED;
      } else if (cells.verify(stored).isPresent()) {
        state = State.SOUND;
      } else {
        state = State.UNCHECKED;
        problem = "It has been replaced or deleted.";
      }
    } catch (CorruptValueException | RefusedException e) {
      state = e instanceof CorruptValueException ? State.DAMAGED : State.UNCHECKED;
      problem = e.getMessage();
    }
    int cellBytes = stored.getValueLength();
    return form == null
        ? new Version(
            column,
            stored.getTimestamp(),
            "unreadable",
            cellBytes,
            cellBytes,
            0,
            0,
            0,
            null,
            label(state),
            problem)
        : new Version(
            column,
            stored.getTimestamp(),
            label(form.placement()),
            form.valueBytes(),
            form.storedBytes(),
            form.blockCount(),
            form.tailBytes(),
            form.formatVersion(),
            form.writeId().orElse(null),
            label(state),
            problem);
  }

  /** Describes every version in a row, or with a timestamp only those that have it. */
  public Row row(byte[] row, @Nullable Long timestamp) throws IOException {
    List<Version> versions = new ArrayList<>();
    Scan own = RowRange.ofRow(table, row).scan().setFilter(StoredParts.userCells(null));
    Scan keys = RowRange.ofRow(table, row).scan().setFilter(new KeyOnlyFilter(true));
    if (timestamp != null) {
      own.setTimestamp(timestamp);
      keys.setTimestamp(timestamp);
    }
    context.scan(table, own, cell -> versions.add(version(cell)));
    LongSummaryStatistics hidden = new LongSummaryStatistics();
    Get shortOnes = new Get(row).setAttribute(MobConstants.MOB_SCAN_RAW, Bytes.toBytes(true));
    context.scan(
        table,
        keys,
        key -> {
          if (StoredParts.isReserved(key)) {
            int bytes = Bytes.toInt(key.getValueArray(), key.getValueOffset());
            hidden.accept(bytes);
            if (bytes <= MAX_MOB_REFERENCE_BYTES) {
              shortOnes.addColumn(CellUtil.cloneFamily(key), CellUtil.cloneQualifier(key));
            }
          }
        });
    if (timestamp != null) {
      shortOnes.setTimestamp(timestamp);
    }
    return new Row(versions, hidden.getCount(), hidden.getSum() + bytesBehind(shortOnes));
  }

  /** In a MOB family a filter gives the length of a reference. This is what that leaves out. */
  private long bytesBehind(Get references) throws IOException {
    return (references.hasFamilies() ? cells.read(references) : List.<Cell>of())
        .stream()
            .filter(MobUtils::isMobReferenceCell)
            .mapToLong(cell -> MobUtils.getMobValueLength(cell) - cell.getValueLength())
            .sum();
  }

  private static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
