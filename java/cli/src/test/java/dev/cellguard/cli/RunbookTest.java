package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.junit.jupiter.api.Test;

/** Follows the emergency raise and the rollback of docs/runbook.md. */
class RunbookTest {
  private static final byte[] KEY = ScratchTable.family();
  private static final String RAISED = "52428800";

  private final EmbeddedHBase server = EmbeddedHBase.shared();
  private final Put large = new Put(KEY).addColumn(KEY, KEY, SampleData.logs(11 << 20, 1));

  @Test
  void theRaiseNeedsBothLimitsAndANewConnectionAndCanBeUndone() throws IOException {
    Configuration conf = server.configuration();
    try (Connection open = ConnectionFactory.createConnection(conf);
        Admin admin = open.getAdmin();
        ScratchTable scratch = ScratchTable.create(open)) {
      TableDescriptor before = admin.getDescriptor(scratch.name());
      conf.set("hbase.client.keyvalue.maxsize", RAISED);
      try (Connection restarted = ConnectionFactory.createConnection(conf);
          Table stale = open.getTable(scratch.name());
          Table fresh = restarted.getTable(scratch.name())) {
        assertThatThrownBy(() -> fresh.put(large)).hasMessageContaining("exceeds limit of");
        admin.modifyTable(
            TableDescriptorBuilder.newBuilder(before)
                .setValue("hbase.server.keyvalue.maxsize", RAISED)
                .build());
        assertThatThrownBy(() -> stale.put(large)).hasMessage("KeyValue size too large");
        fresh.put(large);
        assertThat(run("audit", "--json", "" + scratch.name())).contains("\"overLimit\":1");

        admin.modifyTable(before);
        assertThat(stale.get(new Get(KEY)).value()).hasSize(11 << 20);
        run("-Dcellguard.threshold=10000k", "migrate", "" + scratch.name(), "--execute");
        assertThat(run("audit", "--json", "" + scratch.name()))
            .contains("\"maxBytes\":" + (11 << 20))
            .doesNotContain("\"overLimit\":1");
      }
    }
  }

  private String run(String... arguments) {
    Launcher.Outcome outcome = InProcess.run(server, arguments);
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome.out();
  }
}
