package org.apache.hadoop.hbase.client;

import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.hbase.ipc.RpcControllerFactory;

/** Part of Cellguard. It reaches whichever constructor the {@code HTable} at hand has. */
abstract class CellguardTableBase extends HTable {
  CellguardTableBase(
      ConnectionImplementation connection,
      TableBuilderBase builder,
      RpcRetryingCallerFactory callers,
      RpcControllerFactory controllers,
      ExecutorService pool) {
    super(connection, builder, callers, controllers, pool);
  }

  CellguardTableBase(
      ConnectionImplementation connection,
      TableBuilderBase builder,
      RpcRetryingCallerFactory callers,
      RpcControllerFactory controllers,
      ExecutorService pool,
      Map<String, byte[]> attributes) {
    super(connection, builder, callers, controllers, pool, attributes);
  }
}
