package dev.cellguard.internal.maintenance;

import dev.cellguard.internal.client.Guards;
import dev.cellguard.internal.external.Root;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.Streams;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.TableDescriptor;

/** The stored side of one guarded connection. It lasts as long as the connection. */
public final class Maintenance {
  /** The length of a stream that states none. */
  public static final long UNKNOWN_LENGTH = Streams.UNKNOWN_LENGTH;

  private final Connection guarded;
  private final Guard guard;

  /** Takes a connection from {@code Cellguard.connect} or {@code Cellguard.wrap}. */
  public Maintenance(Connection guarded) {
    this.guarded = guarded;
    this.guard = Guards.of(guarded);
  }

  /** A file's length as a streamed write takes it, which for a pipe or a device is unknown. */
  public static long lengthOf(Path file) throws IOException {
    return Streams.lengthOf(file);
  }

  /** The connection's settings. */
  public ClientSettings settings() {
    return new ClientSettings(guard.configuration(), guard.settings());
  }

  /** The cluster's id, as the objects that it writes carry it. */
  public UUID clusterId() throws IOException {
    return guard.objects().owner();
  }

  /** The root that objects are written to, if one is set. */
  public Optional<ObjectRoot> objectRoot() throws IOException {
    Root root = guard.objects().root();
    return root == null
        ? Optional.empty()
        : Optional.of(new ObjectRoot(root, clusterId(), guard.workers()));
  }

  /** Reads, checks and replaces the cells of a table as they are stored. */
  public CellEditor cells(TableName table) throws IOException {
    return new CellEditor(Guards.operations(guarded, table));
  }

  /** Removes dead chunks. The caller must have checked that its user sees every cell. */
  public RowCleaner cleaner(TableDescriptor table) throws IOException {
    return new RowCleaner(Guards.operations(guarded, table.getTableName()), table);
  }
}
