package dev.cellguard.internal.outage;

import dev.cellguard.internal.backend.Backend;
import java.io.IOException;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;

/** The stock handles behind one guarded table. They differ only in how they retry. */
public interface Routes {
  /** Retries as the user has set. */
  Backend plain();

  /** Tries once. */
  Backend quick();

  /** Retries for as long as the user has set, with a tiny pause. */
  Backend patient() throws IOException;

  /** Opens a scanner that outlasts outages. */
  ResultScanner scan(Scan scan) throws IOException;

  /** The user's settings for this table. */
  Budget budget();

  /** Whether the handles make their calls on the calling thread. */
  boolean blocks();
}
