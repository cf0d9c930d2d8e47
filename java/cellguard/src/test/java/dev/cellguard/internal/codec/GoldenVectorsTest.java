package dev.cellguard.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads the golden vectors through JNI, block by block as a table does. */
class GoldenVectorsTest {
  private static final Path VECTORS =
      Path.of(System.getProperty("cellguard.test.root"), "tests", "golden");

  static List<String> vectors() throws IOException {
    NativeLibrary.load();
    List<String> lines = new ArrayList<>();
    for (String version : List.of("v1/", "v2/")) {
      Files.readAllLines(VECTORS.resolve(version + "index.tsv")).stream()
          .skip(1)
          .forEach(line -> lines.add(version + line));
    }
    return lines;
  }

  @ParameterizedTest
  @MethodSource("vectors")
  void hasItsListedOutcome(String line) throws IOException {
    String name = line.substring(0, line.indexOf('\t'));
    String outcome = line.substring(name.length() + 1);
    Cell cell = new KeyValue(new byte[1], new byte[1], new byte[1], read(name + ".cell"));
    switch (outcome) {
      case "damaged" ->
          assertThatThrownBy(() -> decode(name, cell)).isInstanceOf(CorruptValueException.class);
      case "refused" ->
          assertThatThrownBy(() -> decode(name, cell)).isInstanceOf(RefusedException.class);
      default -> {
        assertThat(Cellguard.inspect(cell).placement().name()).isEqualToIgnoringCase(outcome);
        assertThat(decode(name, cell)).isEqualTo(read(name + ".value"));
      }
    }
  }

  private static byte[] decode(String name, Cell cell) throws IOException {
    byte[] stored = CellUtil.cloneValue(cell);
    Envelope envelope = Envelope.parse(cell);
    if (envelope == null) {
      return stored;
    }
    boolean isInline = envelope.placement() == Placement.INLINE;
    byte[] outside = isInline ? new byte[0] : read(name + ".blocks");
    byte[] value = new byte[(int) envelope.valueBytes()];
    for (int index = 0; index < envelope.blockCount(); index++) {
      ByteBuffer block =
          isInline
              ? envelope.inlineBlock(index)
              : ByteBuffer.wrap(
                  outside, (int) envelope.storedStart(index), envelope.storedBytes(index));
      envelope.decode(index, block, value, (int) envelope.blockStart(index));
    }
    int tail = envelope.tailBytes();
    System.arraycopy(stored, stored.length - tail, value, value.length - tail, tail);
    return value;
  }

  private static byte[] read(String file) throws IOException {
    return Files.readAllBytes(VECTORS.resolve(file));
  }
}
