package dev.cellguard.internal.table;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.filter.CustomFilters;
import dev.cellguard.internal.read.EnvelopeSearch;
import dev.cellguard.internal.read.TableReader;
import java.io.IOException;
import org.apache.hadoop.hbase.client.Get;
import org.jspecify.annotations.Nullable;

/**
 * A Get whose filter has a custom part that may read values. The server runs it over plain cells,
 * and that answer stands unless a search finds an envelope. Then the client replays the filter.
 */
final class CustomFilterGet extends Call {
  private enum Step {
    ON_SERVER,
    SEARCH,
    ON_CLIENT
  }

  private final GetCall onServer;
  private final GetCall onClient;
  private Step step = Step.ON_SERVER;
  private @Nullable Reply serversAnswer;

  CustomFilterGet(Backend backend, TableReader reader, Get get) {
    super(get);
    Get hopeful = new Get(get).setFilter(CustomFilters.overPlainCells(get.getFilter()));
    this.onServer = new GetCall(backend, reader, hopeful);
    this.onClient = new GetCall(backend, reader, get);
  }

  @Override
  boolean preparesQuickly() {
    return true;
  }

  @Override
  void prepare() {
    if (step == Step.SEARCH) {
      request = Request.of(EnvelopeSearch.after((Get) action));
    } else {
      GetCall call = step == Step.ON_SERVER ? onServer : onClient;
      call.prepare();
      request = call.request;
    }
  }

  @Override
  boolean finishesQuickly(Reply reply) {
    return step == Step.ON_SERVER
        || (step == Step.SEARCH && onServer.finishesQuickly(requireNonNull(serversAnswer)));
  }

  @Override
  @Nullable Reply finish(Reply reply) throws IOException {
    if (step == Step.ON_CLIENT) {
      return onClient.finish(reply);
    } else if (step == Step.ON_SERVER) {
      serversAnswer = reply;
      step = Step.SEARCH;
    } else if (reply.row().isEmpty()) {
      return onServer.finish(requireNonNull(serversAnswer));
    } else {
      step = Step.ON_CLIENT;
    }
    return null;
  }
}
