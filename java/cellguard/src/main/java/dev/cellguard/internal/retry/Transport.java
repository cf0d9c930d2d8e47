package dev.cellguard.internal.retry;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Request;

/**
 * A stock table with the user's options, on which a request is tried once. Its scans do outlast
 * outages, since only the stock scanner knows where a scan stands.
 */
public interface Transport extends Backend {
  /** The user's retries and timeouts for this table. */
  RetryBudget budget();

  /** The same table, for an attempt that must end within the given time. */
  Backend within(long timeoutMs);

  /** Whether {@link #send} leaves this request to the stock client's retries after all. */
  default boolean retries(Request request) {
    return false;
  }

  /** Whether an attempt runs on the calling thread. */
  boolean blocks();

  /** Whether a request that is sent again has the nonce that it had before. */
  boolean keepsNonces();
}
