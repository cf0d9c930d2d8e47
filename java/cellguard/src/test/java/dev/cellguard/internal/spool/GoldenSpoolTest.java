package dev.cellguard.internal.spool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.MD5Hash;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens spool files that Cellguard 0.1.0 wrote. */
class GoldenSpoolTest {
  private static final Path VECTORS =
      Path.of(System.getProperty("cellguard.test.root"), "tests", "golden", "v1", "spool");
  private static final String CLUSTER_ID = "5f0c3a52-7d1e-4b69-9c84-2e6a1d0b7f13";

  @ParameterizedTest
  @ValueSource(strings = {"mutations", "large", "quarantined"})
  void yieldsEveryPendingWriteWholeAndInOrder(String name, @TempDir Path directory)
      throws IOException {
    try (InputStream file =
        new GZIPInputStream(Files.newInputStream(VECTORS.resolve(name + ".gz")))) {
      Files.copy(file, directory.resolve(name + ".spool"));
    }
    Configuration conf = new Configuration(false);
    conf.set("cellguard.spool.dir", directory.toString());
    conf.set("cellguard.spool.max.age", "36500d");
    NativeLibrary.load();

    List<String> found = new ArrayList<>();
    try (Spool spool = Spool.open(new Settings(conf), CLUSTER_ID, (delayMs, task) -> {})) {
      for (Spool.Entry entry = spool.nextLeftover(0);
          entry != null;
          entry = spool.nextLeftover(entry.ticket + 1)) {
        found.add(entry.table + "\t" + describe(entry.mutation));
      }
    }

    assertThat(found).isEqualTo(Files.readAllLines(VECTORS.resolve(name + ".tsv")));
  }

  private static String describe(Mutation mutation) {
    StringJoiner fields = new StringJoiner("\t");
    fields.add(mutation.getClass().getSimpleName()).add(Bytes.toStringBinary(mutation.getRow()));
    fields.add(Long.toString(mutation.getTimestamp())).add(mutation.getDurability().name());
    fields.add(Integer.toString(mutation.getPriority()));
    new TreeMap<>(mutation.getAttributesMap())
        .forEach((name, value) -> fields.add(name + "=" + Bytes.toStringBinary(value)));
    Payloads.cellsOf(mutation).forEach(cell -> fields.add(describe(cell)));
    return fields.toString();
  }

  private static String describe(Cell cell) {
    byte[] value = CellUtil.cloneValue(cell);
    return String.join(
        "/",
        Bytes.toStringBinary(CellUtil.cloneFamily(cell)),
        Bytes.toStringBinary(CellUtil.cloneQualifier(cell)),
        Long.toString(cell.getTimestamp()),
        cell.getType().name(),
        value.length > 64
            ? value.length + " bytes with MD5 " + MD5Hash.getMD5AsHex(value)
            : Bytes.toStringBinary(value));
  }
}
