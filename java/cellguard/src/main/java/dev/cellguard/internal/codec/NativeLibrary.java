package dev.cellguard.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;

/** Loads the Rust core, once for each class loader. */
public final class NativeLibrary {
  private static final String PATH_PROPERTY = "dev.cellguard.native.path";
  private static final String DIRECTORY_PROPERTY = "dev.cellguard.native.dir";
  private static final String RESOURCES = "/dev/cellguard/";

  private static boolean loaded;

  private NativeLibrary() {}

  /** Loads the library unless it is loaded. Call it before anything else in this package. */
  public static synchronized void load() throws IOException {
    if (loaded) {
      return;
    }
    String platform = Platform.current();
    String explicit = System.getProperty(PATH_PROPERTY);
    Path directory =
        Paths.get(System.getProperty(DIRECTORY_PROPERTY, System.getProperty("java.io.tmpdir")));
    try {
      if (explicit == null) {
        extractAndLoad(platform, directory);
      } else {
        System.load(Paths.get(explicit).toAbsolutePath().toString());
      }
      checkVersion(
          start(RefusedException.class, CorruptValueException.class, IllegalStateException.class));
    } catch (IOException | UnsatisfiedLinkError | IllegalArgumentException e) {
      throw new RefusedException(
          String.format(
              "Cellguard cannot load its native library for %s from %s: %s. Set the system property"
                  + " %s to a writable directory that allows execution, or %s to a library built"
                  + " for this platform. The package dev.cellguard must not be relocated.",
              platform,
              explicit == null ? "its jar through " + directory : explicit,
              e,
              DIRECTORY_PROPERTY,
              PATH_PROPERTY),
          e);
    }
    loaded = true;
  }

  /** A fresh directory lets two class loaders coexist, and only its owner can write to it. */
  private static void extractAndLoad(String platform, Path parent) throws IOException {
    String name = System.mapLibraryName("cellguard");
    Path directory = Files.createTempDirectory(parent, "cellguard-");
    Path library = directory.resolve(name).toAbsolutePath();
    try (InputStream bytes = resource("native/" + platform + "/" + name)) {
      Files.copy(bytes, library);
      System.load(library.toString());
    } finally {
      // Unlinking now leaves nothing behind a killed JVM. Windows cannot unlink a loaded library.
      for (File file : Arrays.asList(library.toFile(), directory.toFile())) {
        if (!file.delete()) {
          file.deleteOnExit();
        }
      }
    }
  }

  private static void checkVersion(String actual) throws IOException {
    try (BufferedReader text =
        new BufferedReader(new InputStreamReader(resource("version.txt"), UTF_8))) {
      String expected = text.readLine();
      if (!actual.equals(expected)) {
        throw new IOException("it is version " + actual + " but the jar is " + expected);
      }
    }
  }

  private static InputStream resource(String name) throws IOException {
    InputStream stream = NativeLibrary.class.getResourceAsStream(RESOURCES + name);
    if (stream == null) {
      throw new IOException("the jar has no " + RESOURCES + name);
    }
    return stream;
  }

  private static native String start(Class<?> refused, Class<?> damaged, Class<?> internal);
}
