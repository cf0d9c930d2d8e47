package dev.cellguard.internal.table;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.read.ReadPlan;
import dev.cellguard.internal.read.RowResolver;
import dev.cellguard.internal.read.TableReader;
import java.io.IOException;
import org.apache.hadoop.hbase.client.Get;

/** A Get. */
final class GetCall extends Call {
  private final Backend backend;
  private final TableReader reader;
  private final ReadPlan plan;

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
  boolean finishesQuickly(Reply reply) {
    return plan.isAnswer(reply.row()) && plan.trustsServer(reader);
  }

  @Override
  Reply finish(Reply reply) throws IOException {
    return finishesQuickly(reply)
        ? reply
        : Reply.of(RowResolver.answer(reader, backend, plan, reply.row()));
  }
}
