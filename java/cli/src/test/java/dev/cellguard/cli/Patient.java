package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.cellguard.cli.Launcher.Outcome;
import dev.cellguard.cli.doctor.Diagnosis.Finding;
import dev.cellguard.cli.doctor.Diagnosis.Gap;
import dev.cellguard.testing.EmbeddedHBase;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Threads;

/** A server of its own for the doctor to see, with its web ports on and its metrics fresh. */
final class Patient implements AutoCloseable {
  static final byte[] FAMILY = Bytes.toBytes("f");

  final EmbeddedHBase server;
  final Connection connection;
  final Admin admin;

  /** The doctor's JSON. */
  record Chart(List<Finding> findings, List<Gap> unchecked, List<String> passed) {
    List<String> checks() {
      return findings.stream().map(Finding::check).distinct().toList();
    }

    /** Returns the places and problems of one check, as one text. */
    String about(String check) {
      return findings.stream()
          .filter(finding -> finding.check().equals(check))
          .map(finding -> finding.where() + " " + finding.problem())
          .toList()
          .toString();
    }
  }

  Patient(Map<String, String> settings) throws IOException {
    Map<String, String> all = new HashMap<>(settings);
    all.put("hbase.master.info.port", "0");
    all.put("hbase.regionserver.info.port", "0");
    all.put("hbase.regionserver.metrics.period", "200");
    server = EmbeddedHBase.start(all);
    connection = ConnectionFactory.createConnection(server.configuration());
    admin = connection.getAdmin();
  }

  static TableDescriptorBuilder table(String name) {
    return TableDescriptorBuilder.newBuilder(TableName.valueOf(name))
        .setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY));
  }

  /** Writes rows whose keys are numbers that grow from {@code first}, in one attempt. */
  void write(String table, int first, int rows, int valueBytes) throws IOException {
    List<Put> puts = new ArrayList<>();
    for (int row = first; row < first + rows; row++) {
      puts.add(new Put(Bytes.toBytes(row)).addColumn(FAMILY, FAMILY, new byte[valueBytes]));
    }
    try (Table writer = connection.getTable(TableName.valueOf(table))) {
      writer.put(puts);
    }
  }

  Connection connectWithoutRetries() throws IOException {
    Configuration conf = server.configuration();
    conf.setInt("hbase.client.retries.number", 0);
    return ConnectionFactory.createConnection(conf);
  }

  Chart examine(String... settings) {
    List<String> arguments = new ArrayList<>();
    for (String setting : settings) {
      arguments.add("-D" + setting);
    }
    arguments.addAll(List.of("doctor", "--json"));
    return chart(InProcess.run(server, arguments.toArray(String[]::new)));
  }

  /** Servers publish their figures a moment late. */
  Chart examineUntil(Predicate<Chart> ready, String... settings) {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(1));
    Chart chart = examine(settings);
    while (!ready.test(chart) && Instant.now().isBefore(deadline)) {
      Threads.sleep(500);
      chart = examine(settings);
    }
    return chart;
  }

  static Chart chart(Outcome outcome) {
    assertThat(outcome.out()).as(outcome.err()).isNotEmpty();
    Chart chart = new Gson().fromJson(outcome.out(), Chart.class);
    assertThat(outcome.status()).isEqualTo(chart.findings().isEmpty() ? 0 : 7);
    assertThat(chart.findings()).allSatisfy(finding -> assertThat(finding.remedy()).isNotBlank());
    return chart;
  }

  @Override
  public void close() throws IOException {
    try (server;
        connection) {
      admin.close();
    }
  }
}
