package dev.cellguard.demo;

import dev.cellguard.testing.EmbeddedHBase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.util.VersionInfo;

/** Shows what Cellguard changes, next to the stock client, on a real HBase. */
public final class Demo {
  private static final String USAGE = "Usage: ./dev demo [FILE...]";

  private Demo() {}

  /** Takes the files to store. With none, it makes a sample. */
  public static void main(String[] arguments) throws Exception {
    if (List.of(arguments).contains("--help") || List.of(arguments).contains("-h")) {
      System.out.println(USAGE);
      return;
    }
    List<Path> files = Arrays.stream(arguments).map(Path::of).toList();
    for (Path file : files) {
      if (Files.isDirectory(file) || !Files.isReadable(file)) {
        System.err.println(file + " is not a readable file.\n" + USAGE);
        System.exit(2);
      }
    }

    System.out.println(
        "Starting HBase " + VersionInfo.getVersion() + " on loopback, with its default limits...");
    boolean allStored;
    try (EmbeddedHBase hbase = EmbeddedHBase.start()) {
      allStored = LargeValueScene.play(hbase, files);
      OutageScene.play(hbase);
    }
    System.exit(allStored ? 0 : 1);
  }
}
