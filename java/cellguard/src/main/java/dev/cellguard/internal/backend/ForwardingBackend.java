package dev.cellguard.internal.backend;

import java.io.IOException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;

/** A backend that changes only how actions are sent. */
public abstract class ForwardingBackend implements Backend {
  /** The backend that serves everything else. */
  protected abstract Backend delegate();

  @Override
  public TableName table() {
    return delegate().table();
  }

  @Override
  public ResultScanner scan(Scan scan) throws IOException {
    return delegate().scan(scan);
  }

  @Override
  public boolean stopsAtCursors() {
    return delegate().stopsAtCursors();
  }

  @Override
  public RegionInfo regionOf(byte[] row) throws IOException {
    return delegate().regionOf(row);
  }

  @Override
  public boolean mayReplay() {
    return delegate().mayReplay();
  }
}
