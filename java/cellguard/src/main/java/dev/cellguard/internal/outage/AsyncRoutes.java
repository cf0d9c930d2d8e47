package dev.cellguard.internal.outage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cellguard.internal.backend.AsyncBackend;
import dev.cellguard.internal.backend.Backend;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.AsyncTableBuilder;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;

/** The stock handles behind one asynchronous table. */
public final class AsyncRoutes implements Routes {
  /** With the tiny pause, about half a second: enough for a move that goes well. */
  private static final int BRISK_ATTEMPTS = 12;

  private final Gates gates;
  private final Budget budget;
  private final AsyncTable<AdvancedScanResultConsumer> plain;
  private final AsyncTable<AdvancedScanResultConsumer> patient;
  private final AsyncTable<AdvancedScanResultConsumer> brisk;
  private final Backend plainBackend;
  private final Backend quickBackend;

  AsyncRoutes(Outages outages, AsyncTableBuilder<AdvancedScanResultConsumer> builder, Budget base) {
    plain = builder.build();
    plainBackend = new AsyncBackend(plain);
    gates = outages.gates(plain.getName());
    budget = base.withTimeoutMs(plain.getOperationTimeout(MILLISECONDS));
    builder.setStartLogErrorsCnt(Integer.MAX_VALUE);
    quickBackend = new AsyncBackend(builder.setMaxAttempts(1).build(), false);
    builder
        .setRetryPause(Budget.PATIENT_PAUSE_MS, MILLISECONDS)
        .setOperationTimeout(
            budget.patientTimeoutMs(plain.getWriteRpcTimeout(MILLISECONDS)), MILLISECONDS);
    patient =
        budget.isBrief() ? plain : builder.setMaxAttempts(budget.patientRetries() + 1).build();
    brisk = builder.setMaxAttempts(BRISK_ATTEMPTS).build();
  }

  /** Returns the table with the user's own options. */
  public AsyncTable<AdvancedScanResultConsumer> stock() {
    return plain;
  }

  @Override
  public Backend plain() {
    return plainBackend;
  }

  @Override
  public Backend quick() {
    return quickBackend;
  }

  @Override
  public Backend patient() {
    return new AsyncBackend(patient);
  }

  @Override
  public ResultScanner scan(Scan scan) {
    return isOneLeg(scan) ? patient.getScanner(scan) : new ResumingScanner(progress(scan), scan);
  }

  /** Starts a scan that outlasts outages. */
  public void scan(Scan scan, AdvancedScanResultConsumer consumer) {
    if (isOneLeg(scan)) {
      patient.scan(scan, consumer);
    } else {
      ScanProgress progress = progress(scan);
      progress.table().scan(scan, new ResumingConsumer(progress, consumer));
    }
  }

  /** Each stock scanner has metrics of its own, so a second leg would make the caller's wrong. */
  private boolean isOneLeg(Scan scan) {
    return budget.isBrief() || scan.isScanMetricsEnabled();
  }

  private ScanProgress progress(Scan scan) {
    Budget scanBudget = budget.withTimeoutMs(plain.getScanTimeout(MILLISECONDS));
    return new ScanProgress(scan, gates, scanBudget, brisk, patient);
  }

  @Override
  public Budget budget() {
    return budget;
  }

  @Override
  public boolean blocks() {
    return false;
  }
}
