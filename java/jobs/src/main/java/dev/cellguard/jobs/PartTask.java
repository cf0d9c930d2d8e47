package dev.cellguard.jobs;

import java.io.IOException;
import java.io.Serializable;

/** A job's work on one part of its input. It may run in another JVM, and more than once. */
public interface PartTask<P extends Serializable, F extends Serializable> extends Serializable {
  /** Reports what it finds. It throws unless it has been through the whole part. */
  void run(JobContext context, P part, Sink<F> findings) throws IOException;
}
