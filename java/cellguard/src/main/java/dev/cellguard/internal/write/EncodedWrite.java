package dev.cellguard.internal.write;

import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.backend.RoomyCell;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.external.Upload;
import dev.cellguard.internal.monitor.TableMetrics;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import dev.cellguard.metrics.Metric;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** An action whose large values are coded. It can be put into stored form any number of times. */
public final class EncodedWrite {
  private final Row action;
  private @Nullable IdentityHashMap<Cell, EncodedValue> values;

  /** Noted while the cells are in the processor's cache, which they have left by the reply. */
  private int[] plainLengths = new int[4];

  private int plainCount;

  EncodedWrite(Row action) {
    this.action = action;
  }

  /** Notes a value that a Put stores as it is. */
  void keep(Cell cell) {
    if (plainCount == plainLengths.length) {
      plainLengths = Arrays.copyOf(plainLengths, 2 * plainCount);
    }
    plainLengths[plainCount++] = cell.getValueLength();
  }

  void replace(Cell cell, EncodedValue value) {
    if (values == null) {
      values = new IdentityHashMap<>();
    }
    values.put(cell, value);
  }

  /** The objects that the action's cells name. They are complete, and still claimed. */
  public List<Upload> uploads() {
    if (values == null) {
      return Collections.emptyList();
    }
    return values.values().stream()
        .map(EncodedValue::upload)
        .filter(Objects::nonNull)
        .collect(Collectors.toList());
  }

  /** Whether any value goes into chunks. */
  public boolean hasChunks() {
    return values != null
        && values.values().stream().anyMatch(it -> it.placement() == Placement.CHUNKS);
  }

  /** The caller's cells that envelopes stand in for. */
  public Set<Cell> encodedCells() {
    return values == null ? Collections.emptySet() : values.keySet();
  }

  /** Records the size and placement of each value that the action puts. */
  public void report(TableMetrics metrics) {
    long plainBytes = 0;
    for (int i = 0; i < plainCount; i++) {
      metrics.record(Metric.VALUE_BYTES, plainLengths[i]);
      plainBytes += plainLengths[i];
    }
    if (plainBytes > 0) {
      metrics.record(Metric.PLAIN_BYTES, plainBytes);
    }
    if (values != null) {
      for (EncodedValue value : values.values()) {
        metrics.record(Metric.VALUE_BYTES, value.valueBytes());
        metrics.record(bytesIn(value.placement()), value.valueBytes());
      }
    }
  }

  /** The request to send. It holds the caller's own action when nothing needed coding. */
  public Request toRequest() {
    IdentityHashMap<Cell, EncodedValue> coded = values;
    if (coded == null) {
      return Request.of(action);
    }
    return Request.renewable(
        () -> {
          List<Mutation> stored = new ArrayList<>();
          for (Mutation mutation : Actions.mutationsOf(action)) {
            stored.add(mutation instanceof Put ? store((Put) mutation, coded) : mutation);
          }
          return Actions.withMutations(action, stored);
        });
  }

  private static Metric bytesIn(Placement placement) {
    return placement == Placement.INLINE
        ? Metric.INLINE_BYTES
        : placement == Placement.CHUNKS ? Metric.CHUNKED_BYTES : Metric.EXTERNAL_BYTES;
  }

  /** Cells keep their order, because the last of two for one column and timestamp wins. */
  private static Put store(Put put, IdentityHashMap<Cell, EncodedValue> coded) {
    NavigableMap<byte[], List<Cell>> families = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    for (Map.Entry<byte[], List<Cell>> family : put.getFamilyCellMap().entrySet()) {
      List<Cell> stored = new ArrayList<>();
      for (Cell cell : family.getValue()) {
        EncodedValue value = coded.get(cell);
        stored.addAll(value == null ? Collections.singletonList(cell) : value.cells());
      }
      families.put(family.getKey(), stored);
    }
    Put stored = new Put(put.getRow(), put.getTimestamp(), families);
    RoomyCell.lead(stored);
    return Copies.withOptions(stored, put);
  }
}
