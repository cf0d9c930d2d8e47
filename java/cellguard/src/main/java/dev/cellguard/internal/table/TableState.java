package dev.cellguard.internal.table;

import dev.cellguard.internal.messages.ThrottledWarning;
import dev.cellguard.internal.monitor.TableMetrics;
import dev.cellguard.internal.read.TableReader;
import dev.cellguard.internal.write.WriteEncoder;

/** What a connection has learned about one table, for all its handles. */
final class TableState {
  final WriteEncoder encoder;
  final TableReader reader;
  final TableMetrics metrics;
  final AppendCaution appendCaution = new AppendCaution();
  final ConditionDoubts conditionDoubts = new ConditionDoubts();
  final ThrottledWarning unrenewedChunks = new ThrottledWarning();

  /** Whether a {@link LimitProbe} has ended with no word of the server's limit. */
  volatile boolean isPastProbing;

  TableState(WriteEncoder encoder, TableReader reader, TableMetrics metrics) {
    this.metrics = metrics;
    this.encoder = encoder;
    this.reader = reader;
  }
}
