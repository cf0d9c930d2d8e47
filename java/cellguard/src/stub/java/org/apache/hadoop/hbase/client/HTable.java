package org.apache.hadoop.hbase.client;

import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.hbase.ipc.RpcControllerFactory;

/**
 * The constructors of HBase's {@code HTable} in all supported versions, for compiling {@code
 * CellguardTableBase}. No one version has both. This class is never compiled into the library.
 */
public abstract class HTable implements Table {
  /** HBase 2.4 and 2.5. */
  protected HTable(
      ConnectionImplementation connection,
      TableBuilderBase builder,
      RpcRetryingCallerFactory callers,
      RpcControllerFactory controllers,
      ExecutorService pool) {}

  /** HBase 2.6. */
  protected HTable(
      ConnectionImplementation connection,
      TableBuilderBase builder,
      RpcRetryingCallerFactory callers,
      RpcControllerFactory controllers,
      ExecutorService pool,
      Map<String, byte[]> attributes) {}
}
