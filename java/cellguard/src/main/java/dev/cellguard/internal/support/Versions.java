package dev.cellguard.internal.support;

import java.util.Arrays;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.TableBuilder;

/** What the HBase client at hand can do. One jar serves 2.4 to 2.6. */
public final class Versions {
  /** Whether the blocking client is one of its own. HBase 3 builds it on the asynchronous one. */
  public static final boolean IS_HBASE_2 = !has(AsyncConnection.class, "toConnection");

  /** Whether tables take attributes that go with each request. */
  public static final boolean HAS_REQUEST_ATTRIBUTES =
      has(TableBuilder.class, "setRequestAttribute");

  /** Whether a mutator can be told to send after a number of mutations. */
  public static final boolean HAS_MAX_MUTATIONS =
      has(BufferedMutatorParams.class, "getMaxMutations");

  private Versions() {}

  private static boolean has(Class<?> type, String method) {
    return Arrays.stream(type.getMethods()).anyMatch(found -> found.getName().equals(method));
  }
}
