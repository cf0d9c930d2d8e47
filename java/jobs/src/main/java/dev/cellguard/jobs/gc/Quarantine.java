package dev.cellguard.jobs.gc;

import dev.cellguard.internal.maintenance.ObjectId;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/**
 * The list of one shard's unreachable objects, each with the time when a run first found it so. The
 * objects stay where they are, so a restored backup still reads them. A list that is lost or torn
 * only starts their time anew.
 */
final class Quarantine {
  private Quarantine() {}

  static Map<ObjectId, Long> decode(UUID owner, byte[] list) throws IOException {
    Map<ObjectId, Long> sinceMs = new HashMap<>();
    try (DataInputStream in =
        new DataInputStream(new GZIPInputStream(new ByteArrayInputStream(list)))) {
      while (in.readBoolean()) {
        sinceMs.put(new ObjectId(owner, in.readLong(), in.readLong()), in.readLong());
      }
      // Reading past the end is what checks the stream's CRC.
      return in.read() < 0 ? sinceMs : Map.of();
    } catch (EOFException | ZipException e) {
      return Map.of();
    }
  }

  /** Returns no bytes for no objects. */
  static byte[] encode(Map<ObjectId, Long> sinceMs) throws IOException {
    if (sinceMs.isEmpty()) {
      return new byte[0];
    }
    ByteArrayOutputStream list = new ByteArrayOutputStream();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(list)))) {
      for (Map.Entry<ObjectId, Long> entry : sinceMs.entrySet()) {
        out.writeBoolean(true);
        out.writeLong(entry.getKey().high());
        out.writeLong(entry.getKey().low());
        out.writeLong(entry.getValue());
      }
      out.writeBoolean(false);
    }
    return list.toByteArray();
  }
}
