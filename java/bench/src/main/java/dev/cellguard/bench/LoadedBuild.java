package dev.cellguard.bench;

import dev.cellguard.Cellguard;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableExistsException;
import org.jspecify.annotations.Nullable;

/** A {@link Method} over a jar of the library, in a class loader of its own with HBase. */
final class LoadedBuild implements AutoCloseable {
  private final URLClassLoader loader;
  private final Object method;

  LoadedBuild(Path jar, Configuration conf) throws Exception {
    List<URL> path = new ArrayList<>(List.of(jar.toUri().toURL()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!Files.isSameFile(Path.of(entry), ownJar())) {
        path.add(Path.of(entry).toUri().toURL());
      }
    }
    loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    Map<String, String> settings = new HashMap<>();
    conf.forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
    method = call(loader.loadClass(LoadedBuild.class.getName()), null, "open", settings);
  }

  /** The jar that the benchmarks were built with. */
  static Path ownJar() throws URISyntaxException {
    return Path.of(Cellguard.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  /** Runs inside the other loader. */
  @SuppressWarnings("unused")
  private static Method open(Map<String, String> settings) throws IOException {
    Configuration conf = new Configuration(false);
    settings.forEach(conf::set);
    Method opened = null;
    while (opened == null) {
      try {
        opened = Method.Kind.CELLGUARD.open(conf);
      } catch (TableExistsException expected) {
        // This loader numbers its scratch tables afresh, and takes the next number.
      }
    }
    opened.warmUp();
    return opened;
  }

  /** Calls {@code timePut} or {@code timeGet}. */
  long time(String name, int row, byte[] value) throws ReflectiveOperationException {
    return (long) call(method.getClass(), method, name, row, value);
  }

  @Override
  public void close() throws ReflectiveOperationException {
    // The loader stays open, for Hadoop's shutdown hook needs it.
    call(method.getClass(), method, "close");
  }

  private Object call(Class<?> type, @Nullable Object target, String name, Object... arguments)
      throws ReflectiveOperationException {
    java.lang.reflect.Method found =
        Arrays.stream(type.getDeclaredMethods())
            .filter(it -> it.getName().equals(name))
            .findAny()
            .orElseThrow();
    found.setAccessible(true);
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return found.invoke(target, arguments);
    } finally {
      thread.setContextClassLoader(before);
    }
  }
}
