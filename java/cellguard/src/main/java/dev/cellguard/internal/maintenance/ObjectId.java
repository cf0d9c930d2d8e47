package dev.cellguard.internal.maintenance;

import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.external.Root;
import java.io.Serializable;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Names an object under the external root: the cluster that wrote it, and that write's id. */
public final class ObjectId implements Serializable {
  private static final long serialVersionUID = 1L;

  private final UUID owner;
  private final long high;
  private final long low;

  /** The object of a cluster whose write id has these halves. */
  public ObjectId(UUID owner, long high, long low) {
    this.owner = owner;
    this.high = high;
    this.low = low;
  }

  ObjectId(UUID owner, WriteId id) {
    this(owner, id.high(), id.low());
  }

  /** The cluster that wrote the object, and alone may remove it. */
  public UUID owner() {
    return owner;
  }

  /** The write id's first eight bytes. */
  public long high() {
    return high;
  }

  /** The write id's last eight bytes. */
  public long low() {
    return low;
  }

  /** Which of the {@link ObjectRoot#SHARDS} directories the object is in. */
  public int shard() {
    return Root.shardOf(writeId());
  }

  WriteId writeId() {
    return new WriteId(high, low);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ObjectId
        && high == ((ObjectId) other).high
        && low == ((ObjectId) other).low
        && owner.equals(((ObjectId) other).owner);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(high ^ low);
  }
}
