package dev.cellguard.internal.backend;

import java.io.IOException;

/**
 * Says that an {@linkplain Backend#impatient impatient} request met an absent region. Whoever made
 * it lets go of what is shared, and starts again when the region is back. No user sees it.
 */
public final class RegionAwayException extends IOException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception from the failure that showed the absence. */
  public RegionAwayException(Throwable cause) {
    super(cause);
  }
}
