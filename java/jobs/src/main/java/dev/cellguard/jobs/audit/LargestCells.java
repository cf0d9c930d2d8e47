package dev.cellguard.jobs.audit;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.util.Bytes;

/** The largest values seen. Of equal ones it keeps the first by key, whichever came first. */
final class LargestCells implements Serializable {
  private static final long serialVersionUID = 1L;

  private final int capacity;
  private final TreeSet<Entry> entries = new TreeSet<>();

  LargestCells(int capacity) {
    this.capacity = capacity;
  }

  void see(Cell cell, long valueBytes, long cellBytes, Form form) {
    if (entries.size() == capacity && isBehind(cell, valueBytes, entries.last())) {
      return;
    }
    byte[] row = CellUtil.cloneRow(cell);
    String column =
        Bytes.toStringBinary(CellUtil.cloneFamily(cell))
            + ":"
            + Bytes.toStringBinary(CellUtil.cloneQualifier(cell));
    keep(
        new Entry(
            row,
            new TableAudit.LargeCell(
                Bytes.toStringBinary(row),
                column,
                cell.getTimestamp(),
                valueBytes,
                cellBytes,
                form.label())));
  }

  void add(LargestCells other) {
    other.entries.forEach(this::keep);
  }

  List<TableAudit.LargeCell> result() {
    return entries.stream().map(entry -> entry.cell).toList();
  }

  /** Turns nearly every cell away without copying its key. */
  private static boolean isBehind(Cell cell, long valueBytes, Entry last) {
    if (valueBytes != last.cell.valueBytes()) {
      return valueBytes < last.cell.valueBytes();
    }
    int start = cell.getRowOffset();
    return Arrays.compareUnsigned(
            cell.getRowArray(), start, start + cell.getRowLength(), last.row, 0, last.row.length)
        > 0;
  }

  private void keep(Entry entry) {
    entries.add(entry);
    if (entries.size() > capacity) {
      entries.pollLast();
    }
  }

  private static final class Entry implements Comparable<Entry>, Serializable {
    private static final long serialVersionUID = 1L;
    private static final Comparator<Entry> LARGEST_FIRST =
        Comparator.<Entry>comparingLong(entry -> -entry.cell.valueBytes())
            .thenComparing(entry -> entry.row, Bytes.BYTES_COMPARATOR)
            .thenComparing(entry -> entry.cell.column())
            .thenComparingLong(entry -> -entry.cell.timestamp());

    final byte[] row;
    final TableAudit.LargeCell cell;

    Entry(byte[] row, TableAudit.LargeCell cell) {
      this.row = row;
      this.cell = cell;
    }

    @Override
    public int compareTo(Entry other) {
      return LARGEST_FIRST.compare(this, other);
    }
  }
}
