package dev.cellguard.jobs;

import java.util.List;
import java.util.Locale;

/** Writes numbers for people, the same in every locale. */
public final class Units {
  private static final List<String> SIZES = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

  private Units() {}

  /** Returns a size such as {@code 97.7 KiB}. Only an exact one has no decimal. */
  public static String bytes(long bytes) {
    int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
    long unitBytes = 1L << (10 * unit);
    String format = bytes % unitBytes == 0 ? "%.0f %s" : "%.1f %s";
    return String.format(Locale.ROOT, format, (double) bytes / unitBytes, SIZES.get(unit));
  }

  /** Returns a number with its thousands set apart. */
  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** Returns a number and a noun that takes an s in the plural. */
  public static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** Returns a share as a percentage that never rounds something to nothing, or most to all. */
  public static String percent(double share) {
    if (share > 0 && share < 0.001) {
      return "<0.1%";
    } else if (share > 0.999 && share < 1) {
      return ">99.9%";
    }
    return String.format(Locale.ROOT, "%.1f%%", 100 * share).replace(".0%", "%");
  }
}
