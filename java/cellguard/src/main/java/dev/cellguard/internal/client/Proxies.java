package dev.cellguard.internal.client;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.support.Guarded;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Forwards the parts of HBase's interfaces that never touch a value. Their methods differ between
 * client versions, and their signatures between the plain and the shaded client, so no one compiled
 * class could forward them all.
 */
final class Proxies {
  private Proxies() {}

  /** Builds the guarded product, once a stock builder has been given every option. */
  interface Product {
    Object build() throws IOException;
  }

  /** Sends the named methods to {@code stock}, and all others to {@code guarded}. */
  static <T> T splitting(Class<T> type, T guarded, T stock, Set<String> stockMethods) {
    return type.cast(
        Proxy.newProxyInstance(
            Guarded.class.getClassLoader(),
            new Class<?>[] {type, Guarded.class},
            (proxy, method, arguments) ->
                method.getName().equals("equals")
                    ? proxy == arguments[0]
                    : invoke(
                        stockMethods.contains(method.getName()) ? stock : guarded,
                        method,
                        arguments)));
  }

  /** Sends each call to {@code first}, and to {@code second} if that throws an IOException. */
  static <T> T fallingBack(Class<T> type, T first, T second) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals("equals")
                    ? proxy == arguments[0]
                    : invoke(first, method, arguments);
              } catch (InterruptedIOException | TableNotFoundException e) {
                throw e;
              } catch (IOException e) {
                return invoke(second, method, arguments);
              }
            }));
  }

  /** A builder that passes each option to all the stock builders. */
  static <T> T builder(Class<T> type, List<? extends T> stock, Product product) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (method.getName().equals("build")) {
                return product.build();
              }
              Object result = null;
              for (T builder : stock) {
                result = invoke(builder, method, arguments);
              }
              return method.getReturnType() == type ? proxy : result;
            }));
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
