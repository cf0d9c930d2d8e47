package dev.cellguard.internal.external;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.IO_FILE_BUFFER_SIZE_DEFAULT;
import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.IO_FILE_BUFFER_SIZE_KEY;

import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.compat.Configurations;
import dev.cellguard.internal.concurrent.Futures;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;

/**
 * One directory of objects. Every path below it is spelt from numbers, so nothing that an envelope
 * holds can lead out of it. Its file system is opened on first use.
 */
public final class Root implements Closeable {
  /** How many directories a cluster's objects are spread over. */
  public static final int SHARDS = 256;

  /** Of a directory's mode, what its files keep: only their owner ever writes to them. */
  private static final int FILE_MODE_BITS = 0644;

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
    } catch (UndeclaredThrowableException | FSError e) {
      // The local file system reports a full or failing disk as an Error.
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

  /** Starts a file that whoever can read its directory can read. */
  public FSDataOutputStream create(Path file, boolean overwrite) throws IOException {
    return call(
        files -> {
          // S3 has neither modes nor directories, and charges for pretending.
          if ("s3a".equals(files.getUri().getScheme())) {
            return files.create(file, overwrite);
          }
          Directories directories = directories(files);
          int mode = directories.ensure(file.getParent()).toShort() & FILE_MODE_BITS;
          if (files.getClass() == RawLocalFileSystem.class && !Path.WINDOWS) {
            return new FSDataOutputStream(directories.createLocal(file, mode, overwrite), null);
          }
          return files.create(
              file,
              new FsPermission((short) mode),
              overwrite,
              conf.getInt(IO_FILE_BUFFER_SIZE_KEY, IO_FILE_BUFFER_SIZE_DEFAULT),
              files.getDefaultReplication(file),
              files.getDefaultBlockSize(file),
              null);
        });
  }

  /** Closes a file that {@link #create} started, once it would survive a power cut. */
  void finish(Path file, FSDataOutputStream out) throws IOException {
    run(
        files -> {
          if (files instanceof RawLocalFileSystem) {
            // No replica would outlive a power cut here, while the cell that follows might.
            out.hsync();
            directories(files).syncWithParents(file);
          }
          out.close();
        });
  }

  /**
   * Throws unless a file that Hadoop has not found is really absent. Its local file system says the
   * same of one that this user may not read, or that a failing disk does not serve.
   */
  public static void confirmAbsent(FileSystem files, Path file) throws IOException {
    if (files instanceof RawLocalFileSystem) {
      try {
        Files.newByteChannel(((RawLocalFileSystem) files).pathToFile(file).toPath()).close();
      } catch (NoSuchFileException absent) {
        // Any other failure is the true reason.
      }
    }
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

  private Directories directories(FileSystem files) {
    return new Directories(files, path, FsPermission.getUMask(conf));
  }

  private FileSystem open() throws IOException {
    URI uri = path.toUri();
    Configuration own = Configurations.copy(conf);
    // Any part of the program may close what is in Hadoop's cache, where newInstance also puts it.
    own.setBoolean("fs." + uri.getScheme() + ".impl.disable.cache", true);
    FsPermission.setUMask(own, new FsPermission((short) 0));
    // From Hadoop 3.4.3 S3A's default stream reads ahead by up to gigabytes, on the heap.
    own.setIfUnset("fs.s3a.input.stream.type", "classic");
    // A reader hears of an object through HBase, which can be sooner than an Observer NameNode
    // does.
    List<String> services = new ArrayList<>(own.getTrimmedStringCollection("dfs.nameservices"));
    services.add(String.valueOf(uri.getHost()));
    for (String service : services) {
      own.set("dfs.client.failover.observer.auto-msync-period." + service, "0ms");
    }
    return FileSystem.get(uri, own);
  }

  private synchronized FileSystem files() throws IOException {
    if (opened == null && !closed) {
      opened = open();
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
