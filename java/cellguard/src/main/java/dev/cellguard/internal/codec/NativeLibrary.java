package dev.cellguard.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;

/** Loads the Rust core, once for each class loader. Each way to fail has its own remedy. */
public final class NativeLibrary {
  private static final String PATH_PROPERTY = "dev.cellguard.native.path";
  private static final String DIRECTORY_PROPERTY = "dev.cellguard.native.dir";
  private static final String RESOURCES = "/dev/cellguard/";

  private static volatile boolean loaded;

  private NativeLibrary() {}

  /** Loads the library unless it is loaded. Call it before anything else in this package. */
  public static void load() throws IOException {
    if (!loaded) {
      loadOnce();
    }
  }

  private static synchronized void loadOnce() throws IOException {
    if (loaded) {
      return;
    }
    refuseRelocation();
    String path = System.getProperty(PATH_PROPERTY, "");
    if (path.isEmpty()) {
      loadFromJar();
    } else {
      loadFrom(path);
    }
    loaded = true;
  }

  /** The library's symbols spell out the package. */
  private static void refuseRelocation() throws RefusedException {
    // Shading tools would rewrite a literal along with the classes.
    String home = String.join(".", "dev", "cellguard");
    if (!NativeLibrary.class.getName().equals(home + ".internal.codec.NativeLibrary")) {
      throw refusal(
          "as its classes were renamed to " + NativeLibrary.class.getName() + " and the like",
          null,
          "Exclude " + home + " from the relocations of your shading or obfuscation tool");
    }
  }

  private static void loadFromJar() throws IOException {
    String name = System.mapLibraryName("cellguard");
    String resource = RESOURCES + "native/" + Platform.current() + "/" + name;
    InputStream bytes = NativeLibrary.class.getResourceAsStream(resource);
    if (bytes == null) {
      throw refusal(
          "as the jar has no " + resource,
          null,
          "Use the jar from ./dev release and keep its resources, or build one on this platform,"
              + " or set the system property "
              + PATH_PROPERTY
              + " to a library built for it");
    }
    String stated = System.getProperty(DIRECTORY_PROPERTY, "");
    String parent = stated.isEmpty() ? System.getProperty("java.io.tmpdir") : stated;
    try (InputStream in = bytes;
        UnpackedFile library = UnpackedFile.under(Paths.get(parent), name)) {
      link(library.fill(in).toString());
    } catch (IOException | UnsatisfiedLinkError | RuntimeException e) {
      throw refusal(
          "through the directory " + parent,
          e,
          "Set the system property "
              + DIRECTORY_PROPERTY
              + " to a writable directory that is not mounted noexec, or "
              + PATH_PROPERTY
              + " to an installed copy of the library");
    }
  }

  private static void loadFrom(String path) throws RefusedException {
    try {
      link(Paths.get(path).toAbsolutePath().toString());
    } catch (IOException | UnsatisfiedLinkError | RuntimeException e) {
      throw refusal(
          "from " + path,
          e,
          "Point the system property "
              + PATH_PROPERTY
              + " at the library of this version and platform, or unset it. One file serves only"
              + " one class loader");
    }
  }

  private static void link(String path) throws IOException {
    System.load(path);
    String actual =
        Native.start(
            RefusedException.class, CorruptValueException.class, IllegalStateException.class);
    InputStream version = NativeLibrary.class.getResourceAsStream(RESOURCES + "version.txt");
    if (version == null) {
      throw new IOException("the jar has lost " + RESOURCES + "version.txt");
    }
    try (BufferedReader text = new BufferedReader(new InputStreamReader(version, UTF_8))) {
      String expected = text.readLine();
      if (!actual.equals(expected)) {
        throw new IOException("it is version " + actual + " but the jar is " + expected);
      }
    }
  }

  private static RefusedException refusal(String how, @Nullable Throwable cause, String remedy) {
    String start = "Cellguard cannot load its native library for " + Platform.current() + " " + how;
    return cause == null
        ? new RefusedException(start + ". " + remedy + ".")
        : new RefusedException(start + ": " + cause + ". " + remedyFor(cause, remedy) + ".", cause);
  }

  private static String remedyFor(Throwable cause, String usual) {
    // Java 8 lacks this class.
    boolean denied = cause.getClass().getName().equals("java.lang.IllegalCallerException");
    return denied ? "Start the JVM with --enable-native-access=ALL-UNNAMED" : usual;
  }
}
