package dev.cellguard.internal.client;

import com.google.protobuf.RpcChannel;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.AsyncTableRegionLocator;
import org.apache.hadoop.hbase.client.ScanResultConsumerBase;
import org.apache.hadoop.hbase.client.ServiceCaller;
import org.apache.hadoop.hbase.client.TableDescriptor;

/** The parts of an asynchronous table that never touch a value. */
abstract class StockAsyncTable<C extends ScanResultConsumerBase> implements AsyncTable<C> {
  private final AsyncTable<C> stock;

  StockAsyncTable(AsyncTable<C> stock) {
    this.stock = stock;
  }

  @Override
  public TableName getName() {
    return stock.getName();
  }

  @Override
  public CompletableFuture<TableDescriptor> getDescriptor() {
    return stock.getDescriptor();
  }

  @Override
  public AsyncTableRegionLocator getRegionLocator() {
    return stock.getRegionLocator();
  }

  @Override
  public long getRpcTimeout(TimeUnit unit) {
    return stock.getRpcTimeout(unit);
  }

  @Override
  public long getReadRpcTimeout(TimeUnit unit) {
    return stock.getReadRpcTimeout(unit);
  }

  @Override
  public long getWriteRpcTimeout(TimeUnit unit) {
    return stock.getWriteRpcTimeout(unit);
  }

  @Override
  public long getOperationTimeout(TimeUnit unit) {
    return stock.getOperationTimeout(unit);
  }

  @Override
  public long getScanTimeout(TimeUnit unit) {
    return stock.getScanTimeout(unit);
  }

  @Override
  public Map<String, byte[]> getRequestAttributes() {
    return stock.getRequestAttributes();
  }

  @Override
  public <S, R> CompletableFuture<R> coprocessorService(
      Function<RpcChannel, S> stubMaker, ServiceCaller<S, R> callable, byte[] row) {
    return stock.coprocessorService(stubMaker, callable, row);
  }

  @Override
  public <S, R> CoprocessorServiceBuilder<S, R> coprocessorService(
      Function<RpcChannel, S> stubMaker,
      ServiceCaller<S, R> callable,
      CoprocessorCallback<R> callback) {
    return stock.coprocessorService(stubMaker, callable, callback);
  }

  @Override
  public <S, R> CoprocessorServiceBuilder<S, R> coprocessorService(
      Function<RpcChannel, S> stubMaker,
      ServiceCaller<S, R> callable,
      PartialResultCoprocessorCallback<S, R> callback) {
    return stock.coprocessorService(stubMaker, callable, callback);
  }
}
