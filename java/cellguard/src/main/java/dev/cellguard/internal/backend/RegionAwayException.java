package dev.cellguard.internal.backend;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Says that an {@linkplain Backend#impatient impatient} request met an absent region. Whoever made
 * it lets go of what is shared, and starts again when the region is back. No user sees it.
 */
public final class RegionAwayException extends IOException {
  private static final long serialVersionUID = 1L;

  private final transient Supplier<CompletableFuture<Boolean>> wait;

  /** Creates the exception from the failure that showed the absence. */
  public RegionAwayException(Throwable cause, Supplier<CompletableFuture<Boolean>> wait) {
    super(cause);
    this.wait = wait;
  }

  /** Completes when the region is back, and fails as a call would that gave up on it. */
  public CompletableFuture<Boolean> whenBack() {
    return wait.get();
  }
}
