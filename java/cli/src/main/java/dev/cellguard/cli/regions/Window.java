package dev.cellguard.cli.regions;

import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import java.time.DateTimeException;
import java.time.LocalTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Some hours of every day, from one time up to but not including another. */
record Window(LocalTime from, LocalTime to) {
  private static final Pattern TEXT =
      Pattern.compile("\\h*(\\d{1,2}):(\\d\\d)\\h*\\p{Pd}\\h*(\\d{1,2}):(\\d\\d)\\h*");

  static Window parse(String text) throws Failure {
    Matcher parts = TEXT.matcher(text.replace("24:00", "00:00"));
    String expected = "--window must be two different times of day, such as 02:00-05:00: " + text;
    try {
      if (!parts.matches() || time(parts, 1).equals(time(parts, 3))) {
        throw new Failure(ExitCode.USAGE, expected);
      }
      return new Window(time(parts, 1), time(parts, 3));
    } catch (DateTimeException e) {
      throw new Failure(ExitCode.USAGE, expected, e);
    }
  }

  boolean contains(LocalTime time) {
    return from.isBefore(to)
        ? !time.isBefore(from) && time.isBefore(to)
        : !time.isBefore(from) || time.isBefore(to);
  }

  private static LocalTime time(Matcher parts, int group) {
    return LocalTime.of(
        Integer.parseInt(parts.group(group)), Integer.parseInt(parts.group(group + 1)));
  }
}
