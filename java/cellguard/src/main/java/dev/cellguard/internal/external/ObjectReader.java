package dev.cellguard.internal.external;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.concurrent.Workers;
import java.io.Closeable;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Decodes blocks of one object, from the first root that has a sound copy of each.
 *
 * <p>Blocks are fetched one at a time and in order, as object stores need, and decoded in parallel.
 */
public final class ObjectReader implements Closeable {
  private final Envelope envelope;
  private final List<Root> roots;
  private final BlockCache cache;
  private final boolean fillsCache;

  /** Why each root before the current one was given up. Its size is the current root's index. */
  private final List<IOException> failures = new ArrayList<>();

  private @Nullable FSDataInputStream in;
  private boolean closed;

  ObjectReader(Envelope envelope, List<Root> roots, BlockCache cache, boolean fillsCache) {
    this.envelope = envelope;
    this.roots = roots;
    this.cache = cache;
    this.fillsCache = fillsCache;
  }

  /**
   * Writes the true bytes of the blocks from {@code from} up to {@code to} into {@code target}.
   *
   * @throws FileNotFoundException if no root has the object
   * @throws CorruptValueException if every copy that there is is damaged
   */
  public void read(int from, int to, byte[] target, int targetOffset, Workers workers)
      throws IOException {
    AtomicInteger next = new AtomicInteger(from);
    workers.forEach(
        to - from,
        Workers.CODERS,
        unused -> {
          Block block;
          synchronized (this) {
            int index = next.getAndIncrement();
            int offset = (int) (envelope.blockStart(index) - envelope.blockStart(from));
            block = new Block(index, target, targetOffset + offset);
            block.fetch();
          }
          block.decode();
        });
  }

  @Override
  public synchronized void close() {
    closed = true;
    closeCopy();
  }

  private void closeCopy() {
    IOUtils.closeStream(in);
    in = null;
  }

  private synchronized void giveUp(int rootIndex, IOException why) {
    if (rootIndex == failures.size()) {
      Path copy = path(rootIndex);
      String reason = String.valueOf(why.getMessage());
      IOException described =
          why instanceof FileNotFoundException
              ? new FileNotFoundException("the object " + copy + " is missing")
              : why instanceof EOFException
                  ? new CorruptValueException("the object " + copy + " is cut short")
                  : why instanceof CorruptValueException
                      ? new CorruptValueException("in the object " + copy + ", " + reason)
                      : new IOException("the store did not serve " + copy + ": " + why, why);
      failures.add(described);
      closeCopy();
    }
  }

  /** A value is only called lost when every root has answered. */
  private IOException allFailed() {
    List<String> reasons = new ArrayList<>();
    failures.forEach(failure -> reasons.add(String.valueOf(failure.getMessage())));
    String message = String.join("; ", reasons);
    boolean damaged = false;
    for (IOException failure : failures) {
      if (failure instanceof CorruptValueException) {
        damaged = true;
      } else if (!(failure instanceof FileNotFoundException)) {
        return new IOException(message, failure.getCause());
      }
    }
    return damaged ? new CorruptValueException(message) : new FileNotFoundException(message);
  }

  private Path path(int rootIndex) {
    return roots.get(rootIndex).object(envelope.owner(), envelope.id());
  }

  private final class Block {
    private static final int CACHED = -1;

    private final int index;
    private final byte[] target;
    private final int offset;
    private byte[] stored = {};
    private int rootIndex;

    Block(int index, byte[] target, int offset) {
      this.index = index;
      this.target = target;
      this.offset = offset;
    }

    void fetch() throws IOException {
      byte[] cached = cache.get(envelope, index);
      if (cached == null) {
        fetchFromRoots();
      } else {
        rootIndex = CACHED;
        stored = cached;
      }
    }

    void decode() throws IOException {
      while (true) {
        try {
          envelope.decode(index, ByteBuffer.wrap(stored), target, offset);
          if (fillsCache) {
            cache.put(envelope, index, stored);
          }
          return;
        } catch (CorruptValueException e) {
          giveUp(rootIndex, e);
          fetchFromRoots();
        }
      }
    }

    private void fetchFromRoots() throws IOException {
      synchronized (ObjectReader.this) {
        while (!closed && failures.size() < roots.size()) {
          rootIndex = failures.size();
          try {
            roots.get(rootIndex).run(this::fetchFrom);
            return;
          } catch (IOException e) {
            giveUp(rootIndex, e);
          }
        }
        throw closed ? new IOException("the read was closed") : allFailed();
      }
    }

    private void fetchFrom(FileSystem files) throws IOException {
      if (in == null) {
        try {
          in = files.open(path(rootIndex));
        } catch (FileNotFoundException e) {
          Root.confirmAbsent(files, path(rootIndex));
          throw e;
        }
      }
      if (in.getPos() != envelope.storedStart(index)) {
        in.seek(envelope.storedStart(index));
      }
      stored = new byte[envelope.storedBytes(index)];
      in.readFully(stored, 0, stored.length);
      if (index == envelope.blockCount() - 1 && in.read() >= 0) {
        throw new CorruptValueException("bytes follow the last block");
      }
    }
  }
}
