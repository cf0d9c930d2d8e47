package dev.cellguard.internal.external;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.config.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A connection's external roots. It touches none until a value needs it. */
public final class ObjectStore implements Closeable {
  private final @Nullable Root root;
  private final List<Root> readable = new ArrayList<>();
  private final BlockCache cache;
  private final ClusterId clusterId;
  private volatile @Nullable UUID owner;

  /** Asks a cluster who it is. */
  public interface ClusterId {
    /** The id as HBase spells it, or null if it cannot be read. Blocks, and needs no master. */
    @Nullable String get() throws IOException;
  }

  /** Creates a store that acts as {@code user}. */
  public ObjectStore(Settings settings, Configuration conf, User user, ClusterId clusterId) {
    this.root = settings.externalRoot.map(uri -> new Root(uri, conf, user)).orElse(null);
    if (root != null) {
      readable.add(root);
    }
    for (URI fallback : settings.fallbackRoots) {
      readable.add(new Root(fallback, conf, user));
    }
    this.cache = new BlockCache(settings.externalCacheBytes);
    this.clusterId = clusterId;
  }

  /** The root that is written to, if one is set. */
  public @Nullable Root root() {
    return root;
  }

  /** Whether there is any root to read from. */
  public boolean canRead() {
    return !readable.isEmpty();
  }

  /** The owner of the objects that this connection writes. */
  public UUID owner() throws IOException {
    UUID known = owner;
    if (known == null) {
      String id = clusterId.get();
      if (id == null || id.equals(HConstants.CLUSTER_ID_DEFAULT)) {
        throw new IOException(
            "The cluster's id, which names its directory in cellguard.external.root, cannot be"
                + " read; check that HBase has started and that its registry can be reached");
      }
      try {
        known = UUID.fromString(id);
      } catch (IllegalArgumentException setByHand) {
        known = UUID.nameUUIDFromBytes(id.getBytes(UTF_8));
      }
      owner = known;
    }
    return known;
  }

  /** Starts a new object under the root, which must be set. */
  public Upload create() throws IOException {
    return new Upload(requireNonNull(root), owner());
  }

  /** Prepares to read about {@code wantedBytes} of an external envelope's object. */
  public ObjectReader open(Envelope envelope, long wantedBytes) {
    // A read that the cache cannot hold would only push out the ones that it can.
    return new ObjectReader(envelope, readable, cache, cache.canHold(wantedBytes));
  }

  @Override
  public void close() {
    readable.forEach(IOUtils::closeStream);
  }
}
