package dev.cellguard.cli.audit;

import static dev.cellguard.jobs.Units.bytes;
import static dev.cellguard.jobs.Units.count;

import dev.cellguard.jobs.audit.TableAudit;
import dev.cellguard.jobs.audit.TableAudit.Family;
import dev.cellguard.jobs.audit.TableAudit.LargeCell;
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

/** An audit as one HTML file, which has no script and loads nothing. */
final class AuditPage {
  private static final DateTimeFormatter MINUTE =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private AuditPage() {}

  static String html(List<TableAudit> audits, Instant time) throws IOException {
    return Markup.of(
            """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" \
            content="default-src 'none'; style-src 'unsafe-inline'">
            <title>Cellguard audit: %s</title><style>%s</style></head>
            <body><header><h1>Cellguard audit</h1><span>%s</span></header>
            %s
            %s
            </body></html>
            """,
            String.join(", ", audits.stream().map(TableAudit::table).toList()),
            style(),
            MINUTE.format(time),
            audits.size() > 1 ? contents(audits) : Markup.of(""),
            Markup.join(audits.stream().map(AuditPage::section).toList()))
        .toString();
  }

  private static Markup style() throws IOException {
    try (InputStream css =
        Objects.requireNonNull(AuditPage.class.getResourceAsStream("audit.css"))) {
      return Markup.trusted(new String(css.readAllBytes(), StandardCharsets.UTF_8));
    }
  }

  private static Markup contents(List<TableAudit> audits) {
    List<Markup> links = new ArrayList<>();
    for (TableAudit audit : audits) {
      links.add(
          Markup.of(
              "<a class=\"%2$s\" href=\"#%1$s\"><b>%1$s</b> %3$s</a>",
              audit.table(), audit.advice().verdict(), audit.advice().headline()));
    }
    return Markup.of("<nav>%s</nav>", Markup.join(links));
  }

  private static Markup section(TableAudit audit) {
    Sizes sizes = audit.sizes();
    return Markup.of(
        """
        <section id="%1$s"><h2>%1$s</h2><p class="notes">%2$s</p>
        <div class="advice %3$s"><h3>%4$s</h3>%5$s</div>
        <dl>%6$s</dl>
        %7$s</section>\
        """,
        audit.table(),
        String.join(" ", AuditWords.notes(audit)),
        audit.advice().verdict(),
        audit.advice().headline(),
        Markup.each("<p>%s</p>", audit.advice().details()),
        Markup.join(
            List.of(
                tile("Cells", count(sizes.cells())),
                tile("Total", bytes(sizes.totalBytes())),
                tile("P50", bytes(sizes.p50Bytes())),
                tile("P99", bytes(sizes.p99Bytes())),
                tile("Maximum", bytes(sizes.maxBytes())),
                tile(AuditWords.nearHeading(audit), AuditWords.near(sizes)))),
        sizes.cells() == 0 ? Markup.of("") : details(audit));
  }

  private static Markup tile(String name, String figure) {
    return Markup.of("<div><dt>%s</dt><dd>%s</dd></div>", name, figure);
  }

  private static Markup details(TableAudit audit) {
    AuditPlots plots = new AuditPlots(audit);
    List<Markup> histograms = new ArrayList<>();
    List<Markup> lines = new ArrayList<>();
    for (Family family : audit.families()) {
      if (family.sizes().cells() > 0) {
        histograms.add(
            Markup.of(
                "<h3>Cells by size in <code>%s</code> <small>both axes logarithmic</small></h3>%s",
                family.name(), plots.histogram(family.sizes())));
      }
      for (AuditWords.Line line : AuditWords.lines(family)) {
        lines.add(
            Markup.of(
                "<tr class=\"%s %s\"><td>%s</td>%s<td>%s</td></tr>",
                line.isFamily() ? "family" : "column",
                line.sizes().nearLimit() > 0 ? "near" : "",
                line.name(),
                Markup.each("<td>%s</td>", AuditWords.figures(line.sizes())),
                plots.range(line.sizes())));
      }
    }
    List<Markup> largest = new ArrayList<>();
    for (LargeCell cell : audit.largest()) {
      largest.add(
          Markup.of(
              "<tr>%s</tr>", Markup.each("<td>%s</td>", AuditWords.figures(cell, audit.limit()))));
    }
    return Markup.of(
        """
        %s
        <h3>Value sizes</h3><div class="scroll"><table class="sizes">
        <tr><th>Family and column</th>%s<th>P50, P99, maximum and limit</th></tr>%s</table></div>
        <h3>Largest cells</h3><div class="scroll"><table class="largest">
        <tr>%s</tr>%s</table></div>\
        """,
        Markup.join(histograms),
        Markup.each("<th>%s</th>", AuditWords.sizeHeadings(audit)),
        Markup.join(lines),
        Markup.each("<th>%s</th>", AuditWords.LARGEST_HEADINGS),
        Markup.join(largest));
  }
}
