package dev.cellguard.jobs.gc;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.ObjectId;
import dev.cellguard.internal.maintenance.ObjectRoot;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.PeerSettings;
import dev.cellguard.jobs.TaskRunner;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.hbase.replication.ReplicationPeerDescription;
import org.apache.hadoop.hbase.security.access.Permission;

/**
 * The half of {@code gc} that removes this cluster's unreachable objects.
 *
 * <p>The order is what makes it safe beside writers: list the objects, then the claims, then mark.
 * An object is claimed before it exists and until its Put is answered. So an object that is listed,
 * and then has no claim, was in its cell before the mark began. No clock decides that.
 *
 * <p>Ids are spilled to disk, and memory holds one of {@link Root#SHARDS} shards at a time.
 */
public final class ObjectCollector {

  private final JobContext context;
  private final TaskRunner runner;
  private final Options options;
  private final ObjectRoot root;
  private final UUID owner;
  private final Set<ObjectId> claimed = new HashSet<>();
  private final List<ObjectId> lapsedClaims = new ArrayList<>();
  private final Set<UUID> markedClusters = new HashSet<>();

  private long objects;
  private long writing;
  private long quarantined;
  private long quarantinedBytes;
  private long due;
  private long dueBytes;
  private long snapshots;

  /** What to do about replication peers, whose copies of a cell name this cluster's object. */
  public enum Peers {
    /** Remove nothing if there are any. */
    REFUSE,
    /** Spare whatever they can reach too. */
    MARK,
    /** They read their own copy of the root. */
    IGNORE
  }

  /**
   * How to collect.
   *
   * @param grace how long an object stays once a run has found it unreachable
   * @param execute false to change nothing
   * @param hbaseRoots where else than under {@code hbase.rootdir} the files of this cluster and its
   *     peers may be
   */
  public record Options(Duration grace, Peers peers, boolean execute, List<String> hbaseRoots) {
    /** Looks for each cluster's files only where its settings say. */
    public Options(Duration grace, Peers peers, boolean execute) {
      this(grace, peers, execute, List.of());
    }
  }

  /** Work that goes between the mark and the first removal. */
  public interface Interlude {
    /** Does the work. If it throws, no object is removed. */
    void run() throws IOException;
  }

  /**
   * What was done, or would be.
   *
   * @param objects how many this cluster had under the root
   * @param writing those that no cell names yet, but a writer has claimed
   * @param quarantined those that are unreachable, for less than the grace so far
   * @param due those past the grace, which {@code execute} removes
   * @param snapshots how many were read, on this cluster and its peers
   */
  public record Totals(
      long objects,
      long writing,
      long quarantined,
      long quarantinedBytes,
      long due,
      long dueBytes,
      long snapshots) {}

  private ObjectCollector(JobContext context, TaskRunner runner, Options options, ObjectRoot root)
      throws IOException {
    this.context = context;
    this.runner = runner;
    this.options = options;
    this.root = root;
    this.owner = context.maintenance().clusterId();
  }

  /** Marks and sweeps, if a root is set. Nothing is removed unless the mark is complete. */
  public static Optional<Totals> run(JobContext context, TaskRunner runner, Options options)
      throws IOException {
    return run(context, runner, options, () -> {});
  }

  /** The same, with other work once nothing more can be refused, whether or not a root is set. */
  public static Optional<Totals> run(
      JobContext context, TaskRunner runner, Options options, Interlude interlude)
      throws IOException {
    ObjectRoot root = context.maintenance().objectRoot().orElse(null);
    if (root == null) {
      interlude.run();
      return Optional.empty();
    }
    return Optional.of(new ObjectCollector(context, runner, options, root).collect(interlude));
  }

