package dev.cellguard.internal.config;

import static java.util.stream.Collectors.toList;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.internal.compat.Configurations;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Cellguard's settings and the HBase settings that bear on them. See docs/settings.md. */
public final class Settings {
  /** The key that makes {@code ConnectionFactory} return a guarded connection. */
  public static final String SYNC_HOOK = "hbase.client.connection.impl";

  /** The same for the asynchronous client. */
  public static final String ASYNC_HOOK = "hbase.client.async.connection.impl";

  /** HBase's default cell limit, on clients and servers alike. */
  public static final int DEFAULT_CELL_LIMIT_BYTES = 10 << 20;

  /** Largest cell written, or 0 to follow HBase's limits alone. */
  public final long thresholdBytes;

  /** Largest value written, and the most that one row of a read may decode. */
  public final long valueMaxBytes;

  /** The share of the cell limit at which a plain cell is warned about. */
  public final double warnRatio;

  /** Whether blocks are compressed where that pays. */
  public final boolean compress;

  /** The wanted true length of a block. */
  public final long chunkBytes;

  /** Most stored bytes of one value in its row. */
  public final long inRowMaxBytes;

  /** Largest value written from a stream. Only a stated {@code cellguard.value.max} binds it. */
  public final long streamMaxBytes;

  /** Where objects are written. */
  public final Optional<URI> externalRoot;

  /** Read-only copies of the root, in the order in which they are tried. */
  public final List<URI> fallbackRoots;

  /** The stored size above which a value goes to the root. */
  public final long externalThresholdBytes;

  /** Most bytes of objects that a connection keeps for repeated reads. */
  public final long externalCacheBytes;

  /** Custom filter classes that their user vouches never read a value. */
  public final Set<String> blindFilters;

  /** The part of HBase that the connection serves, if that bears on what it may write. */
  public final HostProgram program;

  /** The longest wait for a region, if the user's retries and pause are not to decide it. */
  public final OptionalLong outageWaitMs;

  /** The bytes that a mutator holds before {@code mutate} waits. */
  public final long backlogBytes;

  /** Whether the user chose {@link #backlogBytes}, and so has the heap for it. */
  public final boolean isBacklogStated;

  /** Where mutators log their writes, or null. */
  public final @Nullable Path spoolDirectory;

  /** The age past which a spooled write is not replayed. */
  public final long spoolMaxAgeMs;

  /** The stock client's cell limit. Zero or less is off. */
  public final int clientCellLimitBytes;

  /** The cell limit that the configuration gives servers. They may have another. */
  public final long statedServerCellLimitBytes;

  /** The largest request that a server takes. */
  public final long requestMaxBytes;

  /** How long a server keeps an idle scanner. */
  public final long scannerTimeoutMs;

  /** How many bytes a reply to a scan holds, unless the scan says. */
  public final long scannerResultBytes;

  /** Whether a blocking scanner fetches ahead, unless its Scan says otherwise. */
  public final boolean scannerPrefetches;

  private final Predicate<TableName> writeTables;

  /** Reads the settings, refusing a bad value, an unknown key or an unsupported client by name. */
  public Settings(Configuration conf) throws RefusedException {
    ClientVersion.requireSupported();
    SettingsReader reader = new SettingsReader(conf);
    thresholdBytes = reader.size("cellguard.threshold", 0, "1k", "2g");
    valueMaxBytes = reader.size("cellguard.value.max", 1L << 30, "1", "1024t");
    chunkBytes = reader.size("cellguard.chunk.size", 1000 << 10, "1k", "64m");
    inRowMaxBytes = reader.size("cellguard.inrow.max", 64 << 20, "1k", "2g");
    streamMaxBytes = reader.text("cellguard.value.max") == null ? Long.MAX_VALUE : valueMaxBytes;
    externalRoot =
        reader.parse(
            "cellguard.external.root",
            Optional.empty(),
            "one URI with a scheme and a full path, such as hdfs://cluster/cellguard or, with three"
                + " slashes, file:///mnt/cellguard",
            text -> Optional.of(toRoot(text)));
    fallbackRoots =
        reader.parse(
            "cellguard.external.fallback.roots",
            Collections.emptyList(),
            "URIs such as hdfs://cluster/cellguard or file:///mnt/cellguard, separated by commas",
            text ->
                Arrays.stream(text.split("\\s*[,\\n]\\s*"))
                    .map(Settings::toRoot)
                    .collect(toList()));
    externalThresholdBytes = reader.size("cellguard.external.threshold", 20 << 20, "1", "2g");
    externalCacheBytes = reader.size("cellguard.external.cache", 0, "0", "1t");
    warnRatio =
        reader.parse("cellguard.warn.ratio", 0.8, "above 0 and at most 1", Settings::toRatio);
    compress = reader.parse("cellguard.compression", true, "zstd or none", Settings::isZstd);
    if (reader.isBlank("cellguard.write.tables")) {
      throw new RefusedException(
          "cellguard.write.tables is empty, which may mean no table or every one; write none or *");
    }
    writeTables =
        reader.parse(
            "cellguard.write.tables",
            table -> true,
            "*, none, or a list of tables and of namespaces written as name:*",
            Settings::toTables);
    program = HostProgram.of(conf);
    blindFilters =
        reader.parse(
            "cellguard.filters.blind",
            Collections.emptySet(),
            "a list of class names",
            text -> new HashSet<>(SettingsReader.words(text)));
    long waitMs = reader.millis("cellguard.outage.wait", -1);
    outageWaitMs = waitMs < 0 ? OptionalLong.empty() : OptionalLong.of(waitMs);
    backlogBytes = reader.size("cellguard.mutator.backlog", 64 << 20, "1k", "1t");
    isBacklogStated = reader.text("cellguard.mutator.backlog") != null;
    spoolDirectory =
        reader
            .parse(
                "cellguard.spool.dir",
                Optional.<Path>empty(),
                "the absolute path of one local directory",
                Settings::toDirectory)
            .orElse(null);
    spoolMaxAgeMs = reader.millis("cellguard.spool.max.age", TimeUnit.DAYS.toMillis(1));
    reader.refuseUnknownKeys();

    clientCellLimitBytes = conf.getInt("hbase.client.keyvalue.maxsize", DEFAULT_CELL_LIMIT_BYTES);
    statedServerCellLimitBytes =
        conf.getLong("hbase.server.keyvalue.maxsize", DEFAULT_CELL_LIMIT_BYTES);
    requestMaxBytes = conf.getInt("hbase.ipc.max.request.size", 256 << 20);
    scannerPrefetches = conf.getBoolean(Scan.HBASE_CLIENT_SCANNER_ASYNC_PREFETCH, false);
    scannerResultBytes =
        conf.getLong(
            HConstants.HBASE_CLIENT_SCANNER_MAX_RESULT_SIZE_KEY,
            HConstants.DEFAULT_HBASE_CLIENT_SCANNER_MAX_RESULT_SIZE);
    scannerTimeoutMs =
        conf.getLong(
            HConstants.HBASE_CLIENT_SCANNER_TIMEOUT_PERIOD,
            HConstants.DEFAULT_HBASE_CLIENT_SCANNER_TIMEOUT_PERIOD);
  }

