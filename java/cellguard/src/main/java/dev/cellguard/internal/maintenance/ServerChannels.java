package dev.cellguard.internal.maintenance;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.compat.ClientUser;
import java.io.IOException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.ipc.RpcClient;
import org.apache.hbase.thirdparty.com.google.protobuf.BlockingRpcChannel;

/** Calls a server directly, for what {@code Admin} does not offer, on HBase 2 and 3 alike. */
public final class ServerChannels {
  private ServerChannels() {}

  /** A channel of a stock connection, whose calls are tried once. Zero is no timeout. */
  public static BlockingRpcChannel to(Connection stock, ServerName server, int timeoutMs)
      throws IOException {
    Object client = ClientInternals.follow(stock, "conn", "rpcClient");
    if (!(client instanceof RpcClient)) {
      throw new RefusedException(
          "This needs HBase's own connection class, and not " + stock.getClass().getName());
    }
    return ((RpcClient) client)
        .createBlockingRpcChannel(
            server, ClientUser.of(stock, stock.getConfiguration()), timeoutMs);
  }
}
