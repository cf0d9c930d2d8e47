package dev.cellguard.bench;

import dev.cellguard.Cellguard;
import dev.cellguard.ValueStreams;
import dev.cellguard.testing.FileStore;
import dev.cellguard.testing.PatternStream;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.concurrent.Callable;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;

/** Streams to and from an external store, against copying the same bytes to a file there. */
final class StoreScenario implements Scenario {
  private static final int ROUNDS = 6;
  private static final long VALUE_BYTES = 256 << 20;
  private static final int COPY_BYTES = 1 << 20;
  private static final byte[] FAMILY = ScratchTable.family();
  private static final byte[] KEY = {'v'};

  private final String name;
  private final Callable<FileStore> server;

  private interface Source {
    InputStream open() throws IOException;
  }

  StoreScenario(String name, Callable<FileStore> server) {
    this.name = name;
    this.server = server;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String description() {
    return "a streamed value of 256 MiB, or each --file, against a plain copy to that store";
  }

  @Override
  public boolean runsByDefault() {
    return false;
  }

  @Override
  public void run(Bench bench) throws Exception {
    if (bench.files().isEmpty()) {
      measure(bench, "random", VALUE_BYTES, () -> new PatternStream(0, VALUE_BYTES));
    }
    for (var file : bench.files()) {
      measure(bench, "" + file.getFileName(), Files.size(file), () -> Files.newInputStream(file));
    }
  }

  private void measure(Bench bench, String title, long bytes, Source source) throws Exception {
    try (FileStore store = server.call()) {
      Configuration conf = bench.configuration();
      store.clientSettings().forEach(conf::set);
      conf.set("cellguard.external.root", store.uri("root"));
      // The stream that Cellguard picks. The default one needs gigabytes of heap.
      conf.set("fs.s3a.input.stream.type", "classic");
      Path plain = new Path(store.uri("plain/value"));
      try (Connection connection = Cellguard.connect(conf);
          ScratchTable table = ScratchTable.create(connection);
          FileSystem files = FileSystem.newInstance(URI.create(store.uri("")), conf)) {
        ValueStreams streams = Cellguard.streams(connection, table.name());
        Trial write =
            Trial.of(
                round -> {
                  try (InputStream in = source.open()) {
                    streams.write(new Put(KEY), FAMILY, KEY, in, bytes);
                  }
                });
        Trial copy = Trial.of(round -> copy(source, files.create(plain), bytes));
        bench
            .compare("write " + title, ROUNDS)
            .each(bytes / 1e6, "MB")
            .add("cellguard", afterEmptying(files, new Path(store.uri("root")), write))
            .add("plain copy", afterEmptying(files, plain, copy))
            .run();

        Source value = () -> streams.open(new Get(KEY).addColumn(FAMILY, KEY)).orElseThrow();
        try (InputStream written = source.open();
            InputStream read = value.open()) {
          Bench.verify(IOUtils.contentEquals(written, read), "the streamed value");
        }
        bench
            .compare("read " + title, ROUNDS)
            .each(bytes / 1e6, "MB")
            .add("cellguard", drain(value, bytes))
            .add("plain copy", drain(() -> files.open(plain), bytes))
            .run();
        bench
            .compare("copy " + title + " to a file", ROUNDS)
            .each(bytes / 1e6, "MB")
            .add("cellguard", save(value, bytes))
            .add("plain copy", save(() -> files.open(plain), bytes))
            .run();
      }
    }
  }

  private static Trial afterEmptying(FileSystem files, Path path, Trial trial) {
    return round -> {
      files.delete(path, true);
      return trial.nanos(round);
    };
  }

  private static Trial drain(Source source, long bytes) {
    return Trial.of(round -> copy(source, OutputStream.nullOutputStream(), bytes));
  }

  private static Trial save(Source source, long bytes) {
    return round -> {
      var file = Files.createTempFile("cellguard-copy-", "");
      try {
        return Trial.of(unused -> copy(source, Files.newOutputStream(file), bytes)).nanos(round);
      } finally {
        Files.delete(file);
      }
    };
  }

  private static void copy(Source source, OutputStream out, long bytes) throws IOException {
    try (out;
        InputStream in = source.open()) {
      Bench.verify(IOUtils.copy(in, out, COPY_BYTES) == bytes, "the length of a copy");
    }
  }
}
