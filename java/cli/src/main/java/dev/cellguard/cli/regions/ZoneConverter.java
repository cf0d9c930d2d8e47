package dev.cellguard.cli.regions;

import java.time.DateTimeException;
import java.time.ZoneId;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time zone, in upper or lower case. Abbreviations such as IST are ambiguous. */
final class ZoneConverter implements ITypeConverter<ZoneId> {
  @Override
  public ZoneId convert(String text) {
    String typed = text.strip();
    try {
      return ZoneId.of(
          ZoneId.getAvailableZoneIds().stream()
              .filter(typed::equalsIgnoreCase)
              .findAny()
              .orElse(typed));
    } catch (DateTimeException e) {
      throw new TypeConversionException(
          "'" + text + "' is no time zone; name one such as Europe/Berlin, UTC or +05:30");
    }
  }
}
