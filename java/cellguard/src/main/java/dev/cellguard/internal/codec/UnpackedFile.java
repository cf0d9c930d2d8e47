package dev.cellguard.internal.codec;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * A file that lasts only until it is loaded, in a fresh directory that only its owner can enter.
 * The unique path lets several class loaders each have the library.
 *
 * <p>Windows cannot delete a loaded library, and a JVM may be killed before it deletes its own. So
 * each one also removes what earlier ones left.
 */
final class UnpackedFile implements AutoCloseable {
  private static final String PREFIX = "cellguard-native-";

  /** Far longer than any JVM needs between unpacking its library and loading it. */
  private static final long ABANDONED_AFTER_MS = TimeUnit.MINUTES.toMillis(2);

  private final Path parent;
  private final Path directory;
  private final String name;

  private UnpackedFile(Path parent, String name) throws IOException {
    this.parent = parent;
    this.directory = Files.createTempDirectory(parent, PREFIX);
    this.name = name;
  }

  static UnpackedFile under(Path parent, String name) throws IOException {
    // Older JDKs refuse to "create" a link to a directory, which /tmp is on macOS.
    if (!Files.isDirectory(parent)) {
      Files.createDirectories(parent);
    }
    return new UnpackedFile(parent.toAbsolutePath(), name);
  }

  /** Writes the file and returns its path. */
  Path fill(InputStream bytes) throws IOException {
    removeAbandoned();
    Path file = directory.resolve(name);
    Files.copy(bytes, file);
    return file;
  }

  @Override
  public void close() {
    remove(directory);
  }

  private void removeAbandoned() {
    try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, PREFIX + "*")) {
      for (Path other : others) {
        if (isAbandoned(other)) {
          remove(other);
        }
      }
    } catch (IOException | DirectoryIteratorException expected) {
      // A directory may allow writing but not listing, and tidying is no reason to fail.
    }
  }

  /** Another user's entry, or a link, could lead anywhere. */
  private boolean isAbandoned(Path other) {
    try {
      long nowMs = Files.getLastModifiedTime(directory).toMillis();
      return Files.isDirectory(other, NOFOLLOW_LINKS)
          && Files.getOwner(other, NOFOLLOW_LINKS).equals(Files.getOwner(directory))
          && nowMs - Files.getLastModifiedTime(other).toMillis() > ABANDONED_AFTER_MS;
    } catch (IOException goneMeanwhile) {
      return false;
    }
  }

  /** What cannot be deleted now is left for a later JVM. */
  private void remove(Path unpacked) {
    unpacked.resolve(name).toFile().delete();
    unpacked.toFile().delete();
  }
}