  private Totals collect(Interlude interlude) throws IOException {
    try (SpillFile listed = new SpillFile(owner);
        SpillFile reached = new SpillFile(owner)) {
      listObjects(listed);
      listClaims();
      if (objects > 0) {
        mark(context, reached);
      }
      long markedMs = System.currentTimeMillis();
      interlude.run();
      for (int shard = 0; shard < ObjectRoot.SHARDS; shard++) {
        sweep(shard, listed, reached, markedMs);
      }
    }
    if (options.execute()) {
      root.deleteClaims(lapsedClaims);
    }
    return new Totals(objects, writing, quarantined, quarantinedBytes, due, dueBytes, snapshots);
  }

  private void listObjects(SpillFile listed) throws IOException {
    root.listObjects(
        (id, file) -> {
          objects++;
          listed.add(id, file.getLen());
        });
  }

  private void listClaims() throws IOException {
    long lapsedMs = System.currentTimeMillis() - ObjectRoot.CLAIM_LIFE.toMillis();
    root.listClaims(
        (id, file) -> (file.getModificationTime() < lapsedMs ? lapsedClaims : claimed).add(id));
  }

  /** Peers come after their source, since that is the way in which cells travel. */
  private void mark(JobContext cluster, SpillFile reached) throws IOException {
    if (!markedClusters.add(cluster.maintenance().clusterId())) {
      return;
    }
    cluster.requireSight(
        List.of(
            Permission.newBuilder()
                .withActions(Permission.Action.READ, Permission.Action.ADMIN)
                .build()));
    // Before the scan to refuse quickly, and after it for a peer that was added meanwhile.
    peersToMark(cluster);
    snapshots += new ReferenceScan(cluster, runner, owner, options, id -> reached.add(id, 0)).run();
    for (ReplicationPeerDescription peer : peersToMark(cluster)) {
      try (JobContext next =
          JobContext.open(PeerSettings.of(cluster.stock().getConfiguration(), peer))) {
        if (next.maintenance().clusterId().equals(cluster.maintenance().clusterId())) {
          throw new RefusedException(
              ("the address of replication peer " + peer.getPeerId() + " leads to a cluster with")
                  + " this one's id, so the peer cannot be marked; check its cluster key");
        }
        mark(next, reached);
      }
    }
  }

  private List<ReplicationPeerDescription> peersToMark(JobContext cluster) throws IOException {
    List<ReplicationPeerDescription> peers =
        options.peers() == Peers.IGNORE ? List.of() : cluster.peers();
    if (!peers.isEmpty() && options.peers() == Peers.REFUSE) {
      throw new RefusedException(
          ("replication peer " + peers.get(0).getPeerId() + " may still read objects that this")
              + " cluster no longer reaches; choose --peers mark if peers share the root, or"
              + " --peers ignore if each has its own copy");
    }
    return peers;
  }

  private void sweep(int shard, SpillFile listed, SpillFile reached, long markedMs)
      throws IOException {
    Map<ObjectId, Long> unreachable = new HashMap<>();
    listed.forEach(shard, unreachable::put);
    if (unreachable.isEmpty()) {
      return;
    }
    reached.forEach(shard, (id, unused) -> unreachable.remove(id));
    Map<ObjectId, Long> before = Quarantine.decode(owner, root.readQuarantine(shard));
    Map<ObjectId, Long> after = new HashMap<>();
    List<ObjectId> doomed = new ArrayList<>();
    unreachable.forEach(
        (id, bytes) -> {
          long sinceMs = Math.min(markedMs, before.getOrDefault(id, markedMs));
          if (claimed.contains(id)) {
            writing++;
          } else if (markedMs - sinceMs < options.grace().toMillis()) {
            after.put(id, sinceMs);
            quarantined++;
            quarantinedBytes += bytes;
          } else {
            doomed.add(id);
            due++;
            dueBytes += bytes;
          }
        });
    if (options.execute()) {
      root.deleteObjects(doomed);
      if (!after.equals(before)) {
        root.writeQuarantine(shard, Quarantine.encode(after));
      }
    }
  }
}
