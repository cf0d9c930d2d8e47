package dev.cellguard.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;
import org.apache.hadoop.hbase.Cell;
import org.jspecify.annotations.Nullable;

/** A FILE argument: a path, or {@code -} for standard input or output. */
final class ValueFile {
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

  /** The JDK copies each write to native memory whole. */
  private static final int WRITE_BYTES = 1 << 20;

  private final @Nullable Path path;

  ValueFile(String argument) throws Failure {
    path = argument.equals("-") ? null : ShellText.path(argument);
  }

  boolean isStandardStream() {
    return path == null;
  }

  byte[] read() throws Failure {
    try {
      if (path != null && Files.isRegularFile(path)) {
        requireFits(Files.size(path) <= MAX_ARRAY_BYTES);
        return Files.readAllBytes(path);
      }
      try (InputStream in = path == null ? System.in : Files.newInputStream(path)) {
        byte[] value = in.readNBytes(MAX_ARRAY_BYTES);
        requireFits(value.length < MAX_ARRAY_BYTES);
        return value;
      }
    } catch (Failure e) {
      throw e;
    } catch (IOException e) {
      String name = path == null ? "standard input" : path.toString();
      throw new Failure(ExitCode.USAGE, "cannot read " + name + ": " + Failure.fileProblem(e), e);
    }
  }

  /** Writes the cell's value. A regular file appears whole, or stays as it was. */
  void write(Cell cell) throws Failure {
    try {
      if (path == null) {
        // Unlike System.out, this stream reports a full disk.
        copy(cell, new FileOutputStream(FileDescriptor.out));
      } else if (!Files.exists(path)) {
        replace(path, cell);
      } else if (Files.isRegularFile(path)) {
        replace(path.toRealPath(), cell);
      } else {
        // A pipe or a device must be written to, not replaced.
        copy(cell, Files.newOutputStream(path, StandardOpenOption.WRITE));
      }
    } catch (IOException e) {
      String name = path == null ? "standard output" : path.toString();
      throw new Failure(ExitCode.FAILED, "cannot write " + name + ": " + Failure.fileProblem(e), e);
    }
  }

  private static void replace(Path target, Cell cell) throws IOException {
    Path partial = target.resolveSibling(".cellguard-" + UUID.randomUUID());
    partial.toFile().deleteOnExit();
    PosixFileAttributeView old = Files.getFileAttributeView(target, PosixFileAttributeView.class);
    if (old != null && Files.exists(target)) {
      // A private file must stay private, also while its successor is being written.
      Files.createFile(
          partial,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      copy(cell, Files.newOutputStream(partial));
      Files.setPosixFilePermissions(partial, old.readAttributes().permissions());
    } else {
      copy(cell, Files.newOutputStream(partial, StandardOpenOption.CREATE_NEW));
    }
    Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
  }

  private static void copy(Cell cell, OutputStream out) throws IOException {
    try (out) {
      byte[] array = cell.getValueArray();
      int offset = cell.getValueOffset();
      int left = cell.getValueLength();
      while (left > 0) {
        int length = Math.min(left, WRITE_BYTES);
        out.write(array, offset, length);
        offset += length;
        left -= length;
      }
    }
  }

  private static void requireFits(boolean fits) throws Failure {
    if (!fits) {
      throw new Failure(ExitCode.REFUSED, "a value must be smaller than 2 GiB");
    }
  }
}
