package dev.cellguard.testing;

import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local file system without permissions. Lacking its native library, Hadoop forks {@code chmod}
 * for every file it creates, which is most of what a new table or a flush costs.
 */
final class QuickLocalFileSystem extends LocalFileSystem {
  QuickLocalFileSystem() {
    super(
        new RawLocalFileSystem() {
          @Override
          public void setPermission(Path path, FsPermission permission) {
            // The data lies in a temporary directory that only its owner can enter.
          }
        });
  }
}
