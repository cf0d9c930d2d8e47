package dev.cellguard.cli.audit;

import static dev.cellguard.jobs.Units.bytes;
import static dev.cellguard.jobs.Units.count;
import static dev.cellguard.jobs.Units.percent;

import dev.cellguard.jobs.audit.TableAudit;
import dev.cellguard.jobs.audit.TableAudit.Family;
import dev.cellguard.jobs.audit.TableAudit.LargeCell;
import dev.cellguard.jobs.audit.TableAudit.Sizes;
import java.util.ArrayList;
import java.util.List;

/** What an audit says, in the terminal and on the page alike. */
final class AuditWords {
  static final List<String> LARGEST_HEADINGS =
      List.of("Value bytes", "Of limit", "Stored as", "Timestamp", "Column", "Row");

  /** One line of the table of sizes: a family, or something in one. */
  record Line(String name, boolean isFamily, Sizes sizes) {}

  private AuditWords() {}

  static List<String> notes(TableAudit audit) {
    List<String> notes = new ArrayList<>();
    notes.add(
        "The limit is " + bytes(audit.limit().bytes()) + " (" + audit.limit().source() + ").");
    if (audit.sample() < 1) {
      notes.add("All figures are of a " + percent(audit.sample()) + " sample of the rows.");
    }
    audit
        .placements()
        .forEach(
            (placement, stored) -> {
              if (stored.cells() > 0 && !placement.equals("plain")) {
                notes.add(
                    ("Stored as " + placement + ": " + count(stored.cells(), "value") + " of ")
                        + (bytes(stored.valueBytes()) + " in all, taking ")
                        + (bytes(stored.storedBytes()) + "."));
              }
            });
    if (audit.chunkCells() > 0) {
      notes.add(
          ("Not counted as values: " + count(audit.chunkCells(), "chunk") + " of ")
              + (bytes(audit.chunkBytes()) + " in all."));
    }
    return notes;
  }

  static String nearHeading(TableAudit audit) {
    return "Above " + percent(audit.limit().nearRatio()) + " of limit";
  }

  static List<String> sizeHeadings(TableAudit audit) {
    return List.of("Cells", "Total", "P50", "P99", "Maximum", nearHeading(audit));
  }

  static List<Line> lines(Family family) {
    List<Line> lines = new ArrayList<>();
    lines.add(new Line(family.name() + (family.mob() ? " (MOB)" : ""), true, family.sizes()));
    family.columns().forEach(column -> lines.add(new Line(column.name(), false, column.sizes())));
    Sizes others = family.otherColumns();
    if (others != null) {
      lines.add(new Line("other columns", false, others));
    }
    return lines;
  }

  static List<String> figures(Sizes sizes) {
    return List.of(
        count(sizes.cells()),
        bytes(sizes.totalBytes()),
        bytes(sizes.p50Bytes()),
        bytes(sizes.p99Bytes()),
        bytes(sizes.maxBytes()),
        near(sizes));
  }

  static String near(Sizes sizes) {
    return sizes.nearLimit() == 0
        ? "0"
        : count(sizes.nearLimit()) + " (" + percent(sizes.nearLimitShare()) + ")";
  }

  static List<String> figures(LargeCell cell, TableAudit.Limit limit) {
    return List.of(
        count(cell.valueBytes()),
        cell.placement().equals("plain") ? percent((double) cell.cellBytes() / limit.bytes()) : "-",
        cell.placement(),
        String.valueOf(cell.timestamp()),
        cell.column(),
        cell.row());
  }
}
