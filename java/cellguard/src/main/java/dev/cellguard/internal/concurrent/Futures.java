package dev.cellguard.internal.concurrent;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Moves between futures and blocking code without changing an exception's type. */
public final class Futures {
  private Futures() {}

  /** Waits for a future, and throws what it failed with. */
  public static <T> T await(Future<T> future) throws IOException {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (ExecutionException e) {
      throw rethrow(unwrap(e));
    }
  }

  /** Runs a listener, which must not throw, with a future's value or its failure. */
  @SuppressWarnings("FutureReturnValueIgnored") // It could only report the listener's own failure.
  public static <T> void onDone(CompletableFuture<T> future, BiConsumer<T, Throwable> listener) {
    future.whenComplete(listener);
  }

  /** Runs code that completes a future in a pool, or here rather than never if the pool refuses. */
  public static void completeOn(Executor pool, Runnable completion) {
    try {
      pool.execute(completion);
    } catch (RejectedExecutionException e) {
      completion.run();
    }
  }

  /** Completes a future with a failure if there is one, and else with a value. */
  public static <T extends @Nullable Object> void complete(
      CompletableFuture<T> future, @Nullable T value, @Nullable Throwable failure) {
    if (failure == null) {
      future.complete(value);
    } else {
      future.completeExceptionally(failure);
    }
  }

  /** A future that has failed. */
  public static <T> CompletableFuture<T> failed(Throwable failure) {
    CompletableFuture<T> future = new CompletableFuture<>();
    future.completeExceptionally(failure);
    return future;
  }

  /** The failure inside the wrappers that futures add. */
  public static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    boolean wraps = failure instanceof CompletionException || failure instanceof ExecutionException;
    return wraps && cause != null ? unwrap(cause) : failure;
  }

  /** Throws an unchecked failure, and returns any other for the caller to throw. */
  public static IOException rethrow(Throwable failure) {
    if (failure instanceof RuntimeException) {
      throw (RuntimeException) failure;
    }
    if (failure instanceof Error) {
      throw (Error) failure;
    }
    return failure instanceof IOException ? (IOException) failure : new IOException(failure);
  }

  /** What HBase's client throws for an interrupt. The thread's flag is set again. */
  public static InterruptedIOException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return interruptedCall(cause);
  }

  /**
   * The same for a wait that stands in for one of the stock client's. That leaves the flag clear,
   * so a program that catches the exception can still make calls to clean up.
   */
  public static InterruptedIOException interruptedCall(InterruptedException cause) {
    return (InterruptedIOException) new InterruptedIOException("Interrupted").initCause(cause);
  }
}
