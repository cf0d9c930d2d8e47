package dev.cellguard.jobs;

import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.external.Root;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import org.apache.hadoop.fs.Path;

/**
 * Since when the objects of one shard have been unreachable. They stay where they are, so a
 * restored backup reads them as ever. A list that is lost or torn only starts their time anew.
 */
final class Quarantine {
  private final Root root;
  private final Path file;

  Quarantine(Root root, UUID owner, int shard) {
    this.root = root;
    this.file = new Path(root.home(owner), "unreachable/" + root.shard(owner, shard).getName());
  }

  Map<WriteId, Long> read() throws IOException {
    return root.call(
        files -> {
          Map<WriteId, Long> sinceMs = new HashMap<>();
          try (InputStream stored = files.open(file);
              DataInputStream in = new DataInputStream(new GZIPInputStream(stored))) {
            while (in.readBoolean()) {
              sinceMs.put(new WriteId(in.readLong(), in.readLong()), in.readLong());
            }
            // Reading past the end is what checks the stream's CRC.
            return in.read() < 0 ? sinceMs : Map.of();
          } catch (FileNotFoundException | EOFException | ZipException e) {
            return Map.of();
          }
        });
  }

  void write(Map<WriteId, Long> sinceMs) throws IOException {
    root.run(
        files -> {
          if (sinceMs.isEmpty()) {
            files.delete(file, false);
            return;
          }
          try (DataOutputStream out =
              new DataOutputStream(
                  new BufferedOutputStream(new GZIPOutputStream(files.create(file, true))))) {
            for (Map.Entry<WriteId, Long> entry : sinceMs.entrySet()) {
              out.writeBoolean(true);
              out.writeLong(entry.getKey().high());
              out.writeLong(entry.getKey().low());
              out.writeLong(entry.getValue());
            }
            out.writeBoolean(false);
          }
        });
  }
}
