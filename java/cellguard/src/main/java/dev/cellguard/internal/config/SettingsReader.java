package dev.cellguard.internal.config;

import dev.cellguard.errors.RefusedException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads typed values, and remembers which keys were asked for so that others can be refused. */
public final class SettingsReader {
  private static final Logger LOG = LoggerFactory.getLogger(SettingsReader.class);

  /** Remembered, since parsing the XML again would be most of the cost of wrapping a table. */
  private static final Map<Configuration, Set<String>> KEYS_LEFT_EMPTY =
      Collections.synchronizedMap(new WeakHashMap<>());

  private static final String PREFIX = "cellguard.";
  private static final Pattern SIZE =
      Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(?:([kmgt])i?)?b?", Pattern.CASE_INSENSITIVE);

  private static final Pattern TIME =
      Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(ms|s|m|h|d)", Pattern.CASE_INSENSITIVE);
  private static final TimeUnit[] TIME_UNITS = {
    TimeUnit.MILLISECONDS, TimeUnit.SECONDS, TimeUnit.MINUTES, TimeUnit.HOURS, TimeUnit.DAYS
  };

  private final Configuration conf;
  private final Set<String> known = new TreeSet<>();

  SettingsReader(Configuration conf) {
    this.conf = conf;
  }

  /** The key's value, or null if it is unset or blank. */
  @Nullable String text(String key) {
    known.add(key);
    String text = conf.getTrimmed(key);
    return text == null || text.isEmpty() ? null : text;
  }

  /** Parses a value. A parser rejects one by throwing any runtime exception. */
  <T> T parse(String key, T fallback, String expected, Function<String, T> parser)
      throws RefusedException {
    String text = text(key);
    if (text != null && text.contains("${")) {
      throw new RefusedException(key + " is '" + text + "', whose variable is not defined");
    }
    try {
      return text == null ? fallback : parser.apply(text);
    } catch (RuntimeException e) {
      throw new RefusedException(key + " is '" + text + "' but must be " + expected, e);
    }
  }

  long size(String key, long fallback, String min, String max) throws RefusedException {
    return parse(
        key,
        fallback,
        "a size from " + min + " to " + max + ", in bytes or with k, m, g or t",
        text -> {
          long bytes = toBytes(text);
          require(bytes >= toBytes(min) && bytes <= toBytes(max));
          return bytes;
        });
  }

  /**
   * A time needs its unit, since HBase's own keys count milliseconds and people think in seconds.
   */
  long millis(String key, long fallback) throws RefusedException {
    return parse(
        key, fallback, "a time with ms, s, m, h or d, such as 90s", SettingsReader::toMillis);
  }

  /** The words of a list that commas or white space separate. */
  static List<String> words(String text) {
    List<String> words = new ArrayList<>(Arrays.asList(text.split("[,\\s]+", -1)));
    words.removeIf(String::isEmpty);
    require(!words.isEmpty());
    return words;
  }

  static void require(boolean acceptable) {
    if (!acceptable) {
      throw new IllegalArgumentException("not an accepted value");
    }
  }

  /** A mistyped key would otherwise leave its default in force without a word. */
  void refuseUnknownKeys() throws RefusedException {
    for (Map.Entry<String, String> property : conf) {
      String key = property.getKey();
      String lowerCase = key.toLowerCase(Locale.ROOT);
      if (!lowerCase.contains("guard") || known.contains(key)) {
        continue;
      }
      for (String meant : known) {
        if (lettersOf(lowerCase).matches("(hbase(client)?|dev)?" + lettersOf(meant))) {
          throw new RefusedException(key + " is not a setting; spell it exactly as " + meant);
        }
      }
      if (lowerCase.startsWith(PREFIX)) {
        throw new RefusedException(
            key + " is not a setting; the settings are " + String.join(", ", known));
      }
    }
  }

  private static String lettersOf(String key) {
    return key.replaceAll("[^a-z]", "");
  }

  /** Whether the key is there without a value, which {@link #text} takes for unset. */
  boolean isBlank(String key) {
    String text = conf.getTrimmed(key);
    return text != null ? text.isEmpty() : keysLeftEmpty(conf).contains(key);
  }

  /** Hadoop drops a property whose XML has an empty value, unless a copy is told to keep them. */
  private static Set<String> keysLeftEmpty(Configuration conf) {
    Set<String> keys = KEYS_LEFT_EMPTY.get(conf);
    if (keys == null) {
      keys = new TreeSet<>();
      try {
        Configuration copy = new Configuration(conf);
        copy.setAllowNullValueProperties(true);
        copy.reloadConfiguration();
        for (Map.Entry<String, String> property : copy) {
          if (property.getKey().startsWith(PREFIX) && copy.onlyKeyExists(property.getKey())) {
            keys.add(property.getKey());
          }
        }
      } catch (RuntimeException e) {
        LOG.debug("A resource of the configuration cannot be read a second time", e);
      }
      KEYS_LEFT_EMPTY.put(conf, keys);
    }
    return keys;
  }

  /** Parses a time such as {@code 90s}. It throws a runtime exception for anything else. */
  public static long toMillis(String text) {
    Matcher time = TIME.matcher(text.equals("0") ? "0s" : text);
    require(time.matches());
    TimeUnit unit =
        TIME_UNITS[
            Arrays.asList("ms", "s", "m", "h", "d")
                .indexOf(time.group(2).toLowerCase(Locale.ROOT))];
    return new BigDecimal(time.group(1))
        .multiply(BigDecimal.valueOf(unit.toMillis(1)))
        .toBigInteger()
        .longValueExact();
  }

  /** Parses a size such as {@code 20m}. It throws a runtime exception for anything else. */
  public static long toBytes(String text) {
    Matcher size = SIZE.matcher(text);
    require(size.matches());
    String unit = size.group(2);
    // Without a unit, "1.500" is more likely a thousands separator than a fraction of a byte.
    require(unit != null || !size.group(1).contains("."));
    int power = unit == null ? 0 : "kmgt".indexOf(unit.toLowerCase(Locale.ROOT)) + 1;
    return new BigDecimal(size.group(1))
        .multiply(BigDecimal.valueOf(1024).pow(power))
        .toBigInteger()
        .longValueExact();
  }
}
