package dev.cellguard.cli.cells;

import dev.cellguard.ValueStream;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.Progress;
import dev.cellguard.cli.command.ShellText;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A FILE argument that a value goes to: a path, or {@code -} for standard output. */
final class OutputFile {
  private static final int COPY_BYTES = 1 << 20;

  private final @Nullable Path path;

  OutputFile(String argument) throws Failure {
    if (argument.endsWith("/")) {
      throw new Failure(ExitCode.USAGE, "cannot write " + argument + ": name a file in it");
    }
    Path named = ShellText.path(argument);
    path = argument.equals("-") || isStandardOutput(named) ? null : named;
  }

  boolean isStandardStream() {
    return path == null;
  }

  /** Writes the value. A regular file appears whole, or stays as it was. */
  void write(ValueStream value) throws Failure {
    try {
      if (path == null) {
        // Unlike System.out, this stream reports a full disk.
        copy(value, new FileOutputStream(FileDescriptor.out));
      } else if (!Files.exists(path)) {
        replace(path, value);
      } else if (Files.isRegularFile(path)) {
        replace(path.toRealPath(), value);
      } else {
        // A pipe or a device must be written to, not replaced.
        copy(value, Files.newOutputStream(path, StandardOpenOption.WRITE));
      }
    } catch (Failure e) {
      throw e;
    } catch (IOException e) {
      String name = path == null ? "standard output" : path.toString();
      throw new Failure(ExitCode.FAILED, "cannot write " + name + ": " + Failure.fileProblem(e), e);
    }
  }

  /** Under any other name, the report would follow the value into it. */
  private static boolean isStandardOutput(Path file) {
    try {
      return Files.isSameFile(file, Path.of("/dev/stdout"));
    } catch (IOException oneIsNotThere) {
      return false;
    }
  }

  private void replace(Path target, ValueStream value) throws IOException {
    Path partial = target.resolveSibling(".cellguard-" + UUID.randomUUID());
    partial.toFile().deleteOnExit();
    PosixFileAttributeView old = Files.getFileAttributeView(target, PosixFileAttributeView.class);
    if (old != null && Files.exists(target)) {
      // A private file must stay private, also while its successor is being written.
      Files.createFile(
          partial,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      copy(value, Files.newOutputStream(partial));
      giveAccess(partial, old.readAttributes());
    } else {
      copy(value, Files.newOutputStream(partial, StandardOpenOption.CREATE_NEW));
    }
    Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
  }

  /** A mode means the same only with the same group and owner, which not everyone may give. */
  private static void giveAccess(Path file, PosixFileAttributes like) throws IOException {
    Set<PosixFilePermission> mode = new HashSet<>(like.permissions());
    try {
      Files.setAttribute(file, "posix:group", like.group());
    } catch (FileSystemException notAMember) {
      mode.removeAll(PosixFilePermissions.fromString("---rwx---"));
    }
    Files.setPosixFilePermissions(file, mode);
    try {
      Files.setOwner(file, like.owner());
    } catch (FileSystemException notRoot) {
      // The file stays with this user, who may read the value anyway.
    }
  }

  private void copy(ValueStream value, OutputStream out) throws IOException {
    // A value that goes to the terminal would be mixed with its bar.
    boolean quiet = path == null && Progress.outputGoesToTerminal();
    try (out;
        Progress progress =
            quiet ? Progress.none() : Progress.ofBytes("get", value.remainingBytes())) {
      byte[] buffer = new byte[COPY_BYTES];
      for (int count = read(value, buffer); count >= 0; count = read(value, buffer)) {
        out.write(buffer, 0, count);
        progress.advance(count);
      }
    }
  }

  /** A failure to read from the cluster must not be reported as one to write the file. */
  private static int read(ValueStream value, byte[] buffer) throws Failure {
    try {
      return value.read(buffer);
    } catch (IOException e) {
      Failure failure = Failure.of(e);
      failure.addSuppressed(e);
      throw failure;
    }
  }
}
