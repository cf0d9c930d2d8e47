package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Table;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A local root with no space left. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "It needs /dev/full")
class FullRootTest extends ExternalFixture {
  /** Creates each file, and sends its bytes to the device that is always full. */
  public static final class FullDisk extends RawLocalFileSystem {
    @Override
    protected OutputStream createOutputStreamWithMode(Path file, boolean append, FsPermission mode)
        throws IOException {
      super.createOutputStreamWithMode(file, append, mode).close();
      return super.createOutputStreamWithMode(new Path("/dev/full"), true, null);
    }
  }

  @Test
  void theLargePutFailsByNameAndTheSmallOnesOfItsBatchArrive() throws IOException {
    try (ScratchTable scratch = ScratchTable.create(stock);
        Connection connection = connect("fs.file.impl=" + FullDisk.class.getName());
        Table table = connection.getTable(scratch.name());
        BufferedMutator mutator = connection.getBufferedMutator(scratch.name())) {
      assertThatThrownBy(() -> table.put(put("large", external(1))))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll("row large", "unchanged", "No space left");
      assertOnlyTheLargeOneFails(table, "list", () -> table.put(mixed("list")));
      assertOnlyTheLargeOneFails(table, "batch", () -> table.batch(mixed("batch"), new Object[3]));
      mutator.mutate(mixed("buffer"));
      assertOnlyTheLargeOneFails(table, "buffer", mutator::flush);
    }
    assertThat(files(".*")).isEmpty();
  }

  private static List<Put> mixed(String prefix) {
    return List.of(put(prefix + 1, COLUMN), put("large", external(1)), put(prefix + 2, COLUMN));
  }

  private static void assertOnlyTheLargeOneFails(Table table, String prefix, ThrowingCallable call)
      throws IOException {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            RetriesExhaustedWithDetailsException.class,
            report ->
                assertThat(report.getCauses())
                    .singleElement()
                    .asString()
                    .contains("row large", "No space left"));
    assertThat(table.exists(List.of(get(prefix + 1), get("large"), get(prefix + 2))))
        .containsExactly(true, false, true);
  }
}
