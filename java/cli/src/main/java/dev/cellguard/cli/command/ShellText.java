package dev.cellguard.cli.command;

import dev.cellguard.internal.maintenance.ClientSettings;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;

/**
 * Reads arguments as the HBase shell prints them. {@code Bytes.toBytesBinary} will not do: it cuts
 * each character to one byte and passes over a broken escape, and so names some other row.
 */
public final class ShellText {
  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:x(\\p{XDigit}{2})|(\\\\))?");

  /** What the JVM leaves in an argument for bytes that the locale's charset does not cover. */
  private static final char UNDECODABLE = 0xFFFD;

  private ShellText() {}

  /** Encodes text as UTF-8, with {@code \xNN} for any byte and {@code \\} for a backslash. */
  public static byte[] bytes(String what, String text) throws Failure {
    requireDecoded(what, text, "write them as \\xNN or set LC_ALL=C.UTF-8");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Matcher escape = ESCAPE.matcher(text);
    int done = 0;
    while (escape.find()) {
      bytes.writeBytes(text.substring(done, escape.start()).getBytes(StandardCharsets.UTF_8));
      if (escape.group(1) != null) {
        bytes.write(HexFormat.fromHexDigits(escape.group(1)));
      } else if (escape.group(2) != null) {
        bytes.write('\\');
      } else {
        throw new Failure(
            ExitCode.USAGE,
            ("the " + what + " has a broken escape at character " + (escape.start() + 1))
                + "; write a byte as \\xNN and a backslash as \\\\");
      }
      done = escape.end();
    }
    bytes.writeBytes(text.substring(done).getBytes(StandardCharsets.UTF_8));
    return bytes.toByteArray();
  }

  /** Reads the name of a local file. */
  public static Path path(String text) throws Failure {
    requireDecoded("path", text, "set LC_ALL to match, such as LC_ALL=C.UTF-8");
    return Path.of(text);
  }

  /** Reads a table, or namespace:table. */
  public static TableName table(String text) throws Failure {
    try {
      return TableName.valueOf(text);
    } catch (IllegalArgumentException e) {
      throw new Failure(ExitCode.USAGE, "bad table name: " + Failure.firstLine(e), e);
    }
  }

  /** Returns the tables in order, each once however it was spelt. */
  public static Set<TableName> tables(List<String> texts) throws Failure {
    Set<TableName> tables = new LinkedHashSet<>();
    for (String text : texts) {
      tables.add(table(text));
    }
    return tables;
  }

  /** Reads a row key, and refuses a length that HBase would. */
  public static byte[] row(String text) throws Failure {
    byte[] key = bytes("row", text);
    if (key.length == 0 || key.length > HConstants.MAX_ROW_LENGTH) {
      throw new Failure(
          ExitCode.USAGE,
          "a row has 1 to " + HConstants.MAX_ROW_LENGTH + " bytes, not " + key.length);
    }
    return key;
  }

  /** Reads an option's size, typed as in a setting. */
  public static long size(String option, String text) throws Failure {
    try {
      return ClientSettings.parseBytes(text.strip());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new Failure(
          ExitCode.USAGE, option + " must be a size, in bytes or with k, m, g or t: " + text, e);
    }
  }

  /** Reads an option's time, typed as in a setting. */
  public static Duration time(String option, String text) throws Failure {
    // A grace or a TTL of minutes where months were meant would destroy data.
    if (text.strip().endsWith("M")) {
      throw new Failure(
          ExitCode.USAGE,
          option + " takes m for minutes, and months as days, such as 90d: " + text);
    }
    try {
      return ClientSettings.parseTime(text.strip());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new Failure(
          ExitCode.USAGE, option + " must be a time with s, m, h or d, such as 35d: " + text, e);
    }
  }

  private static void requireDecoded(String what, String text, String remedy) throws Failure {
    if (text.indexOf(UNDECODABLE) >= 0) {
      throw new Failure(
          ExitCode.USAGE, "the " + what + " has bytes that are not text in this locale; " + remedy);
    }
  }
}
