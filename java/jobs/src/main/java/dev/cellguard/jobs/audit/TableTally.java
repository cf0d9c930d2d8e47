package dev.cellguard.jobs.audit;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.StoredParts;
import java.io.IOException;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;

/** What has been seen of one table. Tallies of its regions add up to the same, in any order. */
final class TableTally implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A server counts a length prefix with each cell, and a client does not. */
  private static final int SERVER_EXTRA_BYTES = Integer.BYTES;

  private final Plan plan;
  private final Audit.Options options;
  private final Map<String, FamilyTally> families = new HashMap<>();
  private final EnumMap<Form, FormTally> forms = new EnumMap<>(Form.class);
  private final LargestCells largest;
  private long chunkCells;
  private long chunkBytes;
  private long missingValues;

  TableTally(Plan plan, Audit.Options options) {
    this.plan = plan;
    this.options = options;
    this.largest = new LargestCells(options.largest());
  }

  String table() {
    return plan.table();
  }

  /**
   * Counts a cell, and returns its size as a server counts it.
   *
   * @param cell whole if it may be an envelope; any other value is ignored
   * @param storedBytes the length of the cell's value in HBase
   */
  long see(String family, Cell cell, int storedBytes) throws IOException {
    long cellBytes =
        SERVER_EXTRA_BYTES
            + KeyValue.getKeyValueDataStructureSize(
                cell.getRowLength(),
                cell.getFamilyLength(),
                cell.getQualifierLength(),
                storedBytes);
    if (StoredParts.isReserved(cell)) {
      if (storedBytes > 0 && StoredParts.writeIdOfChunk(cell).isPresent()) {
        chunkCells++;
        chunkBytes += storedBytes;
      }
    } else if (StoredParts.mayBeEnvelope(cell)) {
      seeEnvelope(family, cell, cellBytes);
    } else {
      seeValue(family, cell, Form.PLAIN, storedBytes, storedBytes, cellBytes);
    }
    return cellBytes;
  }

  /** Counts values, seen already, whose chunks or object are missing. */
  void addMissing(long values) {
    missingValues += values;
  }

  void add(TableTally other) {
    missingValues += other.missingValues;
    other.families.forEach((name, family) -> family(name).add(family));
    other.forms.forEach((form, tally) -> form(form).add(tally));
    largest.add(other.largest);
    chunkCells += other.chunkCells;
    chunkBytes += other.chunkBytes;
  }

  TableAudit result() {
    SizeTally total = new SizeTally();
    families.values().forEach(family -> total.add(family.total()));
    TableAudit.Sizes sizes = total.result();
    List<TableAudit.Family> byFamily =
        plan.families().stream().map(family -> family(family.name()).result(family)).toList();
    Map<String, TableAudit.Stored> placements = new LinkedHashMap<>();
    for (Form form : Form.values()) {
      placements.put(form.label(), form(form).result());
    }
    return new TableAudit(
        plan.table(),
        plan.limit(),
        options.sample(),
        sizes,
        byFamily,
        largest.result(),
        placements,
        chunkCells,
        chunkBytes,
        missingValues,
        Advisor.advise(sizes, form -> form(form).result(), missingValues, plan, options));
  }

  private void seeEnvelope(String family, Cell cell, long cellBytes) throws IOException {
    StoredForm stored;
    try {
      stored = Cellguard.inspect(cell);
    } catch (CorruptValueException | RefusedException e) {
      int length = cell.getValueLength();
      seeValue(family, cell, Form.UNREADABLE, length, length, cellBytes);
      return;
    }
    Form form = Form.valueOf(stored.placement().name());
    seeValue(family, cell, form, stored.valueBytes(), stored.storedBytes(), cellBytes);
  }

  private void seeValue(
      String family, Cell cell, Form form, long valueBytes, long storedBytes, long cellBytes) {
    // An envelope may fill its cell by design, and is in no danger.
    long exposedBytes = form == Form.PLAIN ? cellBytes : 0;
    TableAudit.Limit limit = plan.limit();
    family(family)
        .columnOf(cell)
        .see(
            valueBytes,
            exposedBytes > limit.nearRatio() * limit.bytes(),
            exposedBytes > limit.bytes());
    form(form).see(valueBytes, storedBytes);
    largest.see(cell, valueBytes, cellBytes, form);
  }

  private FamilyTally family(String name) {
    return families.computeIfAbsent(name, unused -> new FamilyTally(options.columns()));
  }

  private FormTally form(Form form) {
    return forms.computeIfAbsent(form, unused -> new FormTally());
  }

  private static final class FormTally implements Serializable {
    private static final long serialVersionUID = 1L;

    private long cells;
    private long valueBytes;
    private long storedBytes;
    private long maxStoredBytes;

    void see(long value, long stored) {
      cells++;
      valueBytes += value;
      storedBytes += stored;
      maxStoredBytes = Math.max(maxStoredBytes, stored);
    }

    void add(FormTally other) {
      cells += other.cells;
      valueBytes += other.valueBytes;
      storedBytes += other.storedBytes;
      maxStoredBytes = Math.max(maxStoredBytes, other.maxStoredBytes);
    }

    TableAudit.Stored result() {
      return new TableAudit.Stored(cells, valueBytes, storedBytes, maxStoredBytes);
    }
  }
}
