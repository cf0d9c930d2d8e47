package dev.cellguard.cli.regions;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.ShellText;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.LongFunction;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.hadoop.hbase.util.Bytes;

/** The keys that cut a table into regions of equal load, for keys that are not a time series. */
final class SplitKeys {
  private static final long EIGHT_DIGITS = 100_000_000;
  private static final long FOUR_BYTES = 1L << Integer.SIZE;

  private SplitKeys() {}

  static byte[][] hashed(String form, int regions) throws Failure {
    return switch (form.toLowerCase(Locale.ROOT)) {
      case "bytes" -> evenly(FOUR_BYTES, regions, hash -> Bytes.toBytes((int) hash));
      case "hex" -> evenly(FOUR_BYTES, regions, hash -> text("%08x", hash));
      case "upper-hex" -> evenly(FOUR_BYTES, regions, hash -> text("%08X", hash));
      case "decimal" -> evenly(EIGHT_DIGITS, regions, hash -> text("%08d", hash));
      default ->
          throw new Failure(
              ExitCode.USAGE, "--hashed must be bytes, hex, upper-hex or decimal, not " + form);
    };
  }

  /** A key that the sample repeats is one row all the same, and so counts once. */
  static byte[][] sampled(String file, int regions) throws Failure {
    List<byte[]> keys = new ArrayList<>(read(file));
    if (keys.size() < regions) {
      throw new Failure(
          ExitCode.USAGE,
          "the sample has " + keys.size() + " different keys, too few for " + regions + " regions");
    }
    return evenly(keys.size(), regions, index -> keys.get((int) index));
  }

  private static byte[][] evenly(long range, int regions, LongFunction<byte[]> keyAt) {
    byte[][] keys = new byte[regions - 1][];
    for (int region = 1; region < regions; region++) {
      keys[region - 1] = keyAt.apply(range * region / regions);
    }
    return keys;
  }

  private static byte[] text(String format, long number) {
    return String.format(Locale.ROOT, format, number).getBytes(UTF_8);
  }

  /** A spreadsheet saves a key in double quotes, and the HBase shell takes it in either kind. */
  private static String unquoted(String line) {
    for (String quote : List.of("\"", "'")) {
      if (line.length() > 1 && line.startsWith(quote) && line.endsWith(quote)) {
        return line.substring(1, line.length() - 1).replace(quote + quote, quote);
      }
    }
    return line;
  }

  private static NavigableSet<byte[]> read(String file) throws Failure {
    NavigableSet<byte[]> keys = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    long number = 1;
    try (BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(
                file.equals("-") ? System.in : Files.newInputStream(ShellText.path(file)))
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()) {
      Charset charset =
          Charset.forName(Objects.requireNonNullElse(in.getBOMCharsetName(), "UTF-8"));
      BufferedReader lines = new BufferedReader(new InputStreamReader(in, charset.newDecoder()));
      for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
        if (line.indexOf(0) >= 0) {
          throw new CharacterCodingException();
        }
        String key = unquoted(line.strip());
        if (!key.isEmpty()) {
          keys.add(ShellText.row(key));
        }
      }
    } catch (Failure e) {
      throw new Failure(ExitCode.USAGE, file + ", line " + number + ": " + e.getMessage(), e);
    } catch (CharacterCodingException e) {
      throw new Failure(ExitCode.USAGE, file + " is not UTF-8 text; write other bytes as \\xNN", e);
    } catch (IOException e) {
      throw new Failure(ExitCode.USAGE, "cannot read " + file + ": " + Failure.fileProblem(e), e);
    }
    return keys;
  }
}
