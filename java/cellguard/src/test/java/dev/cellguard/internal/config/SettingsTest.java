package dev.cellguard.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @ParameterizedTest
  @ValueSource(strings = {"1572864", "1536k", "1536K", "1.5m", "1.5 MB", "1.5MiB", "\n  1.5m\n"})
  void aSizeAsPeopleTypeIt(String text) throws IOException {
    assertThat(settings("cellguard.threshold", text).thresholdBytes).isEqualTo(1536 << 10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "cellguard.threshold | -1",
        "cellguard.threshold | 10",
        "cellguard.threshold | 1,5m",
        "cellguard.threshold | 10000.000",
        "cellguard.value.max | 99999999999999999999t",
        "cellguard.chunk.size | 65m",
        "cellguard.inrow.max | lots",
        "cellguard.warn.ratio | 80",
        "cellguard.warn.ratio | NaN",
        "cellguard.compression | gzip",
        "cellguard.write.tables | logs_*",
        "cellguard.write.tables | ,",
        "cellguard.value.maximum | 1m"
      })
  void aBadSettingIsRefusedByName(String key, String text) {
    assertThatThrownBy(() -> settings(key, text))
        .isInstanceOf(RefusedException.class)
        .hasMessageStartingWith(key + " is ");
  }

  @Test
  void tablesAreListedByNameOrNamespace() throws IOException {
    Settings settings = settings("cellguard.write.tables", " docs,\n  default:mail, web:* ");

    assertThat(
            Stream.of("docs", "mail", "web:pages", "docs2", "other:docs").map(TableName::valueOf))
        .map(settings::mayWrite)
        .containsExactly(true, true, true, false, false);
  }

  private static Settings settings(String key, String text) throws IOException {
    Configuration conf = new Configuration(false);
    conf.set(key, text);
    return new Settings(conf);
  }
}
