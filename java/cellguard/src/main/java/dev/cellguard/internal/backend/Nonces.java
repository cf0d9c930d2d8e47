package dev.cellguard.internal.backend;

import dev.cellguard.internal.requests.Actions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.NonceGenerator;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;

/**
 * Gives a request that is sent again the nonce that it had before. A server applies an increment or
 * append once for each nonce, which makes it safe to repeat one whose reply was lost.
 *
 * <p>The stock client draws nonces from its connection's generator, on the calling thread and in
 * the order of the actions. This generator stands in for that one. It answers from the requests
 * that the thread is sending, and passes every other question on.
 */
public final class Nonces implements NonceGenerator {
  private static final ThreadLocal<Iterator<Request>> SENDING = new ThreadLocal<>();

  private final Supplier<NonceGenerator> stock;

  /** Stands in for the generator that {@code stock} gives at the time. */
  public Nonces(Supplier<NonceGenerator> stock) {
    this.stock = stock;
  }

  /** Tells whether the stock client gives an action a nonce. */
  public static boolean isNeededBy(Row action) {
    if (action instanceof Put || action instanceof Get) {
      return false;
    }
    return Actions.mutationsOf(action).stream()
        .anyMatch(mutation -> mutation instanceof Increment || mutation instanceof Append);
  }

  /** Runs a stock call for the given requests. */
  static <T> T sending(List<Request> requests, Supplier<T> call) {
    List<Request> needy = new ArrayList<>(0);
    for (Request request : requests) {
      if (isNeededBy(request.row())) {
        needy.add(request);
      }
    }
    if (needy.isEmpty()) {
      return call.get();
    }
    SENDING.set(needy.iterator());
    try {
      return call.get();
    } finally {
      SENDING.remove();
    }
  }

  /** Tells whether the user has left nonces on. */
  public boolean areEnabled() {
    return getNonceGroup() != HConstants.NO_NONCE;
  }

  @Override
  public long getNonceGroup() {
    return stock.get().getNonceGroup();
  }

  @Override
  public long newNonce() {
    Iterator<Request> sending = SENDING.get();
    if (sending == null || !sending.hasNext()) {
      return stock.get().newNonce();
    }
    Request request = sending.next();
    if (request.nonce == HConstants.NO_NONCE) {
      request.nonce = stock.get().newNonce();
    }
    return request.nonce;
  }
}
