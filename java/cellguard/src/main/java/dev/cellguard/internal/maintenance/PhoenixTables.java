package dev.cellguard.internal.maintenance;

import dev.cellguard.internal.compat.Phoenix;
import org.apache.hadoop.hbase.client.TableDescriptor;

/** The tables that must never hold an envelope, because Apache Phoenix reads them on the server. */
public final class PhoenixTables {
  private PhoenixTables() {}

  /** Whether Phoenix made the table, or has mapped a view onto it. */
  public static boolean includes(TableDescriptor table) {
    return Phoenix.owns(table);
  }
}
