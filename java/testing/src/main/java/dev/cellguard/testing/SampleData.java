package dev.cellguard.testing;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Random;
import java.util.function.LongFunction;

/** Made-up values of an exact size. The same seed gives the same bytes. */
public final class SampleData {
  private static final long FIRST_MILLIS = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
  private static final String[] LEVELS = {"INFO", "INFO", "INFO", "INFO", "DEBUG", "WARN"};
  private static final String[] METHODS = {"GET", "GET", "GET", "POST", "PUT", "DELETE"};
  private static final String[] PATHS = {"orders", "carts", "users", "search", "stock", "invoices"};
  private static final String[] STATUSES = {"200", "200", "200", "200", "201", "304", "404", "503"};

  private SampleData() {}

  /** Returns bytes that do not compress. */
  public static byte[] random(int sizeBytes, long seed) {
    byte[] bytes = new byte[sizeBytes];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  /** Returns the lines of a web service's log. */
  public static byte[] logs(int sizeBytes, long seed) {
    Random random = new Random(seed);
    return lines(
        sizeBytes,
        line ->
            Instant.ofEpochMilli(FIRST_MILLIS + line * 7 + random.nextInt(7))
                + (" " + pick(random, LEVELS) + " [http-worker-" + random.nextInt(16) + "]")
                + (" com.example.shop.RequestLogger - " + pick(random, METHODS))
                + (" /api/v2/" + pick(random, PATHS) + "/" + random.nextInt(10_000))
                + (" completed with status " + pick(random, STATUSES))
                + (" in " + random.nextInt(250) + " ms\n"));
  }

  /** Returns JSON records, one to a line. The last is cut off at the size. */
  public static byte[] json(int sizeBytes, long seed) {
    Random random = new Random(seed);
    return lines(
        sizeBytes,
        line ->
            ("{\"id\":" + line + ",\"time\":" + (FIRST_MILLIS + line * 40 + random.nextInt(40)))
                + (",\"session\":\"" + HexFormat.of().toHexDigits(random.nextInt()) + "\"")
                + (",\"request\":{\"method\":\"" + pick(random, METHODS) + "\"")
                + (",\"resource\":\"" + pick(random, PATHS) + "\"}")
                + (",\"response\":{\"status\":" + pick(random, STATUSES))
                + (",\"bytes\":" + random.nextInt(50_000))
                + (",\"cached\":" + random.nextBoolean() + "}}\n"));
  }

  private static byte[] lines(int sizeBytes, LongFunction<String> lineAt) {
    byte[] bytes = new byte[sizeBytes];
    int filled = 0;
    for (long line = 0; filled < sizeBytes; line++) {
      byte[] text = lineAt.apply(line).getBytes(StandardCharsets.US_ASCII);
      int length = Math.min(text.length, sizeBytes - filled);
      System.arraycopy(text, 0, bytes, filled, length);
      filled += length;
    }
    return bytes;
  }

  private static String pick(Random random, String[] choices) {
    return choices[random.nextInt(choices.length)];
  }
}
