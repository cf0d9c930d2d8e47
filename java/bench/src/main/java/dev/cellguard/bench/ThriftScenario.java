package dev.cellguard.bench;

import dev.cellguard.bench.Method.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Large values through HBase's Thrift gateway, with the hook and without. */
final class ThriftScenario implements Scenario {
  private static final int ROUNDS = 8;

  /** Thrift itself refuses a message above 100 MiB. */
  private static final int LARGEST_MULTIPLE = 8;

  @Override
  public String name() {
    return "thrift";
  }

  @Override
  public String description() {
    return "12 and 96 MiB values through a Thrift 2 gateway, against one plain cell each";
  }

  @Override
  public boolean runsByDefault() {
    return false;
  }

  @Override
  public void run(Bench bench) throws Exception {
    try (Method cellguard = Kind.ROOMY.open(bench.configuration());
        Method oneCell = Kind.ONE_CELL.open(bench.configuration());
        ThriftGateway guarded = new ThriftGateway(cellguard);
        ThriftGateway stock = new ThriftGateway(oneCell)) {
      for (int multiple : new int[] {1, LARGEST_MULTIPLE}) {
        for (Map.Entry<String, byte[]> named : bench.values(multiple).entrySet()) {
          int rounds = multiple == 1 ? ROUNDS : ROUNDS / 2;
          measure(bench, rounds, named.getKey(), named.getValue(), List.of(guarded, stock));
        }
      }
    }
  }

  private static void measure(
      Bench bench, int rounds, String data, byte[] value, List<ThriftGateway> gateways)
      throws Exception {
    String title = Bench.title(data, value);
    Comparison puts = bench.compare(title + "put", rounds).each(value.length / 1e6, "MB");
    Comparison gets = bench.compare(title + "first get", rounds).each(value.length / 1e6, "MB");
    for (ThriftGateway gateway : gateways) {
      Method method = gateway.method();
      puts.add(
          method.name(),
          round -> {
            long nanos = Trial.of(unused -> gateway.put(title + round, value)).nanos(round);
            method.flush();
            return nanos;
          });
      gets.add(
          method.name(),
          round -> {
            long start = System.nanoTime();
            byte[] read = gateway.get(title + round);
            long nanos = System.nanoTime() - start;
            Bench.verify(Arrays.equals(read, value), method.name() + " read back other bytes");
            return nanos;
          });
    }
    puts.run();
    gets.run();
  }
}
