package dev.cellguard.internal.table;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.read.MissingChunkException;
import dev.cellguard.internal.read.Races;
import dev.cellguard.internal.read.ReadPlan;
import dev.cellguard.internal.read.RowResolver;
import dev.cellguard.internal.read.TableReader;
import java.io.IOException;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/** A Get. */
final class GetCall extends Call {
  private final Backend backend;
  private final TableReader reader;
  private ReadPlan plan;
  private @Nullable Races races;
  private boolean isAnswer;

  GetCall(Backend backend, TableReader reader, Get get) {
    super(get);
    this.backend = backend;
    this.reader = reader;
    this.plan = reader.plan(get);
  }

  @Override
  boolean preparesQuickly() {
    return true;
  }

  @Override
  void prepare() {
    request = Request.of(plan.serverGet());
  }

  @Override
  boolean finishesQuickly(Object reply) {
    isAnswer = plan.isAnswer((Result) reply);
    return isAnswer;
  }

  @Override
  Object finish(Object reply) throws IOException {
    try {
      return isAnswer ? reply : RowResolver.answer(reader, backend, plan, (Result) reply);
    } catch (MissingChunkException miss) {
      races = races == null ? new Races(backend.table()) : races;
      races.note(miss);
      plan = reader.plan(new Get((Get) action).setConsistency(Consistency.STRONG).setReplicaId(-1));
      return AGAIN;
    }
  }
}
