package dev.cellguard.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/** Times work on many rows from several threads. */
final class Crowd {
  private Crowd() {}

  interface RowWork {
    void run(int row) throws IOException;
  }

  static long time(ExecutorService pool, int firstRow, int rows, RowWork work) throws Exception {
    List<Callable<Integer>> calls = new ArrayList<>();
    for (int offset = 0; offset < rows; offset++) {
      int row = firstRow + offset;
      calls.add(
          () -> {
            work.run(row);
            return row;
          });
    }
    long start = System.nanoTime();
    for (Future<Integer> call : pool.invokeAll(calls)) {
      call.get();
    }
    return System.nanoTime() - start;
  }
}
