package dev.cellguard.cli.command;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.commons.text.WordUtils;

/** Lays text out for a terminal. */
public final class Layout {
  private static final int COLUMNS = 96;

  /** A longer cell pushes its own line to the right, and does not widen the whole table. */
  private static final int MAX_CELL_COLUMNS = 40;

  private Layout() {}

  /** Breaks a text into indented lines. */
  public static List<String> paragraph(String indent, String text) {
    return WordUtils.wrap(text, COLUMNS - indent.length()).lines().map(indent::concat).toList();
  }

  /** Returns a line for each row, with the columns aligned. */
  public static List<String> table(List<List<String>> rows, IntPredicate alignsRight) {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], Math.min(row.get(i).length(), MAX_CELL_COLUMNS));
      }
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.size(); i++) {
        String cell = row.get(i);
        String gap = " ".repeat(Math.max(0, widths[i] - cell.length()));
        String after = i + 1 < row.size() ? gap : "";
        line.append("  ").append(alignsRight.test(i) ? gap + cell : cell + after);
      }
      lines.add(line.toString());
    }
    return lines;
  }
}
