package dev.cellguard.jobs.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Serializable;
import java.util.List;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The sizes in one family: of its first columns one by one, and of all the others together.
 *
 * <p>"First" is by name. A column among the first of the table is among the first of every region,
 * so its figures are complete, and the result does not depend on the order in which regions end.
 */
final class FamilyTally implements Serializable {
  private static final long serialVersionUID = 1L;

  private final int maxColumns;

  /** Keyed by the qualifier with a character for each byte, which sorts as HBase does. */
  private final TreeMap<String, SizeTally> columns = new TreeMap<>();

  private final SizeTally others = new SizeTally();

  FamilyTally(int maxColumns) {
    this.maxColumns = maxColumns;
  }

  SizeTally columnOf(Cell cell) {
    return column(
        new String(
            cell.getQualifierArray(),
            cell.getQualifierOffset(),
            cell.getQualifierLength(),
            ISO_8859_1));
  }

  void add(FamilyTally other) {
    other.columns.forEach((qualifier, sizes) -> column(qualifier).add(sizes));
    others.add(other.others);
  }

  SizeTally total() {
    SizeTally total = new SizeTally();
    columns.values().forEach(total::add);
    total.add(others);
    return total;
  }

  TableAudit.Family result(Plan.Family family) {
    List<TableAudit.Column> named =
        columns.entrySet().stream()
            .map(
                column ->
                    new TableAudit.Column(
                        family.name()
                            + ":"
                            + Bytes.toStringBinary(column.getKey().getBytes(ISO_8859_1)),
                        column.getValue().result()))
            .toList();
    return new TableAudit.Family(
        family.name(),
        family.mob(),
        total().result(),
        named,
        others.isEmpty() ? null : others.result());
  }

  private SizeTally column(String qualifier) {
    SizeTally known = columns.get(qualifier);
    if (known != null) {
      return known;
    }
    if (columns.size() == maxColumns) {
      if (maxColumns == 0 || qualifier.compareTo(columns.lastKey()) > 0) {
        return others;
      }
      others.add(columns.pollLastEntry().getValue());
    }
    SizeTally added = new SizeTally();
    columns.put(qualifier, added);
    return added;
  }
}
