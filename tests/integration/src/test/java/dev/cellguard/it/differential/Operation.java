package dev.cellguard.it.differential;

import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * One use of the client API.
 *
 * @param kind the method that is called
 * @param actions its Gets, Scans or mutations, which succeed or fail one by one
 * @param call gives one outcome for each action: what was returned, or a {@link Throwable}
 */
record Operation<A>(String kind, List<A> actions, Call<A> call) {
  /** Sends some of the operation's actions. */
  interface Call<A> {
    List<?> send(Side side, List<A> actions) throws Exception;
  }

  /** Sends the operation's only action. */
  interface SingleCall<A> {
    @Nullable Object send(Side side, A action) throws Exception;
  }

  static <A> Operation<A> of(String kind, A action, SingleCall<A> call) {
    return new Operation<>(
        kind, List.of(action), (side, actions) -> List.of(outcome(() -> call.send(side, action))));
  }

  /** A piece of a call that may fail. */
  interface Attempt {
    @Nullable Object run() throws Exception;
  }

  static Object outcome(Attempt attempt) {
    try {
      Object returned = attempt.run();
      return returned == null ? "nothing" : returned;
    } catch (ExecutionException | CompletionException e) {
      return e.getCause() == null ? e : e.getCause();
    } catch (Exception | AssertionError e) {
      return e;
    }
  }
}
