package dev.cellguard.portable;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/**
 * Runs {@link RoundTrip} in three class loaders at once. One has an HBase client of its own, as a
 * web application does, and two share their parent's, as plug-ins do.
 */
public final class ManyLoaders {
  private ManyLoaders() {}

  /** Takes the client's class path, the application's, the ZooKeeper address and a table. */
  public static void main(String[] arguments) throws Exception {
    ClassLoader jdk = ClassLoader.getSystemClassLoader().getParent();
    ClassLoader client = loader(arguments[0], jdk);
    ClassLoader[] loaders = {
      loader(arguments[0] + File.pathSeparator + arguments[1], jdk),
      loader(arguments[1], client),
      loader(arguments[1], client)
    };
    List<FutureTask<Object>> runs = new ArrayList<>();
    for (ClassLoader loader : loaders) {
      Object given =
          new String[] {
            arguments[2], arguments[3], "loader" + runs.size(), new File("").getAbsolutePath()
          };
      Class<?> main = loader.loadClass("dev.cellguard.portable.RoundTrip");
      FutureTask<Object> run =
          new FutureTask<>(() -> main.getMethod("main", String[].class).invoke(null, given));
      Thread thread = new Thread(run);
      thread.setContextClassLoader(loader);
      thread.start();
      runs.add(run);
    }
    for (FutureTask<Object> run : runs) {
      run.get();
    }
  }

  private static ClassLoader loader(String path, ClassLoader parent) throws MalformedURLException {
    List<URL> entries = new ArrayList<>();
    for (String entry : path.split(File.pathSeparator)) {
      entries.add(new File(entry).toURI().toURL());
    }
    return new URLClassLoader(entries.toArray(new URL[0]), parent);
  }
}
