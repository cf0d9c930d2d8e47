package dev.cellguard.jobs.audit;

import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.Sink;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.RandomRowFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** Measures one region, and reports it as one tally. */
final class AuditTask implements RegionTask<TableTally> {
  private static final long serialVersionUID = 1L;

  /** A server sizes a reply by a MOB's reference, so this lets about eight values into one. */
  private static final int MOB_REPLY_BYTES = 2 << 10;

  /** Left alone, a server reads 100 MiB for one reply of lengths, which no throttle can smooth. */
  private static final int THROTTLED_REPLY_ROWS = 100;

  private final Map<String, Plan> plans;
  private final Audit.Options options;
  private final Throttle throttle;

  AuditTask(Map<String, Plan> plans, Audit.Options options) {
    this.plans = plans;
    this.options = options;
    // A server reads through the rows that a sample leaves out, too.
    this.throttle = new Throttle(options.bytesPerSecond() * options.sample());
  }

  @Override
  public void run(JobContext context, RowRange rows, Sink<TableTally> findings) throws IOException {
    Plan plan = Objects.requireNonNull(plans.get(rows.table()));
    TableTally tally = new TableTally(plan, options);
    for (Plan.Family family : plan.families()) {
      BlockCensus census = new BlockCensus(context, rows.tableName());
      context.scan(
          rows.tableName(),
          scan(rows, family),
          cell -> {
            int storedBytes = family.mob() ? cell.getValueLength() : statedLength(cell);
            throttle.pay(tally.see(family.name(), cell, storedBytes));
            census.see(cell, storedBytes);
          });
      tally.addMissing(census.finish());
    }
    findings.accept(tally);
  }

  /** In a MOB family a filter sees references, so only the values themselves tell the truth. */
  private Scan scan(RowRange rows, Plan.Family family) {
    Scan scan = rows.scan().addFamily(Bytes.toBytesBinary(family.name()));
    // Reading is all that the server does here, and a stream would cost it a third more time.
    scan.setReadType(Scan.ReadType.PREAD);
    FilterList filters = new FilterList();
    if (options.sample() < 1) {
      filters.addFilter(new RandomRowFilter((float) options.sample()));
    }
    if (family.mob()) {
      scan.setMaxResultSize(MOB_REPLY_BYTES);
    } else {
      filters.addFilter(StoredParts.lengthsAndEnvelopes());
    }
    if (Double.isFinite(options.bytesPerSecond())) {
      scan.setCaching(THROTTLED_REPLY_ROWS);
    }
    return filters.size() == 0 ? scan : scan.setFilter(filters);
  }

  private static int statedLength(Cell cell) {
    return StoredParts.mayBeEnvelope(cell)
        ? cell.getValueLength()
        : Bytes.toInt(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
  }
}
