package dev.cellguard.spark;

import dev.cellguard.cli.command.RemoteRunner;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.ThreadRunner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** Spark's executors. None is asked for until there is work, so a mistake is reported at once. */
final class Executors implements RemoteRunner, AutoCloseable {
  private @Nullable JavaSparkContext spark;

  @Override
  public TaskRunner reportingTo(ThreadRunner.Progress progress) {
    return new SparkRunner(this::started, progress);
  }

  @Override
  public void close() {
    if (spark != null) {
      spark.close();
    }
  }

  private JavaSparkContext started() {
    if (spark == null) {
      spark =
          new JavaSparkContext(
              new SparkConf()
                  // Two copies of a task that rewrites cells would each report the other as a race.
                  .set("spark.speculation", "false")
                  // This caps the sum of a job's results, but the driver holds only one at a time.
                  .setIfMissing("spark.driver.maxResultSize", "0")
                  .setIfMissing("spark.log.level", "WARN"));
    }
    return spark;
  }
}
