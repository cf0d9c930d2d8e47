package dev.cellguard.bench;

import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs {@link BoundaryBenchmarks}. */
final class BoundaryScenario implements Scenario {
  @Override
  public String name() {
    return "jni";
  }

  @Override
  public String description() {
    return "JMH on the check of a small cell, and on one block through JNI";
  }

  @Override
  public void run(Bench bench) throws Exception {
    TimeValue iteration = TimeValue.milliseconds((long) (400 * bench.effort()));
    Runner runner =
        new Runner(
            new OptionsBuilder()
                .include(BoundaryBenchmarks.class.getName())
                .forks(1)
                .jvmArgsAppend("-XX:-AlwaysPreTouch")
                .warmupIterations(2)
                .warmupTime(iteration)
                .measurementIterations(5)
                .measurementTime(iteration)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build());
    for (RunResult result : runner.run()) {
      System.out.printf(
          "%-16s %s%n", result.getPrimaryResult().getLabel(), result.getPrimaryResult());
    }
  }
}
