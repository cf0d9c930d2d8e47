package dev.cellguard.cli.regions;

import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.ShellText;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What the commands that create pre-split tables mix in. */
final class NewTableOptions {
  private static final int MAX_REGIONS = 10_000;

  @Option(
      names = "--family",
      required = true,
      split = ",",
      paramLabel = "F",
      description = "A column family. Repeatable.")
  private List<String> families = new ArrayList<>();

  @Option(
      names = "--regions",
      required = true,
      paramLabel = "N",
      description = "How many regions a new table gets.")
  private int regions;

  @Option(
      names = "--buckets",
      paramLabel = "N",
      description = "Spread each moment's writes over this many hash buckets.")
  @Nullable Integer buckets;

  @Option(names = "--prefixes", description = "Spread writes by a prefix in every key.")
  boolean prefixes;

  int regions() throws Failure {
    if (regions < 1 || regions > MAX_REGIONS) {
      throw new Failure(ExitCode.USAGE, "--regions must be from 1 to " + MAX_REGIONS);
    }
    return regions;
  }

  List<ColumnFamilyDescriptor> families() throws Failure {
    List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
    for (String name : new LinkedHashSet<>(families)) {
      byte[] bytes = ShellText.bytes("family", name.strip());
      try {
        descriptors.add(ColumnFamilyDescriptorBuilder.of(bytes));
      } catch (IllegalArgumentException e) {
        throw new Failure(ExitCode.USAGE, "bad family: " + Failure.firstLine(e), e);
      }
    }
    return descriptors;
  }
}
