package dev.cellguard.internal.backend;

import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Returns only complete futures, so that what follows a reply runs on the calling thread. */
public final class WaitingBackend extends ForwardingBackend {
  private final Backend backend;

  /** Wraps any backend. */
  public WaitingBackend(Backend backend) {
    this.backend = backend;
  }

  @Override
  protected Backend delegate() {
    return backend;
  }

  @Override
  public CompletableFuture<Reply> send(Request request) {
    return awaited(backend.send(request));
  }

  @Override
  public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
    return backend.sendAll(requests).stream()
        .map(WaitingBackend::awaited)
        .collect(Collectors.toList());
  }

  @Override
  public Backend impatient() {
    return new WaitingBackend(backend.impatient());
  }

  private static CompletableFuture<Reply> awaited(CompletableFuture<Reply> reply) {
    try {
      return CompletableFuture.completedFuture(Futures.await(reply));
    } catch (IOException e) {
      return Futures.failed(e);
    }
  }
}
