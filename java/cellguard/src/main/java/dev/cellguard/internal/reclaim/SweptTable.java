package dev.cellguard.internal.reclaim;

import dev.cellguard.internal.backend.Backend;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Get;

/** What a sweep needs of a table. Calls block. */
public interface SweptTable {
  /** The stock table. */
  Backend backend();

  /** Reads cells with the tags that the default codec hides. */
  List<Cell> readWithTags(Get get) throws IOException;

  /** Whether a cell is an envelope whose blocks were reclaimed. */
  boolean isGone(Cell stored) throws IOException;

  /** Reads a cell's column as a reader would, and so deletes the versions that a reader does. */
  void readPast(Cell gone) throws IOException;
}
