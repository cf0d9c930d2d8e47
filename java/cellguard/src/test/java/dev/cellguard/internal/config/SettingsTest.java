package dev.cellguard.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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
        "cellguard.write.tables | ''",
        "cellguard.write.tables | ' '",
        "cellguard.external.root | file://tmp/x",
        "cellguard.external.root | s3a:/bucket/x",
        "cellguard.external.root | hdfs://cluster/${no.such.variable}",
        "cellguard.external.fallback.roots | hdfs://cluster/x, file://tmp/x",
        "cellguard.spool.dir | file://tmp/x",
        "cellguard.spool.dir | /disk1/spool, /disk2/spool",
        "Cellguard.no.such.key | 1",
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

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Cellguard.value.max",
        "cellguard.Value.Max",
        "CELLGUARD_VALUE_MAX",
        "cell-guard.value-max",
        "hbase.cellguard.value.max",
        "\u00A0cellguard.value.max"
      })
  void aMisspeltKeyIsRefusedWithItsSpelling(String key) {
    assertThatThrownBy(() -> settings(key, "1m"))
        .isInstanceOf(RefusedException.class)
        .hasMessage(key + " is not a setting; spell it exactly as cellguard.value.max");
  }

  @Test
  void otherProgramsKeysAreLeftAlone() throws IOException {
    assertThat(settings("spark.hadoop.cellguard.threshold", "1m").thresholdBytes).isZero();
  }

  @Test
  void anEmptyListOfTablesIsNoticedInXml(@TempDir Path directory) throws IOException {
    Path site = directory.resolve("site.xml");
    Files.writeString(
        site,
        "<configuration><property><name>cellguard.write.tables</name><value></value></property>"
            + "</configuration>");
    Configuration conf = new Configuration(false);
    conf.addResource(site.toUri().toURL());

    assertThatThrownBy(() -> new Settings(conf)).hasMessageContaining("write none or *");
    conf.set("cellguard.write.tables", "none");
    assertThat(new Settings(conf).mayWrite(TableName.valueOf("docs"))).isFalse();
  }

  @Test
  void aCopyWithoutHooksStaysSoAfterAReload() {
    Configuration site = new Configuration(false);
    site.set(Settings.SYNC_HOOK, "dev.cellguard.GuardedConnection");
    Configuration conf = new Configuration(false);
    conf.addResource(site);

    Configuration stock = Settings.withoutHooks(conf);
    stock.reloadConfiguration();

    assertThat(stock.get(Settings.SYNC_HOOK)).endsWith(".ConnectionImplementation");
  }

  @Test
  void aSchemeMayHaveCapitals() throws IOException {
    assertThat(settings("cellguard.external.root", "HDFS://cluster/Large values").externalRoot)
        .contains(URI.create("hdfs://cluster/Large%20values"));
  }

  private static Settings settings(String key, String text) throws IOException {
    Configuration conf = new Configuration(false);
    conf.set(key, text);
    return new Settings(conf);
  }
}
