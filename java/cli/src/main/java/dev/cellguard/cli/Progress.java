package dev.cellguard.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A passing bar on standard error, if that is a terminal. */
final class Progress implements AutoCloseable {
  /** The total of work whose end is not known. */
  static final long UNKNOWN = -1;

  private static final boolean ON_TERMINAL = errorsGoToTerminal();
  private static final int COLUMNS = 79;
  private static final int REDRAW_MS = 200;

  private final @Nullable ProgressBar bar;

  private Progress(String title, long total, ProgressBarBuilder style) {
    bar =
        ON_TERMINAL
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

  static Progress ofBytes(String title, long total) {
    return new Progress(title, total, new ProgressBarBuilder().setUnit("MiB", 1 << 20).showSpeed());
  }

  static Progress ofRegions(String title, int total) {
    return new Progress(title, total, new ProgressBarBuilder().setUnit(" regions", 1));
  }

  /** Erases the bar, if there is one, so that a line can be printed. It redraws itself below. */
  static void makeWay() {
    if (ON_TERMINAL) {
      System.err.print("\r\033[K");
    }
  }

  void advance(long amount) {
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

  /** The console speaks for standard input and output, which are often pipes here. */
  private static boolean errorsGoToTerminal() {
    if ("dumb".equals(System.getenv("TERM"))) {
      return false;
    }
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/2"))
          .toString()
          .matches("/dev/(pts/|tty).*");
    } catch (IOException notLinux) {
      return System.console() != null;
    }
  }
}
