package dev.cellguard.demo;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** Sends the same Put through a stock connection and through one with Cellguard's setting. */
final class LargeValueScene {
  private static final String HOOK_KEY = "hbase.client.connection.impl";
  private static final String HOOK = "dev.cellguard.GuardedConnection";
  private static final int SAMPLE_BYTES = 12 << 20;
  private static final byte[] FAMILY = ScratchTable.family();
  private static final byte[] QUALIFIER = Bytes.toBytes("data");

  private final Table stock;
  private final Table guarded;
  private int rows;

  private LargeValueScene(Table stock, Table guarded) {
    this.stock = stock;
    this.guarded = guarded;
  }

  /** Returns whether every value was stored and read back identical. */
  static boolean play(EmbeddedHBase hbase, List<Path> files) throws IOException {
    Configuration hooked = hbase.configuration();
    hooked.set(HOOK_KEY, HOOK);
    System.out.println("The two clients differ in one setting: " + HOOK_KEY + "=" + HOOK);
    try (Connection stockConnection = ConnectionFactory.createConnection(hbase.configuration());
        ScratchTable scratch = ScratchTable.create(stockConnection);
        Connection guardedConnection = ConnectionFactory.createConnection(hooked);
        Table stock = stockConnection.getTable(scratch.name());
        Table guarded = guardedConnection.getTable(scratch.name())) {
      // Connecting to the region server is no part of storing a value.
      guarded.exists(new Get(QUALIFIER));
      return new LargeValueScene(stock, guarded).showAll(files);
    }
  }

  private boolean showAll(List<Path> files) throws IOException {
    if (files.isEmpty()) {
      return show("Sample logs", SampleData.logs(SAMPLE_BYTES, 1))
          && show("Sample random bytes", SampleData.random(SAMPLE_BYTES, 1));
    }
    boolean allStored = true;
    for (Path file : files) {
      try {
        allStored &= show(file.toString(), Files.readAllBytes(file));
      } catch (OutOfMemoryError e) {
        System.out.println("\n" + file + " does not fit in memory: " + e.getMessage());
        allStored = false;
      }
    }
    return allStored;
  }

  private boolean show(String name, byte[] value) throws IOException {
    System.out.println("\n" + name + ", " + size(value.length));
    try {
      stock.put(new Put(nextRow()).addColumn(FAMILY, QUALIFIER, value));
      line("stock put", "accepted: this one is under the limit");
    } catch (IllegalArgumentException | IOException e) {
      line("stock put", "refused: " + firstLine(e));
    }

    Put put = new Put(nextRow()).addColumn(FAMILY, QUALIFIER, value);
    Get get = new Get(put.getRow()).addColumn(FAMILY, QUALIFIER);
    long start = System.nanoTime();
    try {
      guarded.put(put);
    } catch (IOException e) {
      line("Cellguard put", "refused: " + firstLine(e));
      return false;
    }
    line("Cellguard put", "stored in " + since(start));

    start = System.nanoTime();
    byte[] read = guarded.get(get).value();
    String took = since(start);
    boolean identical = Arrays.equals(read, value);
    line("Cellguard get", (identical ? "identical" : "DIFFERENT") + ", read in " + took);
    line("in HBase", describe(Cellguard.inspect(stock.get(get).rawCells()[0])));
    return identical;
  }

  private byte[] nextRow() {
    return Bytes.toBytes("row" + ++rows);
  }

  private static String describe(StoredForm form) {
    String placement =
        switch (form.placement()) {
          case PLAIN -> "a plain cell, which any client reads";
          case INLINE -> "inline, compressed into one cell";
          case CHUNKS -> "chunks, " + form.blockCount() + " hidden cells in the same row";
          case EXTERNAL -> "external, in a file of its own";
        };
    return size(form.storedBytes()) + ", " + placement;
  }

  private static String firstLine(Exception e) {
    return String.valueOf(e.getMessage()).lines().findFirst().orElse("");
  }

  private static String size(long bytes) {
    return bytes < 1 << 20
        ? String.format(Locale.ROOT, "%,d bytes", bytes)
        : String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
  }

  private static String since(long startNanos) {
    return (System.nanoTime() - startNanos) / 1_000_000 + " ms";
  }

  private static void line(String label, String text) {
    System.out.printf("  %-14s %s%n", label, text);
  }
}
