package dev.cellguard.internal.external;

import dev.cellguard.internal.codec.WriteId;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.UUID;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A new object, from its first byte until HBase has answered the Put that names it.
 *
 * <p>For all that time no cell may reach the object, so an empty file, its claim, tells {@code gc}
 * to spare it. The claim is made before the object and removed after the answer. One that a dead
 * writer left, or a Put of unknown fate, lapses after {@link #CLAIM_LIFE}.
 */
public final class Upload {
  /** How long after its last renewal a claim is honoured. */
  public static final Duration CLAIM_LIFE = Duration.ofHours(24);

  private static final Logger LOG = LoggerFactory.getLogger(Upload.class);
  private static final long RENEW_AFTER_MS = Duration.ofHours(1).toMillis();

  /** The other half is left for the Put's retries and for clocks that disagree. */
  private static final long TRUST_MS = CLAIM_LIFE.toMillis() / 2;

  /** No stream has it before Hadoop 3.3.1, which also brought {@code abort}. */
  private static final String ABORTABLE = "fs.capability.outputstream.abortable";

  private final Root root;
  private final UUID owner;
  private final WriteId id = WriteId.fresh();
  private @Nullable FSDataOutputStream out;
  private long claimedMs;

  Upload(Root root, UUID owner) {
    this.root = root;
    this.owner = owner;
  }

  /** The object's name. */
  public WriteId id() {
    return id;
  }

  /** The cluster that the object belongs to. */
  public UUID owner() {
    return owner;
  }

  /** Adds a stored block. */
  public void write(ByteBuffer block) throws IOException {
    int offset = block.arrayOffset() + block.position();
    step(files -> stream().write(block.array(), offset, block.remaining()));
  }

  /** Returns once the store has the whole object. */
  public void complete() throws IOException {
    step(
        files -> {
          root.finish(root.object(owner, id), stream());
          keepClaim();
        });
  }

  /** Leaves the object to the cells that name it. Only for when HBase has answered. */
  public void release() {
    tidy(files -> files.delete(root.claim(owner, id), false));
  }

  /** Removes the object. Only for when no Put that names it has been sent. */
  public void discard() {
    FSDataOutputStream started = out;
    if (claimedMs != 0) {
      tidy(
          files -> {
            // Closing would complete an upload to S3, and a versioned bucket would keep it.
            if (started != null && started.hasCapability(ABORTABLE)) {
              started.abort();
            }
            IOUtils.closeStream(started);
            files.delete(root.object(owner, id), false);
            files.delete(root.claim(owner, id), false);
          });
    }
  }

  private FSDataOutputStream stream() throws IOException {
    keepClaim();
    if (out == null) {
      out = root.create(root.object(owner, id), false);
    }
    return out;
  }

  private void keepClaim() throws IOException {
    long nowMs = System.currentTimeMillis();
    if (out != null && nowMs - claimedMs > TRUST_MS) {
      throw new IOException("the upload stood still for so long that gc may have removed it");
    }
    if (nowMs - claimedMs > RENEW_AFTER_MS) {
      // Appending, setting times and renaming are not on offer in every store.
      root.create(root.claim(owner, id), true).close();
      claimedMs = nowMs;
    }
  }

  private void step(Root.Action work) throws IOException {
    try {
      root.run(work);
    } catch (IOException e) {
      if (e instanceof InterruptedIOException && Thread.currentThread().isInterrupted()) {
        throw e;
      }
      throw new Failure("the upload to " + root + " (cellguard.external.root) failed: " + e, e);
    }
  }

  private void tidy(Root.Action work) {
    // An interrupt is a common reason to be here, and would make each call to the store fail.
    boolean interrupted = Thread.interrupted();
    try {
      root.run(work);
    } catch (IOException e) {
      LOG.debug("Leaving what remains of upload {} to gc", id, e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The store did not take the object, and so nothing was sent to HBase. */
  public static final class Failure extends DoNotRetryIOException {
    private static final long serialVersionUID = 1L;

    Failure(String message, Throwable cause) {
      super(message, cause);
    }
  }
}
