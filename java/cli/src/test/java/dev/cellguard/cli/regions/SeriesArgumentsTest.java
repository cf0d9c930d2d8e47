package dev.cellguard.cli.regions;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.cli.command.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("unit")
class SeriesArgumentsTest {
  private static final String SAMPLE = "é\nd\nb\\x00\na\nc\nb\n";
  private static final String MARK = Character.toString(0xFEFF);

  @TempDir private Path directory;

  @Test
  void hashesAreCutEvenly() throws Failure {
    assertThat(shown(SplitKeys.hashed("hex", 4)))
        .containsExactly("40000000", "80000000", "c0000000");
    assertThat(shown(SplitKeys.hashed("upper-hex", 3))).containsExactly("55555555", "AAAAAAAA");
    assertThat(shown(SplitKeys.hashed("decimal", 2))).containsExactly("50000000");
    assertThat(shown(SplitKeys.hashed("bytes", 2))).containsExactly("\\x80\\x00\\x00\\x00");
  }

  @Test
  void aSampleGivesTheSameKeysHoweverItWasSaved() throws IOException {
    for (byte[] saved :
        List.of(
            SAMPLE.getBytes(UTF_8),
            SAMPLE.strip().getBytes(UTF_8),
            (SAMPLE.replaceAll(".+", "\"$0\"") + "\"\"").getBytes(UTF_8),
            SAMPLE.replaceAll(".+", "'$0'").getBytes(UTF_8),
            (MARK + SAMPLE.replace("\n", " \r\n\r\n") + "a").getBytes(UTF_8),
            (MARK + SAMPLE).getBytes(UTF_16LE))) {
      assertThat(shown(sampled(saved, 3))).containsExactly("b\\x00", "d");
    }
  }

  @Test
  void aSampleThatCannotBeTrustedIsRefused() {
    assertThatThrownBy(() -> sampled(SAMPLE.getBytes(ISO_8859_1), 2)).hasMessageContaining("UTF-8");
    assertThatThrownBy(() -> sampled("a\nb".getBytes(UTF_16LE), 2)).hasMessageContaining("UTF-8");
    assertThatThrownBy(() -> sampled("a\nb\\x1".getBytes(UTF_8), 2)).hasMessageContaining("line 2");
    assertThatThrownBy(() -> sampled(SAMPLE.getBytes(UTF_8), 7)).hasMessageContaining("too few");
  }

  @Test
  void aWindowHoldsItsStartAndNotItsEnd() throws Failure {
    assertThat(inside("02:00-05:00")).containsExactly("02:00", "04:59");
    assertThat(inside("2:00 – 5:00")).containsExactly("02:00", "04:59");
    assertThat(inside("23:00-02:00")).containsExactly("00:00", "01:59", "23:00");
    assertThat(inside("05:00-24:00")).containsExactly("05:00", "23:00");
    for (String bad : List.of("2-5", "02:00-02:00", "02:00-25:00", "2:00pm-5:00pm")) {
      assertThatThrownBy(() -> Window.parse(bad)).hasMessageContaining("such as 02:00-05:00");
    }
  }

  private byte[][] sampled(byte[] content, int regions) throws IOException {
    return SplitKeys.sampled(Files.write(directory.resolve("keys"), content).toString(), regions);
  }

  private static List<String> inside(String text) throws Failure {
    Window window = Window.parse(text);
    return Stream.of("00:00", "01:59", "02:00", "04:59", "05:00", "23:00")
        .filter(time -> window.contains(LocalTime.parse(time)))
        .toList();
  }

  private static List<String> shown(byte[][] keys) {
    return Stream.of(keys).map(Bytes::toStringBinary).toList();
  }
}
