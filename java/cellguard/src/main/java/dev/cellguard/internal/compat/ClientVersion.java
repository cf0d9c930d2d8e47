package dev.cellguard.internal.compat;

import dev.cellguard.errors.RefusedException;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.TableBuilder;
import org.apache.hadoop.hbase.util.VersionInfo;

/** What the HBase client at hand can do. One jar serves 2.4 to 2.6, and 3.0.0-beta-1. */
public final class ClientVersion {
  /** Whether the blocking client is one of its own. HBase 3 builds it on the asynchronous one. */
  public static final boolean IS_HBASE_2 = !has(AsyncConnection.class, "toConnection");

  /** Whether tables take attributes that go with each request. */
  public static final boolean HAS_REQUEST_ATTRIBUTES =
      has(TableBuilder.class, "setRequestAttribute");

  /** Whether a mutator can be told to send after a number of mutations. */
  public static final boolean HAS_MAX_MUTATIONS =
      has(BufferedMutatorParams.class, "getMaxMutations");

  /** HBase 3's alphas build connections in ways that did not last. */
  private static final Pattern UNSUPPORTED =
      Pattern.compile("([01]|[4-9]|2\\.[0-3])\\..*|3\\.0\\.0-alpha.*");

  private ClientVersion() {}

  /** Refuses a client that lacks what the library calls, before a missing method says so. */
  public static void requireSupported() throws RefusedException {
    String version = VersionInfo.getVersion();
    // After its first beta, HBase 3 moved tags to a private interface.
    if (UNSUPPORTED.matcher(version).matches() || !has(Cell.class, "getTagsLength")) {
      throw new RefusedException(
          ("Cellguard does not work with the HBase client " + version + " that is on the class")
              + " path; use 2.4, 2.5, 2.6 or 3.0.0-beta-1");
    }
  }

  static boolean has(Class<?> type, String method) {
    return Arrays.stream(type.getMethods()).anyMatch(found -> found.getName().equals(method));
  }
}
