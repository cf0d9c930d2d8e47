package dev.cellguard.bench;

import dev.cellguard.bench.Method.Kind;
import dev.cellguard.bench.SustainedScenario.Writer;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.LocalHdfs;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Large values where every byte that HBase writes is written three times. */
final class ReplicatedScenario implements Scenario {
  private static final int REPLICAS = 3;

  /** These hold for a whole server, so they need one of their own. */
  private static final Map<String, String> COMPRESSED_LOG =
      Map.of(
          "hbase.regionserver.wal.enablecompression", "true",
          "hbase.regionserver.wal.value.enablecompression", "true",
          "hbase.regionserver.wal.value.compression.type", "snappy");

  @Override
  public String name() {
    return "replicated";
  }

  @Override
  public String description() {
    return "on HDFS with three replicas: sustained writes of logs, and single calls of random"
        + " bytes";
  }

  @Override
  public boolean runsByDefault() {
    return false;
  }

  @Override
  public void run(Bench bench) throws Exception {
    try (LocalHdfs hdfs = LocalHdfs.start(REPLICAS);
        EmbeddedHBase usual = start(hdfs, "usual", Map.of());
        EmbeddedHBase compressing = start(hdfs, "compressing", COMPRESSED_LOG)) {
      Configuration conf = usual.configuration();
      Configuration withLog = compressing.configuration();
      for (Map.Entry<String, byte[]> value : bench.values(1).entrySet()) {
        if (value.getKey().equals(Bench.RANDOM)) {
          LargeScenario.measure(bench, conf, value.getKey(), value.getValue());
          continue;
        }
        SustainedScenario.measure(
            bench,
            value.getKey(),
            value.getValue(),
            new Writer(Kind.CELLGUARD, conf),
            new Writer(Kind.MOB.withSnappy("MOB+Snappy"), conf),
            new Writer(Kind.MOB.withSnappy("and log"), withLog),
            new Writer(Kind.ONE_CELL.withSnappy("cell, both"), withLog));
      }
    }
  }

  private static EmbeddedHBase start(LocalHdfs hdfs, String name, Map<String, String> more)
      throws IOException {
    Map<String, String> settings = new HashMap<>(hdfs.clientSettings());
    settings.put("hbase.rootdir", hdfs.uri(name));
    // HBase's default on HDFS, which a test server leaves for one that a local disk can hold.
    settings.put("hbase.wal.provider", "asyncfs");
    settings.putAll(more);
    return EmbeddedHBase.start(settings);
  }
}
