package dev.cellguard.spark;

import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.PartTask;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.ThreadRunner;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import scala.collection.Iterator;
import scala.reflect.ClassTag$;
import scala.runtime.AbstractFunction1;
import scala.runtime.AbstractFunction2;
import scala.runtime.BoxedUnit;

/**
 * Runs one Spark task for each region, and takes each one's findings as it ends.
 *
 * <p>The Java API can only collect all results at once, so this calls {@code runJob}. It uses no
 * signature that differs between Scala 2.12 and 2.13, so one jar serves Spark 3 and 4.
 */
final class SparkRunner implements TaskRunner {
  private final Supplier<JavaSparkContext> sparkOnDemand;
  private final ThreadRunner.Progress progress;

  SparkRunner(Supplier<JavaSparkContext> sparkOnDemand, ThreadRunner.Progress progress) {
    this.sparkOnDemand = sparkOnDemand;
    this.progress = progress;
  }

  @Override
  public <P extends Serializable, F extends Serializable> void run(
      String title, JobContext context, PartTask<P, F> task, List<P> parts, Sink<F> findings)
      throws IOException {
    if (parts.isEmpty()) {
      return;
    }
    JavaSparkContext spark = sparkOnDemand.get();
    spark.setJobDescription(title);
    progress.at(title, 0, parts.size());
    // The context's own settings, since gc also passes that of a peer cluster.
    Broadcast<SerializableConfiguration> settings =
        spark.broadcast(new SerializableConfiguration(context.stock().getConfiguration()));
    Receiver<F> receiver = new Receiver<>(title, parts.size(), findings);
    try {
      spark
          .sc()
          .runJob(
              spark.parallelize(parts, parts.size()).rdd(),
              new Work<>(task, settings),
              receiver,
              ClassTag$.MODULE$.apply(byte[].class));
    } catch (Exception e) {
      // Scala throws checked exceptions that it does not declare. Spark reports a receiver's
      // failure here, but would let the other tasks go on.
      spark.cancelAllJobs();
      throw e.getCause() instanceof UncheckedIOException own
          ? own.getCause()
          : new IOException("Spark could not finish " + title + ": " + e.getMessage(), e);
    } finally {
      settings.unpersist(false);
    }
  }

  /** An executor's side. */
  private static final class Work<P extends Serializable, F extends Serializable>
      extends AbstractFunction1<Iterator<P>, byte[]> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final PartTask<P, F> task;
    private final Broadcast<SerializableConfiguration> settings;

    Work(PartTask<P, F> task, Broadcast<SerializableConfiguration> settings) {
      this.task = task;
      this.settings = settings;
    }

    @Override
    public byte[] apply(Iterator<P> parts) {
      Configuration conf = new Configuration(settings.value().value());
      // The broadcast was read on a thread that may not see this jar.
      conf.setClassLoader(Work.class.getClassLoader());
      return Parcel.<F>pack(
          findings -> {
            try (JobContext context = JobContext.open(conf)) {
              while (parts.hasNext()) {
                task.run(context, parts.next(), findings);
              }
            }
          });
    }
  }

  /** The driver's side. Spark calls it once for each region, and from one thread. */
  private final class Receiver<F extends Serializable>
      extends AbstractFunction2<Object, byte[], BoxedUnit> {
    private final String title;
    private final int regions;
    private final Sink<F> findings;
    private int done;
    private boolean failed;

    Receiver(String title, int regions, Sink<F> findings) {
      this.title = title;
      this.regions = regions;
      this.findings = findings;
    }

    @Override
    public BoxedUnit apply(Object partition, byte[] parcel) {
      if (failed) {
        return BoxedUnit.UNIT;
      }
      try {
        Parcel.unpack(parcel, findings);
      } catch (IOException e) {
        failed = true;
        throw new UncheckedIOException(e);
      }
      progress.at(title, ++done, regions);
      return BoxedUnit.UNIT;
    }
  }
}
