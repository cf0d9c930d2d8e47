package dev.cellguard.internal.compat;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.Connection;
import org.jspecify.annotations.Nullable;

/**
 * Reaches the parts of the stock client that are not public. Their constructors differ from version
 * to version, and a library in another class loader cannot name them even from HBase's package.
 */
public final class ClientInternals {
  private static final String CLIENT_PACKAGE = "org.apache.hadoop.hbase.client.";

  private ClientInternals() {}

  /** A class of the client's package, by its simple name. */
  public static Class<?> type(String name) {
    try {
      return Class.forName(CLIENT_PACKAGE + name, false, Connection.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw unsupported(name, e);
    }
  }

  /** A field that one of HBase's classes declares for {@code type}, or null if none does. */
  public static @Nullable Field findField(Class<?> type, String name) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (field.getName().equals(name)
            && owner.getName().startsWith("org.apache.hadoop.hbase.")) {
          field.setAccessible(true);
          return field;
        }
      }
    }
    return null;
  }

  /** The same for a field that every supported client has. */
  public static Field field(Class<?> type, String name) {
    Field field = findField(type, name);
    if (field == null) {
      throw unsupported(type.getSimpleName() + "." + name, null);
    }
    return field;
  }

  /** Follows those of the named fields that exist, one after the other, from {@code start}. */
  public static Object follow(Object start, String... names) {
    Object reached = start;
    for (String name : names) {
      Field field = findField(reached.getClass(), name);
      Object next = field == null ? null : read(field, reached);
      reached = next == null ? reached : next;
    }
    return reached;
  }

  /** Reads a field. */
  public static @Nullable Object read(Field field, Object holder) {
    try {
      return field.get(holder);
    } catch (IllegalAccessException e) {
      throw unsupported(field.getName(), e);
    }
  }

  /**
   * Calls a method without parameters, of an interface in a later HBase than is compiled against.
   */
  public static Object ask(Object holder, String method) {
    try {
      Method found = holder.getClass().getMethod(method);
      found.setAccessible(true);
      return found.invoke(holder);
    } catch (ReflectiveOperationException e) {
      throw unsupported(method, e);
    }
  }

  /** Ends a paused scan. An older client can only resume it, for its consumer to end. */
  public static void endScan(AdvancedScanResultConsumer.ScanResumer paused) {
    if (ClientVersion.has(paused.getClass(), "terminate")) {
      ask(paused, "terminate");
    } else {
      paused.resume();
    }
  }

  /** Sets a field. */
  public static void write(Field field, Object holder, Object value) {
    try {
      field.set(holder, value);
    } catch (IllegalAccessException e) {
      throw unsupported(field.getName(), e);
    }
  }

  /** Calls the constructor that takes most of the offered arguments, each by its type. */
  public static Object create(Class<?> type, @Nullable Object... offered) throws IOException {
    return callBest(type, Arrays.stream(type.getDeclaredConstructors()), offered);
  }

  /** The same for the overloads of a static method. */
  public static Object call(Class<?> type, String method, @Nullable Object... offered)
      throws IOException {
    return callBest(
        type,
        Arrays.stream(type.getDeclaredMethods()).filter(found -> found.getName().equals(method)),
        offered);
  }

  /** A parameter for which nothing is offered gets null, and the fewer of those the better. */
  private static Object callBest(
      Class<?> type, Stream<? extends Executable> overloads, @Nullable Object[] offered)
      throws IOException {
    Comparator<Executable> byFit =
        Comparator.comparingLong(
            one -> Arrays.stream(arguments(one, offered)).filter(Objects::nonNull).count());
    Executable best =
        overloads
            .filter(one -> !one.isSynthetic())
            .filter(one -> Arrays.stream(one.getParameterTypes()).noneMatch(Class::isPrimitive))
            .max(byFit.thenComparing(one -> -one.getParameterCount()))
            .orElseThrow(() -> unsupported(type.getSimpleName(), null));
    best.setAccessible(true);
    try {
      return best instanceof Method
          ? ((Method) best).invoke(null, arguments(best, offered))
          : ((Constructor<?>) best).newInstance(arguments(best, offered));
    } catch (InvocationTargetException e) {
      throw Futures.rethrow(requireNonNull(e.getCause()));
    } catch (ReflectiveOperationException e) {
      throw unsupported(type.getSimpleName(), e);
    }
  }

  private static @Nullable Object[] arguments(Executable callee, @Nullable Object[] offered) {
    return Arrays.stream(callee.getParameterTypes())
        .map(wanted -> Arrays.stream(offered).filter(wanted::isInstance).findFirst().orElse(null))
        .toArray();
  }

  private static IllegalStateException unsupported(String what, @Nullable Throwable cause) {
    return new IllegalStateException(
        "This HBase client's " + what + " is not what Cellguard expects; use a supported version",
        cause);
  }
}
