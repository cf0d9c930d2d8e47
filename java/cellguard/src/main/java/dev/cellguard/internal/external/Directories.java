package dev.cellguard.internal.external;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the directories and local files below a root. Each takes its parent's mode and group,
 * whatever the writer's umask, so that the root's own permissions decide who can share it.
 */
final class Directories {
  private static final Logger LOG = LoggerFactory.getLogger(Directories.class);
  private static final int SETGID = 02000;
  private static final int MODE_BITS = 01777;

  private final FileSystem files;
  private final Path root;
  private final FsPermission umask;

  /** {@code files} must apply no umask. The given one is for a root that does not exist yet. */
  Directories(FileSystem files, Path root, FsPermission umask) {
    this.files = files;
    this.root = root;
    this.umask = umask;
  }

  /** Makes a directory unless it is there, and returns its mode. */
  FsPermission ensure(Path directory) throws IOException {
    if (files instanceof RawLocalFileSystem && !Path.WINDOWS) {
      return new FsPermission((short) ensureLocal(directory));
    }
    try {
      return files.getFileStatus(directory).getPermission();
    } catch (FileNotFoundException e) {
      FsPermission mode = isBelowRoot(directory) ? ensure(directory.getParent()) : defaultMode();
      if (!files.mkdirs(directory, mode)) {
        throw new IOException("the store did not create " + directory, e);
      }
      return mode;
    }
  }

  /** Starts a local file without Hadoop, which would run {@code chmod} for it. */
  OutputStream createLocal(Path file, int mode, boolean overwrite) throws IOException {
    File local = local(file);
    if (!local.createNewFile() && !overwrite) {
      throw new FileAlreadyExistsException(local.getPath());
    }
    Files.setAttribute(local.toPath(), "unix:mode", mode);
    return new BufferedOutputStream(new FileOutputStream(local));
  }

  /** Makes a local file, its name and that of each directory up to the root survive a power cut. */
  void syncWithParents(Path file) throws IOException {
    sync(local(file));
    for (Path entry = file; isBelowRoot(entry); entry = entry.getParent()) {
      sync(local(entry.getParent()));
    }
  }

  /** Hadoop knows no setgid bit, and runs a program for each look at a local file's mode. */
  private int ensureLocal(Path directory) throws IOException {
    java.nio.file.Path local = local(directory).toPath();
    if (!Files.isDirectory(local)) {
      int inherited = ensureLocal(directory.getParent());
      try {
        Files.createDirectory(local);
        setModeAndGroup(directory, inherited);
        sync(local(directory.getParent()));
      } catch (FileAlreadyExistsException e) {
        if (!Files.isDirectory(local)) {
          throw new IOException(local + " is not a directory", e);
        }
      }
    }
    return (Integer) Files.getAttribute(local, "unix:mode") & MODE_BITS;
  }

  private void setModeAndGroup(Path directory, int inherited) {
    File local = local(directory);
    try {
      int setgid = (Integer) Files.getAttribute(local.toPath(), "unix:mode") & SETGID;
      if (!isBelowRoot(directory)) {
        Files.setAttribute(local.toPath(), "unix:mode", defaultMode().toShort() | setgid);
        return;
      }
      // With setgid, the files in it get its group too.
      Files.setAttribute(local.toPath(), "unix:mode", inherited | SETGID);
      Object group = Files.getAttribute(local(directory.getParent()).toPath(), "unix:gid");
      Files.setAttribute(local.toPath(), "unix:gid", group);
    } catch (IOException e) {
      LOG.debug("This user or this mount cannot give {} its parent's mode and group", local, e);
    }
  }

  private static void sync(File file) throws IOException {
    try (FileChannel channel = FileChannel.open(file.toPath(), StandardOpenOption.READ)) {
      channel.force(true);
    } catch (IOException e) {
      // Windows opens no directory, and some network mounts have no such call.
      if (!(e instanceof AccessDeniedException) && !"Invalid argument".equals(e.getMessage())) {
        throw e;
      }
    }
  }

  private boolean isBelowRoot(Path path) {
    return path.depth() > root.depth();
  }

  private FsPermission defaultMode() {
    return FsPermission.getDirDefault().applyUMask(umask);
  }

  private File local(Path path) {
    return ((RawLocalFileSystem) files).pathToFile(path);
  }
}
