package dev.cellguard.spark;

import dev.cellguard.jobs.Sink;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * One region's findings and how its task ended, compressed for the way to the driver.
 *
 * <p>A failure travels as a result. HBase's client has retried it already, and the driver should
 * give the findings before it, the message and the exit code that the command line would.
 */
final class Parcel {
  /** A stream remembers every object that it has carried, until it is reset. */
  private static final int FINDINGS_PER_RESET = 256;

  /** A task, bound to its region. */
  interface Source<F> {
    void run(Sink<F> findings) throws IOException;
  }

  private record End(@Nullable IOException failure) implements Serializable {}

  private Parcel() {}

  static <F extends Serializable> byte[] pack(Source<F> source) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(new GZIPOutputStream(bytes))) {
      out.writeObject(end(source, out));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Passes the findings on, and then throws what the task threw. */
  @SuppressWarnings({"unchecked", "BanSerializableRead"}) // This job's own executor packed them.
  static <F> void unpack(byte[] parcel, Sink<F> findings) throws IOException {
    try (ObjectInputStream in =
        new ObjectInputStream(new GZIPInputStream(new ByteArrayInputStream(parcel)))) {
      Object next = in.readObject();
      for (; !(next instanceof End); next = in.readObject()) {
        findings.accept((F) next);
      }
      IOException failure = ((End) next).failure();
      if (failure != null) {
        throw failure;
      }
    } catch (ClassNotFoundException e) {
      throw new IOException("An executor has a class that the driver lacks: " + e.getMessage(), e);
    }
  }

  private static <F> End end(Source<F> source, ObjectOutputStream out) {
    long[] written = {0};
    try {
      source.run(
          finding -> {
            out.writeUnshared(finding);
            if (++written[0] % FINDINGS_PER_RESET == 0) {
              out.reset();
            }
          });
      return new End(null);
    } catch (IOException e) {
      return new End(portable(e));
    }
  }

  /** Some of HBase's exceptions hold the rows that failed, which cannot be serialised. */
  private static IOException portable(IOException failure) {
    try (ObjectOutputStream trial = new ObjectOutputStream(OutputStream.nullOutputStream())) {
      trial.writeObject(failure);
      return failure;
    } catch (IOException notSerializable) {
      IOException copy = new IOException(failure.toString());
      copy.setStackTrace(failure.getStackTrace());
      return copy;
    }
  }
}
