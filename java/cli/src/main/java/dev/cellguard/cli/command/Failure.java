package dev.cellguard.cli.command;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.apache.hadoop.hbase.NamespaceNotFoundException;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.jspecify.annotations.Nullable;

/** What ends a command: one line for the user and an exit code. */
public final class Failure extends IOException {
  private static final long serialVersionUID = 1L;

  private final ExitCode exitCode;

  public Failure(ExitCode exitCode, String line) {
    this(exitCode, line, null);
  }

  public Failure(ExitCode exitCode, String line, @Nullable Throwable cause) {
    super(line, cause);
    this.exitCode = exitCode;
  }

  /** Reports an argument that a library has rejected, in the library's words. */
  public static Failure badArgument(IllegalArgumentException rejection) {
    return new Failure(ExitCode.USAGE, firstLine(rejection), rejection);
  }

  /** Puts whatever a command threw into the user's terms. */
  public static Failure of(Throwable thrown) {
    for (Throwable e = thrown; e != null; e = causeOf(e)) {
      if (e instanceof Failure failure) {
        return failure;
      } else if (e instanceof CorruptValueException) {
        return new Failure(ExitCode.CORRUPT, firstLine(e));
      } else if (e instanceof RefusedException) {
        return new Failure(ExitCode.REFUSED, firstLine(e));
      } else if (e instanceof TableNotFoundException) {
        return new Failure(ExitCode.NOT_FOUND, "no such table: " + firstLine(e));
      } else if (e instanceof NamespaceNotFoundException) {
        return new Failure(
            ExitCode.NOT_FOUND, "no such namespace: " + firstLine(e).replaceFirst("^\\S+: ", ""));
      } else if (e instanceof TableNotEnabledException) {
        return new Failure(ExitCode.FAILED, firstLine(e));
      } else if (e instanceof NumberFormatException) {
        return new Failure(
            ExitCode.USAGE, "bad setting: expected a whole number with no unit. " + firstLine(e));
      } else if (e instanceof OutOfMemoryError) {
        return new Failure(
            ExitCode.FAILED, "out of memory; give it more, as with CELLGUARD_OPTS=-Xmx4g");
      }
    }
    return new Failure(
        ExitCode.FAILED, thrown.getClass().getSimpleName() + ": " + firstLine(thrown));
  }

  /** Returns whether {@code thrown} or anything behind it is of the given type. */
  public static boolean stemsFrom(Throwable thrown, Class<? extends Throwable> type) {
    for (Throwable e = thrown; e != null; e = causeOf(e)) {
      if (type.isInstance(e)) {
        return true;
      }
    }
    return false;
  }

  /** Says why a file could not be used. The JDK's own message is often just the path. */
  public static String fileProblem(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "no such file or directory";
    } else if (e instanceof AccessDeniedException) {
      return "permission denied";
    } else if (e instanceof FileSystemException problem && problem.getReason() != null) {
      return problem.getReason();
    }
    return firstLine(e);
  }

  /** A server's exception carries its stack trace in its message. */
  public static String firstLine(Throwable e) {
    return Objects.toString(e.getMessage(), "").lines().findFirst().orElse(e.toString());
  }

  public ExitCode exitCode() {
    return exitCode;
  }

  private static @Nullable Throwable causeOf(Throwable e) {
    return e instanceof RetriesExhaustedWithDetailsException batch && batch.getNumExceptions() > 0
        ? batch.getCause(0)
        : e.getCause();
  }
}
