package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.ValueInput;
import dev.cellguard.internal.support.Locations;
import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Result;

/** A stream's blocks. It cannot start over when one is missing, so it finds out why and says so. */
final class StreamedBlocks implements ValueInput.Source {
  private final Backend backend;
  private final Query query;
  private final Cell stored;
  private final BlockReader blocks;

  StreamedBlocks(Backend backend, Query query, Cell stored, BlockReader blocks) {
    this.backend = backend;
    this.query = query;
    this.stored = stored;
    this.blocks = blocks;
  }

  @Override
  public void read(int from, int to, byte[] target, int targetOffset) throws IOException {
    try {
      blocks.read(from, to, target, targetOffset);
    } catch (MissingChunkException miss) {
      Get version =
          new Get(CellUtil.cloneRow(stored))
              .addColumn(CellUtil.cloneFamily(stored), CellUtil.cloneQualifier(stored))
              .setTimestamp(stored.getTimestamp());
      query.getAttributesMap().forEach(version::setAttribute);
      Result now = backend.get(version);
      throw now.isEmpty() || !CellUtil.matchingValue(now.rawCells()[0], stored)
          ? new ReplacedException(backend.table(), stored)
          : Locations.corrupt(backend.table(), stored, String.valueOf(miss.getMessage()));
    }
  }

  @Override
  public void close() {
    blocks.close();
  }
}