  /** A copy that gives stock connections. An unset hook would come back with the next reload. */
  public static Configuration withoutHooks(Configuration conf) {
    Configuration stock = Configurations.copy(conf);
    replaceHook(
        stock,
        SYNC_HOOK,
        ClientVersion.IS_HBASE_2 ? "ConnectionImplementation" : "ConnectionOverAsyncConnection");
    replaceHook(stock, ASYNC_HOOK, "AsyncConnectionImpl");
    return stock;
  }

  /** Whether the table may be given envelopes. */
  public boolean mayWrite(TableName table) {
    return writeTables.test(table);
  }

  private static void replaceHook(Configuration conf, String hook, String stockClass) {
    if (conf.getTrimmed(hook, "").startsWith("dev.cellguard.")) {
      conf.set(hook, ClientInternals.type(stockClass).getName());
    }
  }

  private static double toRatio(String text) {
    double ratio = new BigDecimal(text).doubleValue();
    SettingsReader.require(ratio > 0 && ratio <= 1);
    return ratio;
  }

  /** A relative path would name another spool, and leave writes behind, when the program moves. */
  private static Optional<Path> toDirectory(String text) {
    Path path = text.startsWith("file:") ? Paths.get(URI.create(text)) : Paths.get(text);
    SettingsReader.require(path.isAbsolute() && !text.matches("(?s).*,\\s*(file:)?/.*"));
    return Optional.of(path);
  }

  /** Without a scheme, clients with different default file systems would each have their own. */
  private static URI toRoot(String text) {
    URI uri = new org.apache.hadoop.fs.Path(text + "/").toUri();
    SettingsReader.require(uri.getScheme() != null && uri.getPath().startsWith("/"));
    // A second URI would otherwise pass for a directory name.
    SettingsReader.require(!uri.getPath().matches(".*[,\\s]\\w+:/.*"));
    String scheme = uri.getScheme().toLowerCase(Locale.ROOT);
    // In file://mnt/cellguard, mnt is a host. In s3a:/bucket/cellguard, there is no bucket.
    SettingsReader.require(!scheme.equals(uri.getAuthority() == null ? "s3a" : "file"));
    return URI.create(scheme + uri.toString().substring(scheme.length()));
  }

  private static boolean isZstd(String text) {
    SettingsReader.require(text.equalsIgnoreCase("zstd") || text.equalsIgnoreCase("none"));
    return text.equalsIgnoreCase("zstd");
  }

  private static Predicate<TableName> toTables(String text) {
    Predicate<TableName> tables = table -> false;
    if (text.equalsIgnoreCase("none")) {
      return tables;
    }
    for (String word : SettingsReader.words(text)) {
      if (word.equals("*")) {
        tables = table -> true;
      } else if (word.endsWith(":*")) {
        String namespace = word.substring(0, word.length() - 2);
        TableName.isLegalNamespaceName(Bytes.toBytes(namespace));
        tables = tables.or(table -> table.getNamespaceAsString().equals(namespace));
      } else {
        tables = tables.or(TableName.valueOf(word)::equals);
      }
    }
    return tables;
  }
}
