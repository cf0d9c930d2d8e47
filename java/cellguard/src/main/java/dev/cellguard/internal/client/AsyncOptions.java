package dev.cellguard.internal.client;

import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.stock.AsyncClient;
import dev.cellguard.internal.stock.AsyncTransport;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncTableBuilder;

/** Records the options given to a table or mutator builder, most of which no getter reveals. */
final class AsyncOptions {
  private final List<Consumer<AsyncTableBuilder<?>>> tableOptions = new ArrayList<>();
  private RetryBudget budget;
  private long clientLimitBytes;

  AsyncOptions(RetryBudget budget, long clientLimitBytes) {
    this.budget = budget;
    this.clientLimitBytes = clientLimitBytes;
  }

  /** Returns a builder that only records. */
  <T> T recorder(Class<T> type) {
    return Proxies.of(
        type,
        (proxy, method, arguments) -> {
          if (method.getReturnType() == type) {
            record(method, arguments);
          }
          return null;
        });
  }

  long clientLimitBytes() {
    return clientLimitBytes;
  }

  /** Returns the table with the options so far. */
  AsyncTransport transport(AsyncClient client, TableName table) {
    List<Consumer<AsyncTableBuilder<?>>> chosen = new ArrayList<>(tableOptions);
    return client.transport(
        () -> {
          AsyncTableBuilder<AdvancedScanResultConsumer> builder =
              client.connection().getTableBuilder(table);
          chosen.forEach(option -> option.accept(builder));
          return builder;
        },
        budget);
  }

  private void record(Method method, Object[] arguments) {
    switch (method.getName()) {
      case "setMaxAttempts":
        budget = budget.withRetries(Math.max((Integer) arguments[0], 1) - 1);
        break;
      case "setMaxRetries":
        budget = budget.withRetries((Integer) arguments[0]);
        break;
      case "setRetryPause":
        budget = budget.withPauseMs(toMillis(arguments));
        break;
      case "setRetryPauseForServerOverloaded":
      case "setRetryPauseForCQTBE":
        budget = budget.withOverloadPauseMs(toMillis(arguments));
        break;
      case "setStartLogErrorsCnt":
        budget = budget.withQuietRetries((Integer) arguments[0]);
        break;
      case "setMaxKeyValueSize":
        clientLimitBytes = (Integer) arguments[0];
        break;
      case "setRequestAttributes":
        ((Map<?, ?>) arguments[0])
            .forEach(
                (key, value) ->
                    tableOptions.add(
                        table -> table.setRequestAttribute((String) key, (byte[]) value)));
        break;
      default:
        break;
    }
    // A mutator builder passes on to its table each option that both have.
    for (Method same : AsyncTableBuilder.class.getMethods()) {
      if (same.getName().equals(method.getName())) {
        tableOptions.add(table -> apply(same, table, arguments));
      }
    }
  }

  private static long toMillis(Object[] arguments) {
    return ((TimeUnit) arguments[1]).toMillis((Long) arguments[0]);
  }

  private static void apply(Method option, AsyncTableBuilder<?> table, Object[] arguments) {
    try {
      option.invoke(table, arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("A stock builder took " + option.getName() + " only once", e);
    }
  }
}
