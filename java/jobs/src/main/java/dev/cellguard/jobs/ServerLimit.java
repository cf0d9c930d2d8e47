package dev.cellguard.jobs;

import dev.cellguard.internal.maintenance.ClientSettings;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CompoundConfiguration;
import org.apache.hadoop.hbase.client.TableDescriptor;

/** The servers' cell limit, as settings state it. Zero or less is off. */
public final class ServerLimit {
  /** The key, in a server's settings or a table's descriptor. */
  public static final String KEY = "hbase.server.keyvalue.maxsize";

  private ServerLimit() {}

  /** Returns the limit of a server with these settings. */
  public static long of(Configuration server) {
    return server.getLong(KEY, ClientSettings.DEFAULT_CELL_LIMIT_BYTES);
  }

  /** Returns the limit that such a server applies to a table. */
  public static long of(Configuration server, TableDescriptor table) {
    return of(new CompoundConfiguration().add(server).addBytesMap(table.getValues()));
  }
}
