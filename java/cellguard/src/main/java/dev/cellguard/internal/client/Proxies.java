package dev.cellguard.internal.client;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.stock.Guarded;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Forwards the parts of HBase's interfaces that never touch a value. Their methods differ between
 * client versions, and their signatures between the plain and the shaded client, so no one compiled
 * class could forward them all.
 */
public final class Proxies {
  private Proxies() {}

  /** Builds the guarded product, once a stock builder has been given every option. */
  public interface Product {
    /** Builds it. */
    Object build() throws IOException;
  }

  /** Sends the named methods to {@code stock}, and all others to {@code guarded}. */
  static <T> T splitting(Class<T> type, T guarded, T stock, Set<String> stockMethods) {
    return marked(
        type,
        (proxy, method, arguments) ->
            invoke(stockMethods.contains(method.getName()) ? stock : guarded, method, arguments));
  }

  /** Marks an object as guarded, and closes {@code owned} before it. */
  static <T extends Closeable> T closing(Class<T> type, T guarded, Closeable owned) {
    return marked(
        type,
        (proxy, method, arguments) -> {
          if (method.getName().equals("close")) {
            owned.close();
          }
          return invoke(guarded, method, arguments);
        });
  }

  /** Runs {@code after} when any method of an object, or of a builder that it gives, has ended. */
  static <T> T following(Class<T> type, Object target, Runnable after) {
    return of(
        type,
        (proxy, method, arguments) -> {
          try {
            Object result = invoke(target, method, arguments);
            Class<?> given = method.getReturnType();
            return result != null && given.isInterface() && given.getName().endsWith("Builder")
                ? following(given, result, after)
                : result;
          } finally {
            after.run();
          }
        });
  }

  /** Sends every method to {@code stock} but the named getter, which gives {@code answer}. */
  public static <T> T answering(Class<T> type, T stock, String getter, Object answer) {
    return of(
        type,
        (proxy, method, arguments) ->
            method.getName().equals(getter) ? answer : invoke(stock, method, arguments));
  }

  /** A builder that passes each option to all the stock builders. */
  public static <T> T builder(Class<T> type, List<? extends T> stock, Product product) {
    return of(
        type,
        (proxy, method, arguments) -> {
          if (method.getName().equals("build")) {
            return product.build();
          }
          Object result = null;
          for (T builder : stock) {
            result = invoke(builder, method, arguments);
          }
          return method.getReturnType() == type ? proxy : result;
        });
  }

  static <T> T of(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** A proxy that is {@link Guarded}, and equals only itself. */
  private static <T> T marked(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            Guarded.class.getClassLoader(),
            new Class<?>[] {type, Guarded.class},
            (proxy, method, arguments) ->
                method.getName().equals("equals")
                    ? (Object) (proxy == arguments[0])
                    : handler.invoke(proxy, method, arguments)));
  }

  private static @Nullable Object invoke(Object target, Method method, Object[] arguments)
      throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }
}
