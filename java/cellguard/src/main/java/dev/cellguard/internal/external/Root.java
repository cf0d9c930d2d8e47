package dev.cellguard.internal.external;

import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.support.Futures;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.net.URI;
import java.security.PrivilegedExceptionAction;
import java.util.Locale;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;

/**
 * One directory of objects. Every path below it is spelt from numbers, so nothing that an envelope
 * holds can lead out of it. Its file system is opened on first use.
 */
public final class Root implements Closeable {
  /** How many directories a cluster's objects are spread over. */
  public static final int SHARDS = 256;

  private final Path path;
  private final Configuration conf;
  private final User user;
  private volatile @Nullable FileSystem opened;
  private volatile boolean closed;

  /** Work on the root's file system. */
  public interface Call<T extends @Nullable Object> {
    /** Does the work. */
    T on(FileSystem files) throws IOException;
  }

  /** The same without a result. */
  public interface Action {
    /** Does the work. */
    void on(FileSystem files) throws IOException;
  }

  Root(URI uri, Configuration conf, User user) {
    this.path = new Path(uri);
    this.conf = conf;
    this.user = user;
  }

  /** The shard that an object is in. */
  public static int shardOf(WriteId id) {
    return (int) id.low() & (SHARDS - 1);
  }

  /** The directory of everything that one cluster has written. */
  public Path home(UUID owner) {
    return new Path(path, owner.toString().replace("-", ""));
  }

  /** The directory of one shard of a cluster's objects. */
  public Path shard(UUID owner, int shard) {
    return new Path(home(owner), String.format(Locale.ROOT, "%02x", shard));
  }

  /** An object. */
  public Path object(UUID owner, WriteId id) {
    return new Path(shard(owner, shardOf(id)), id.toString());
  }

  /** The directory of the claims that writers hold on objects which no cell names yet. */
  public Path claims(UUID owner) {
    return new Path(home(owner), "writing");
  }

  /** The claim on one object. */
  public Path claim(UUID owner, WriteId id) {
    return new Path(claims(owner), id.toString());
  }

  /** Does work as the connection's user, whichever thread this is. */
  public <T extends @Nullable Object> T call(Call<T> work) throws IOException {
    try {
      return user.runAs((PrivilegedExceptionAction<T>) () -> work.on(files()));
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    } catch (UndeclaredThrowableException e) {
      throw new IOException(e.getCause());
    } catch (RuntimeException | NoClassDefFoundError e) {
      // That is how Hadoop reports an unknown host, or a connector that is not on the class path.
      throw new IOException(e);
    }
  }

  /** The same for work without a result. */
  public void run(Action work) throws IOException {
    call(
        files -> {
          work.on(files);
          return true;
        });
  }

  /** Removes a file, if it is there. */
  public void delete(Path file) throws IOException {
    run(
        files -> {
          if (!files.delete(file, false) && files.exists(file)) {
            throw new IOException("the store did not remove " + file);
          }
        });
  }

  @Override
  public void close() throws IOException {
    closed = true;
    FileSystem files = opened;
    if (files != null) {
      files.close();
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }

  private synchronized FileSystem files() throws IOException {
    if (opened == null && !closed) {
      Configuration own = new Configuration(conf);
      // From Hadoop 3.4.3 S3A's default stream reads ahead by up to gigabytes, on the heap.
      own.setIfUnset("fs.s3a.input.stream.type", "classic");
      // Not the cached instance, which any other part of the program may close.
      opened = FileSystem.newInstance(path.toUri(), own);
    }
    FileSystem files = opened;
    if (files == null || closed) {
      close();
      throw new IOException("The connection is closed");
    }
    // Blocks have checksums of their own, so a .crc file beside each object would be litter.
    return files instanceof LocalFileSystem ? ((LocalFileSystem) files).getRawFileSystem() : files;
  }
}
