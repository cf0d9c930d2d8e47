package dev.cellguard.internal.maintenance;

import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.concurrent.Workers;
import dev.cellguard.internal.external.Root;
import dev.cellguard.internal.external.Upload;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.io.IOUtils;

/**
 * One cluster's files under the external root: its objects, the claims of writers whose objects no
 * cell names yet, and gc's quarantine lists. Calls act as the connection's user.
 */
public final class ObjectRoot {
  /** How many directories a cluster's objects are spread over. */
  public static final int SHARDS = Root.SHARDS;

  /** How long a claim counts after its writer last renewed it. */
  public static final Duration CLAIM_LIFE = Upload.CLAIM_LIFE;

  private static final int PARALLEL_DELETES = 16;

  private final Root root;
  private final UUID owner;
  private final Workers workers;

  /** Takes the entries of a listing one by one. */
  public interface Visitor {
    /** Takes one object, or the claim on one. */
    void visit(ObjectId id, FileStatus file) throws IOException;
  }

  ObjectRoot(Root root, UUID owner, Workers workers) {
    this.root = root;
    this.owner = owner;
    this.workers = workers;
  }

  /** Where an object of any cluster is, or would be. */
  public Path path(ObjectId id) {
    return root.object(id.owner(), id.writeId());
  }

  /** Whether an object of any cluster is there. */
  public boolean exists(ObjectId id) throws IOException {
    return root.call(
        files -> {
          boolean found = files.exists(path(id));
          if (!found) {
            Root.confirmAbsent(files, path(id));
          }
          return found;
        });
  }

  /** Lists the cluster's objects. */
  public void listObjects(Visitor visitor) throws IOException {
    for (int index = 0; index < SHARDS; index++) {
      int shard = index;
      list(
          root.shard(owner, shard),
          (id, file) -> {
            if (id.shard() == shard) {
              visitor.visit(id, file);
            }
          });
    }
  }

  /** Lists the claims of the cluster's writers. */
  public void listClaims(Visitor visitor) throws IOException {
    list(root.claims(owner), visitor);
  }

  /** Removes those of the objects that are there. */
  public void deleteObjects(List<ObjectId> ids) throws IOException {
    delete(ids, id -> root.object(owner, id.writeId()));
  }

  /** Removes those of the claims that are there. */
  public void deleteClaims(List<ObjectId> ids) throws IOException {
    delete(ids, id -> root.claim(owner, id.writeId()));
  }

  /** The bytes of a shard's quarantine list, which are none if it has no list. */
  public byte[] readQuarantine(int shard) throws IOException {
    return root.call(
        files -> {
          try (FSDataInputStream in = files.open(quarantine(shard))) {
            return IOUtils.readFullyToByteArray(in);
          } catch (FileNotFoundException e) {
            return new byte[0];
          }
        });
  }

  /** Replaces a shard's quarantine list, or removes it if there are no bytes. */
  public void writeQuarantine(int shard, byte[] list) throws IOException {
    // The last list may be another user's, whose files can be removed but not overwritten.
    root.delete(quarantine(shard));
    if (list.length == 0) {
      return;
    }
    root.run(
        files -> {
          try (OutputStream out = root.create(quarantine(shard), true)) {
            out.write(list);
          }
        });
  }

  private Path quarantine(int shard) {
    return new Path(root.home(owner), "unreachable/" + root.shard(owner, shard).getName());
  }

  private void delete(List<ObjectId> ids, Function<ObjectId, Path> file) throws IOException {
    workers.forEach(ids.size(), PARALLEL_DELETES, index -> root.delete(file.apply(ids.get(index))));
  }

  /** Whatever is not a file named like an id is somebody else's. */
  private void list(Path directory, Visitor visitor) throws IOException {
    root.run(
        files -> {
          RemoteIterator<FileStatus> entries;
          try {
            entries = files.listStatusIterator(directory);
            // An object store says only now that there is no such directory.
            entries.hasNext();
          } catch (FileNotFoundException e) {
            Root.confirmAbsent(files, directory);
            return;
          }
          while (entries.hasNext()) {
            FileStatus file = entries.next();
            WriteId id = WriteId.parse(file.getPath().getName());
            if (id != null && file.isFile()) {
              visitor.visit(new ObjectId(owner, id), file);
            }
          }
        });
  }
}
