package dev.cellguard.jobs;

import java.io.IOException;
import java.io.Serializable;

/** A job's work in one region. It may run in another JVM, and more than once. */
public interface RegionTask<F extends Serializable> extends Serializable {
  /** Reports what it finds. It throws unless it has been through all the rows. */
  void run(JobContext context, RowRange rows, Sink<F> findings) throws IOException;
}
