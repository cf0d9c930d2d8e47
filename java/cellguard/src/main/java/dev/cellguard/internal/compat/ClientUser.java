package dev.cellguard.internal.compat;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.UserProvider;

/** Finds whom a stock client acts as, which need not be the user of the thread that wraps it. */
public final class ClientUser {
  private ClientUser() {}

  /** The user of a connection, table or mutator. One that is not HBase's own has the thread's. */
  public static User of(Object client, Configuration conf) throws IOException {
    // No public method leads from a mutator or a table to its connection, and on to its user.
    Object reached =
        ClientInternals.follow(client, "ap", "connection", "mutator", "table", "conn", "user");
    return reached instanceof User ? (User) reached : UserProvider.instantiate(conf).getCurrent();
  }
}
