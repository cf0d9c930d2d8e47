package dev.cellguard.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.testing.SampleData;
import java.util.HexFormat;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("unit")
class ShellTextTest {
  @Test
  void whatTheShellPrintsReadsBack() throws Failure {
    for (int seed = 0; seed < 500; seed++) {
      byte[] row = SampleData.random(40, seed);
      assertThat(ShellText.bytes("row", Bytes.toStringBinary(row))).isEqualTo(row);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "a\\xfF\\x00, 61ff00",
    "é日😀, c3a9e697a5f09f9880",
    "\\\\x41, 5c783431",
    "\\x414, 4134"
  })
  void textIsUtf8AndEscapesAreBytes(String text, String hex) throws Failure {
    assertThat(HexFormat.of().formatHex(ShellText.bytes("row", text))).isEqualTo(hex);
  }

  @Test
  void monthsAreNotTakenForMinutes() throws Failure {
    assertThat(ShellText.time("--grace", "6m")).hasMinutes(6);
    assertThatThrownBy(() -> ShellText.time("--grace", "6M")).hasMessageContaining("months");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a\\", "a\\x", "a\\x1", "a\\xG1", "a\\n", "a\\X41", "a\\x١٢"})
  void aBrokenEscapeIsRefused(String text) {
    assertThatThrownBy(() -> ShellText.bytes("row", text))
        .hasMessageContaining("broken escape at character 2");
  }
}
