package dev.cellguard.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** The values that every program must carry, in the order of their rows. */
enum Sample {
  LOGS12(SampleData.logs(12 << 20, 1), "inline"),
  LOGS30(SampleData.logs(30 << 20, 2), "inline"),
  RANDOM12(SampleData.random(12 << 20, 3), "chunks"),
  RANDOM30(SampleData.random(30 << 20, 4), "external"),
  SMALL(SampleData.logs(100, 5), "plain");

  static final byte[] FAMILY = Bytes.toBytes("f");
  static final byte[] COLUMN = Bytes.toBytes("data");

  private final byte[] value;
  private final String placement;

  Sample(byte[] value, String placement) {
    this.value = value;
    this.placement = placement;
  }

  static Sample ofRow(byte[] row) {
    return valueOf(Bytes.toString(row).toUpperCase(Locale.ROOT));
  }

  static List<String> keys() {
    return Arrays.stream(values()).map(Sample::key).toList();
  }

  static void writeAll(Table table) throws IOException {
    for (Sample sample : values()) {
      table.put(sample.put());
    }
  }

  /** Makes a directory with a file for each sample, named after its row. */
  static Path writeFiles(Path directory) throws IOException {
    Files.createDirectories(directory);
    for (Sample sample : values()) {
      Files.write(directory.resolve(sample.key()), sample.value);
    }
    return directory;
  }

  /** Checks a directory as {@link #writeFiles} makes it. */
  static void assertFiles(Path directory) throws IOException {
    assertThat(directory.toFile().list()).containsExactlyInAnyOrderElementsOf(keys());
    for (Sample sample : values()) {
      sample.assertIs(Files.readAllBytes(directory.resolve(sample.key())));
    }
  }

  /** Checks that the table holds the samples and nothing else, each in its placement. */
  static void assertTable(Site site, TableName table) throws IOException {
    assertTable(site, table, UnaryOperator.identity());
  }

  /** The same, with chunks where an object would be. */
  static void assertTableWithoutObjects(Site site, TableName table) throws IOException {
    assertTable(site, table, placement -> placement.replace("external", "chunks"));
  }

  private static void assertTable(Site site, TableName table, UnaryOperator<String> expected)
      throws IOException {
    List<String> rows = new ArrayList<>();
    try (ResultScanner scanner = site.guarded(table).getScanner(new Scan())) {
      for (Result row = scanner.next(); row != null; row = scanner.next()) {
        rows.add(Bytes.toString(row.getRow()));
        assertThat(row.size()).isOne();
        ofRow(row.getRow()).assertIs(row.getValue(FAMILY, COLUMN));
      }
    }
    assertThat(rows).isEqualTo(keys());
    for (Sample sample : values()) {
      Cell stored =
          site.stock(table).get(new Get(sample.row()).addColumn(FAMILY, COLUMN)).rawCells()[0];
      assertThat(String.valueOf(Cellguard.inspect(stored).placement()))
          .as("where %s is", sample)
          .isEqualToIgnoringCase(expected.apply(sample.placement));
    }
  }

  String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  byte[] row() {
    return Bytes.toBytes(key());
  }

  byte[] value() {
    return value;
  }

  Put put() {
    return new Put(row()).addColumn(FAMILY, COLUMN, value);
  }

  /** Compares without printing megabytes. */
  void assertIs(byte[] actual) {
    assertThat(actual == null ? null : actual.length)
        .as("length of %s", this)
        .isEqualTo(value.length);
    assertThat(Arrays.mismatch(actual, value)).as("first wrong byte of %s", this).isEqualTo(-1);
  }
}
