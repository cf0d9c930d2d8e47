package dev.cellguard.it.dropin;

import static java.util.Objects.requireNonNull;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.compat.ClientVersion;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/**
 * Opens the tests' guarded connections. With {@code -Dcellguard.test.hook=xml} each comes from
 * {@code ConnectionFactory}, with the hook set only in an XML file, as on a real deployment.
 */
public final class Hooks {
  private static final boolean IN_XML = "xml".equals(System.getProperty("cellguard.test.hook"));

  private Hooks() {}

  /** A copy of a configuration that also reads a file with the hooks. HBase 3 needs only one. */
  public static Configuration inXml(Configuration stock) {
    Configuration conf = new Configuration(stock);
    String file = ClientVersion.IS_HBASE_2 ? "hooks-site.xml" : "hooks-site-3.xml";
    conf.addResource(requireNonNull(Hooks.class.getResource(file)));
    return conf;
  }

  /** A guarded connection. */
  public static Connection connect(Configuration conf) throws IOException {
    if (!IN_XML) {
      return Cellguard.connect(conf);
    }
    try {
      return reloading(ConnectionFactory.createConnection(inXml(conf)));
    } catch (IOException e) {
      // HBase wraps whatever a connection's constructor throws.
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof RefusedException refusal) {
          throw refusal;
        }
      }
      throw e;
    }
  }

  /** A guarded asynchronous connection. */
  public static AsyncConnection connectAsync(Configuration conf) throws IOException {
    return IN_XML
        ? reloading(ConnectionFactory.createAsyncConnection(inXml(conf)).join())
        : Cellguard.wrap(ConnectionFactory.createAsyncConnection(conf).join());
  }

  /** Each Hadoop module does this as it loads, and it undoes every {@code unset}. */
  static <T> T reloading(T connection) {
    Configuration.reloadExistingConfigurations();
    return connection;
  }
}
