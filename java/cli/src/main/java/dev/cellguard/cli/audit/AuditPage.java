package dev.cellguard.cli.audit;

import static dev.cellguard.jobs.Units.bytes;
import static dev.cellguard.jobs.Units.count;

import com.samskivert.mustache.Mustache;
import dev.cellguard.jobs.audit.TableAudit;
import dev.cellguard.jobs.audit.TableAudit.Advice;
import dev.cellguard.jobs.audit.TableAudit.Family;
import dev.cellguard.jobs.audit.TableAudit.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An audit as one HTML file, which has no script and loads nothing. The records are what {@code
 * audit.html.mustache} reads.
 */
final class AuditPage {
  private static final DateTimeFormatter MINUTE =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);

  record Page(String style, String time, boolean hasContents, List<Section> sections) {}

  record Section(
      String table,
      List<String> notes,
      Advice advice,
      List<Tile> tiles,
      @Nullable Details details) {}

  record Tile(String name, String figure) {}

  record Details(
      List<AuditPlots.Histogram> histograms,
      List<String> sizeHeadings,
      List<SizeLine> sizes,
      List<String> largestHeadings,
      List<List<String>> largest) {}

  record SizeLine(
      String kind,
      boolean near,
      String name,
      List<String> figures,
      AuditPlots.@Nullable Range range) {}

  private AuditPage() {}

  static String html(List<TableAudit> audits, Instant time) throws IOException {
    Page page =
        new Page(
            resource("audit.css"),
            MINUTE.format(time),
            audits.size() > 1,
            audits.stream().map(AuditPage::section).toList());
    return Mustache.compiler()
        .withFormatter(
            value ->
                value instanceof Double number
                    ? String.format(Locale.ROOT, "%.1f", number)
                    : value.toString())
        .compile(resource("audit.html.mustache"))
        .execute(page);
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = Objects.requireNonNull(AuditPage.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static Section section(TableAudit audit) {
    Sizes sizes = audit.sizes();
    List<Tile> tiles =
        List.of(
            new Tile("Cells", count(sizes.cells())),
            new Tile("Total", bytes(sizes.totalBytes())),
            new Tile("P50", bytes(sizes.p50Bytes())),
            new Tile("P99", bytes(sizes.p99Bytes())),
            new Tile("Maximum", bytes(sizes.maxBytes())),
            new Tile(AuditWords.nearHeading(audit), AuditWords.near(sizes)));
    return new Section(
        audit.table(),
        AuditWords.notes(audit),
        audit.advice(),
        tiles,
        sizes.cells() == 0 ? null : details(audit));
  }

  private static Details details(TableAudit audit) {
    AuditPlots plots = new AuditPlots(audit);
    List<AuditPlots.Histogram> histograms = new ArrayList<>();
    List<SizeLine> lines = new ArrayList<>();
    for (Family family : audit.families()) {
      if (family.sizes().cells() > 0) {
        histograms.add(plots.histogram(family.name(), family.sizes()));
      }
      for (AuditWords.Line line : AuditWords.lines(family)) {
        Sizes sizes = line.sizes();
        lines.add(
            new SizeLine(
                line.isFamily() ? "family" : "column",
                sizes.nearLimit() > 0,
                line.name(),
                AuditWords.figures(sizes),
                sizes.cells() == 0 ? null : plots.range(sizes)));
      }
    }
    return new Details(
        histograms,
        AuditWords.sizeHeadings(audit),
        lines,
        AuditWords.LARGEST_HEADINGS,
        audit.largest().stream().map(cell -> AuditWords.figures(cell, audit.limit())).toList());
  }
}
