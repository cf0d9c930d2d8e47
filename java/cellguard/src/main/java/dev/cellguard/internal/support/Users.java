package dev.cellguard.internal.support;

import java.io.IOException;
import java.lang.reflect.Field;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.UserProvider;
import org.jspecify.annotations.Nullable;

/** Finds whom a stock client acts as, which need not be the user of the thread that wraps it. */
public final class Users {
  /** No public method leads from a mutator or a table to its connection, and on to its user. */
  private static final String[] FIELDS = {"ap", "connection", "user"};

  private Users() {}

  /** The user of a connection, table or mutator. One that is not HBase's own has the thread's. */
  public static User of(Object client, Configuration conf) throws IOException {
    Object reached = client;
    for (String name : FIELDS) {
      Object next = read(reached, name);
      reached = next == null ? reached : next;
    }
    return reached instanceof User ? (User) reached : UserProvider.instantiate(conf).getCurrent();
  }

  private static @Nullable Object read(Object holder, String name) throws IOException {
    for (Class<?> type = holder.getClass(); type != null; type = type.getSuperclass()) {
      if (!type.getName().startsWith("org.apache.hadoop.hbase.client.")) {
        continue;
      }
      try {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(holder);
      } catch (NoSuchFieldException expected) {
        // A superclass may have it.
      } catch (IllegalAccessException e) {
        throw new IOException("Cannot tell whom " + type.getName() + " acts as", e);
      }
    }
    return null;
  }
}
