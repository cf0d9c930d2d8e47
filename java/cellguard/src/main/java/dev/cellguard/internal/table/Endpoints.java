package dev.cellguard.internal.table;

import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.ServiceCaller;

/**
 * Asks a region whether it has a coprocessor endpoint, by calling a method that none has. The
 * region then says which of the two names it does not know, before it checks a permission or runs
 * any coprocessor.
 *
 * <p>Plain and shaded clients have Protobuf under different names, so it is reached by reflection.
 */
final class Endpoints {
  private static final String METHOD = "isThisServicePresent";

  private Endpoints() {}

  /** Asks the region that holds a row. Blocks. */
  static boolean has(AsyncTable<?> table, byte[] row, String service) throws IOException {
    try {
      Futures.await(call(table, row, service));
      return true;
    } catch (IOException e) {
      String reply = String.valueOf(e.getMessage());
      if (reply.contains("Unknown method " + METHOD)) {
        return true;
      } else if (reply.contains("No registered coprocessor service found")) {
        return false;
      }
      throw e;
    } catch (ReflectiveOperationException e) {
      throw new IOException("Cannot ask for the coprocessors of " + table.getName(), e);
    }
  }

  private static Future<?> call(AsyncTable<?> table, byte[] row, String service)
      throws ReflectiveOperationException {
    Class<?> proto = protobuf("DescriptorProtos$FileDescriptorProto");
    Object nothing = proto.getMethod("getDefaultInstance").invoke(null);
    Object method = describe(proto, service);
    Method send = named(protobuf("RpcChannel"), "callMethod");
    // Its arguments are the channel, a controller and a callback.
    Object caller =
        Proxy.newProxyInstance(
            ServiceCaller.class.getClassLoader(),
            new Class<?>[] {ServiceCaller.class},
            (proxy, called, with) ->
                send.invoke(with[0], method, with[1], nothing, nothing, with[2]));
    return (Future<?>)
        AsyncTable.class
            .getMethod("coprocessorService", Function.class, ServiceCaller.class, byte[].class)
            .invoke(table, Function.identity(), caller, row);
  }

  private static Object describe(Class<?> proto, String service)
      throws ReflectiveOperationException {
    Class<?> builderType = protobuf("Message$Builder");
    Object builder = proto.getMethod("newBuilder").invoke(null);
    String definition =
        String.format(
            "name: 'probe' message_type { name: 'Nothing' } service { name: '%s'"
                + " method { name: '%s' input_type: 'Nothing' output_type: 'Nothing' } }",
            service, METHOD);
    protobuf("TextFormat")
        .getMethod("merge", CharSequence.class, builderType)
        .invoke(null, definition, builder);
    Class<?> fileType = protobuf("Descriptors$FileDescriptor");
    Object noImports = Array.newInstance(fileType, 0);
    Object file =
        fileType
            .getMethod("buildFrom", proto, noImports.getClass())
            .invoke(null, builderType.getMethod("build").invoke(builder), noImports);
    return first(first(file, "getServices"), "getMethods");
  }

  private static Object first(Object owner, String getter) throws ReflectiveOperationException {
    return ((List<?>) owner.getClass().getMethod(getter).invoke(owner)).get(0);
  }

  private static Class<?> protobuf(String name) throws ReflectiveOperationException {
    Class<?> controller = named(ServiceCaller.class, "call").getParameterTypes()[1];
    String sibling = controller.getName().replace("RpcController", name);
    return Class.forName(sibling, true, controller.getClassLoader());
  }

  private static Method named(Class<?> type, String name) throws NoSuchMethodException {
    return Arrays.stream(type.getMethods())
        .filter(method -> method.getName().equals(name))
        .findFirst()
        .orElseThrow(() -> new NoSuchMethodException(name));
  }
}
