package dev.cellguard.internal.maintenance;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.internal.messages.ReadFailures;
import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;

/**
 * A value's chunks or object were not there. They go once the value has been replaced, so this is
 * damage only if the cell, read again, is still the same.
 */
public final class BlocksMissingException extends IOException {
  private static final long serialVersionUID = 1L;

  private final CorruptValueException asDamage;

  BlocksMissingException(TableName table, Cell cell, IOException cause) {
    super(cause.getMessage(), cause);
    this.asDamage = ReadFailures.corruption(table, cell, String.valueOf(cause.getMessage()));
  }

  /** What to report if the cell has not changed. */
  public CorruptValueException asDamage() {
    return asDamage;
  }
}
