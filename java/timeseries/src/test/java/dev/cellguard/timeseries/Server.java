package dev.cellguard.timeseries;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.EmbeddedHBase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;

/** The one server of these tests, with a stock and a guarded connection. */
final class Server {
  static final byte[] FAMILY = {'f'};
  static final byte[] COLUMN = {'v'};
  static final List<ColumnFamilyDescriptor> FAMILIES =
      List.of(ColumnFamilyDescriptorBuilder.of(FAMILY));

  static final EmbeddedHBase HBASE;
  static final Connection STOCK;
  static final Connection GUARDED;
  static final Admin ADMIN;

  static {
    try {
      // A region cannot split again until its parent's files have been cleared away.
      HBASE = EmbeddedHBase.start(Map.of("hbase.hfile.compaction.discharger.interval", "200"));
      Configuration conf = HBASE.configuration();
      conf.setInt("hbase.client.pause", 10);
      conf.setInt("hbase.client.retries.number", 100);
      STOCK = ConnectionFactory.createConnection(conf);
      GUARDED = Cellguard.connect(conf);
      ADMIN = STOCK.getAdmin();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Server() {}

  static TableDescriptor table(String name, Duration ttl) {
    return TableDescriptorBuilder.newBuilder(TableName.valueOf(name))
        .setColumnFamily(
            ColumnFamilyDescriptorBuilder.newBuilder(FAMILY)
                .setTimeToLive((int) ttl.toSeconds())
                .build())
        .build();
  }

  static DailyTables daily(Connection connection, String prefix, DailyLayout layout, LocalDate day)
      throws IOException {
    new DailyAdmin(STOCK, prefix, layout).create(day, FAMILIES, 2);
    return DailyTables.open(connection, prefix, layout);
  }

  static Put put(TimeSeries series, EventKey key, byte[] value) {
    return series.newPut(key).addColumn(FAMILY, COLUMN, value);
  }
}
