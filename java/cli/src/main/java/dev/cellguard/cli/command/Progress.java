package dev.cellguard.cli.command;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar on standard error, if that is a terminal. Closing erases it. */
public final class Progress implements AutoCloseable {
  private static final boolean ON_TERMINAL = isTerminal(2) && !"dumb".equals(System.getenv("TERM"));
  private static final int MIB = 1 << 20;
  private static final int COLUMNS = 79;
  private static final int REDRAW_MS = 200;

  private final @Nullable ProgressBar bar;

  private Progress(String title, long total, @Nullable ProgressBarBuilder style) {
    bar =
        ON_TERMINAL && style != null
            ? style
                .setTaskName(title)
                .setInitialMax(total)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(REDRAW_MS)
                .continuousUpdate()
                .setConsumer(
                    new DelegatingProgressBarConsumer(
                        line -> System.err.print("\r" + line), COLUMNS))
                .build()
            : null;
  }

  public static Progress none() {
    return new Progress("", 0, null);
  }

  public static boolean outputGoesToTerminal() {
    return isTerminal(1);
  }

  /** A total of -1 is one that is not known. */
  public static Progress ofBytes(String title, long total) {
    // A small value is copied before a bar could be read.
    return total >= 0 && total < MIB
        ? none()
        : new Progress(title, total, new ProgressBarBuilder().setUnit("MiB", MIB).showSpeed());
  }

  public static Progress ofRegions(String title, int total) {
    return new Progress(title, total, new ProgressBarBuilder().setUnit(" regions", 1));
  }

  /** Erases the bar, if there is one, so that a line can be printed. It redraws itself below. */
  public static void makeWay() {
    if (ON_TERMINAL) {
      System.err.print("\r\033[K");
    }
  }

  public void advance(long amount) {
    if (bar != null) {
      bar.stepBy(amount);
    }
  }

  @Override
  public void close() {
    if (bar != null) {
      bar.close();
      makeWay();
    }
  }

  /** System.console() is null if either standard input or output is a pipe, as one often is. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean isTerminal(int descriptor) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
          .toString()
          .matches("/dev/(pts/|tty).*");
    } catch (IOException notLinux) {
      // JDK 22 to 24 have a console even without a terminal.
      int jdk = Runtime.version().feature();
      return (jdk < 22 || jdk > 24) && System.console() != null;
    }
  }
}
