package dev.cellguard.cli.cells;

import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.Progress;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.internal.maintenance.Maintenance;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A FILE argument that a value comes from: a path, or {@code -} for standard input. */
final class InputFile implements Closeable {
  private final String name;
  private final InputStream in;
  private final long length;

  private InputFile(String name, InputStream in, long length) {
    this.name = name;
    this.in = in;
    this.length = length;
  }

  static InputFile open(String argument) throws Failure {
    if (argument.equals("-")) {
      return new InputFile("standard input", System.in, Maintenance.UNKNOWN_LENGTH);
    }
    Path path = ShellText.path(argument);
    try {
      long length = Maintenance.lengthOf(path);
      return new InputFile(argument, Files.newInputStream(path), length);
    } catch (IOException e) {
      throw unreadable(argument, e);
    }
  }

  /** Negative if it is not known. */
  long length() {
    return length;
  }

  /** The content. Its errors name the file, and reading it moves the bar. */
  InputStream stream(Progress progress) {
    return new FilterInputStream(in) {
      @Override
      public int read(byte[] target, int offset, int wanted) throws Failure {
        try {
          int count = super.read(target, offset, wanted);
          progress.advance(Math.max(count, 0));
          return count;
        } catch (IOException e) {
          throw unreadable(name, e);
        }
      }
    };
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private static Failure unreadable(String name, IOException e) {
    return new Failure(ExitCode.USAGE, "cannot read " + name + ": " + Failure.fileProblem(e), e);
  }
}
