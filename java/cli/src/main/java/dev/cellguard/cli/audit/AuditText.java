package dev.cellguard.cli.audit;

import static dev.cellguard.jobs.Units.bytes;
import static dev.cellguard.jobs.Units.count;

import dev.cellguard.cli.command.Layout;
import dev.cellguard.jobs.audit.TableAudit;
import dev.cellguard.jobs.audit.TableAudit.Bucket;
import dev.cellguard.jobs.audit.TableAudit.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An audit in the terminal. It keeps to ASCII, which survives every locale and ticket system. */
final class AuditText {
  private static final int BAR_COLUMNS = 48;

  private AuditText() {}

  static List<String> lines(List<TableAudit> audits) {
    List<String> lines = new ArrayList<>();
    for (TableAudit audit : audits) {
      section(
          lines,
          ("Table " + audit.table() + ": " + count(audit.sizes().cells(), "cell") + ", ")
              + bytes(audit.sizes().totalBytes()),
          paragraphs(AuditWords.notes(audit)));
      if (audit.sizes().cells() > 0) {
        section(lines, "Value sizes", sizes(audit));
        for (Family family : audit.families()) {
          if (family.sizes().cells() > 0) {
            section(lines, "Cells by size in " + family.name(), bars(family.sizes().histogram()));
          }
        }
        section(lines, "Largest cells", largest(audit));
      }
      section(lines, "Advice: " + audit.advice().headline(), paragraphs(audit.advice().details()));
    }
    return audits.isEmpty() ? List.of("There is no table to audit.") : lines;
  }

  private static void section(List<String> lines, String title, List<String> body) {
    if (!lines.isEmpty()) {
      lines.add("");
    }
    lines.add(title);
    lines.addAll(body);
  }

  private static List<String> paragraphs(List<String> texts) {
    return texts.stream().flatMap(text -> Layout.paragraph("  ", text).stream()).toList();
  }

  private static List<String> sizes(TableAudit audit) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(named("", AuditWords.sizeHeadings(audit)));
    for (Family family : audit.families()) {
      for (AuditWords.Line line : AuditWords.lines(family)) {
        String indent = line.isFamily() ? "" : "  ";
        rows.add(named(indent + line.name(), AuditWords.figures(line.sizes())));
      }
    }
    return Layout.table(rows, column -> column > 0);
  }

  private static List<String> named(String name, List<String> cells) {
    return Stream.concat(Stream.of(name), cells.stream()).toList();
  }

  /**
   * A bar rounds up, since the few largest cells are the ones that matter. One line stands for a
   * run of empty buckets.
   */
  private static List<String> bars(List<Bucket> buckets) {
    long most = buckets.stream().mapToLong(Bucket::cells).max().orElse(1);
    List<List<String>> rows = new ArrayList<>();
    boolean inGap = false;
    for (Bucket bucket : buckets) {
      if (bucket.cells() == 0) {
        if (!inGap) {
          rows.add(List.of("..."));
        }
        inGap = true;
        continue;
      }
      inGap = false;
      String bar = "#".repeat((int) Math.ceil((double) BAR_COLUMNS * bucket.cells() / most));
      rows.add(
          List.of(
              bytes(bucket.fromBytes()),
              "to",
              bytes(bucket.belowBytes()),
              count(bucket.cells()),
              "|" + bar));
    }
    return Layout.table(rows, column -> column < 4);
  }

  private static List<String> largest(TableAudit audit) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(AuditWords.LARGEST_HEADINGS);
    audit.largest().forEach(cell -> rows.add(AuditWords.figures(cell, audit.limit())));
    return Layout.table(rows, column -> column < 2);
  }
}
