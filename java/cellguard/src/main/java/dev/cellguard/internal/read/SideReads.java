package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.internal.filter.StoredFilters;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.jspecify.annotations.Nullable;

/** The further reads that one query needs in a row, made as its caller and with its options. */
final class SideReads {
  private final Backend backend;
  private final Query query;

  SideReads(Backend backend, Query query) {
    this.backend = backend;
    this.query = query;
  }

  boolean isRaw() {
    return query instanceof Scan && ((Scan) query).isRaw();
  }

  /** Starts a read in a cell's row, from the replica that the query may have used. */
  Get inRowOf(Cell cell) {
    Get get = asCaller(new Get(CellUtil.cloneRow(cell)));
    get.setConsistency(query.getConsistency()).setReplicaId(query.getReplicaId());
    return get.setCacheBlocks(
        query instanceof Get ? ((Get) query).getCacheBlocks() : ((Scan) query).getCacheBlocks());
  }

  /** Starts a read of a cell's column. */
  Get columnOf(Cell cell) {
    return asCaller(new Get(CellUtil.cloneRow(cell)))
        .addColumn(CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell));
  }

  /** As {@link ReservedCells#receiptOf}, but whether the label stands is the server's to say. */
  @Nullable Cell receiptOf(Envelope envelope) throws IOException {
    ReservedCells raw = labelAndReceipt(envelope);
    Cell receipt = raw.receiptOf(envelope);
    if (receipt != null || raw.get(envelope.names().receipt) == null) {
      return receipt;
    }
    // A delete marker has no ACL, so a user with only the cell's sees the label that it masks.
    Cell cell = envelope.cell();
    Get label = familyOf(cell).addColumn(CellUtil.cloneFamily(cell), envelope.names().label);
    boolean stands = cells(label).stream().anyMatch(it -> it.getValueLength() > 0);
    return stands ? null : raw.get(envelope.names().receipt);
  }

  /** Whether the row has ever had the write's label, as far as a raw read shows. */
  boolean hasLabel(Envelope envelope) throws IOException {
    return labelAndReceipt(envelope).get(envelope.names().label) != null;
  }

  private ReservedCells labelAndReceipt(Envelope envelope) throws IOException {
    ReservedNames names = envelope.names();
    Get get =
        familyOf(envelope.cell())
            .setFilter(StoredFilters.columns(Arrays.asList(names.label, names.receipt)));
    return new ReservedCells().addAll(cells(RawGet.of(get)));
  }

  /** Whether a read of the present returns this write's envelope, as any version. */
  boolean isCurrent(Envelope envelope) throws IOException {
    return returns(familyOf(envelope.cell()).readAllVersions(), envelope);
  }

  /** Whether a read at the envelope's own timestamp still returns it. */
  boolean isAtItsTimestamp(Envelope envelope) throws IOException {
    Cell cell = envelope.cell();
    return returns(familyOf(cell).setTimestamp(cell.getTimestamp()), envelope);
  }

  List<Cell> cells(Get get) throws IOException {
    Result result = backend.get(get);
    return result.isEmpty() ? Collections.emptyList() : result.listCells();
  }

  <Q extends Query> Q asCaller(Q read) {
    query.getAttributesMap().forEach(read::setAttribute);
    read.setAttribute(RawGet.ATTRIBUTE, null);
    read.setAttribute("scan.attributes.metrics.enable", null);
    read.setPriority(query.getPriority());
    return read;
  }

  private Get familyOf(Cell cell) {
    return asCaller(new Get(CellUtil.cloneRow(cell))).addFamily(CellUtil.cloneFamily(cell));
  }

  /** By a filter, as a sweep asks. Under MIN_VERSIONS a named column shows one version more. */
  private boolean returns(Get get, Envelope envelope) throws IOException {
    byte[] identity = Envelope.identityOf(envelope.cell());
    Filter column =
        StoredFilters.columns(Collections.singleton(CellUtil.cloneQualifier(envelope.cell())));
    return cells(get.setFilter(StoredFilters.keysAndEnvelopes(column))).stream()
        .anyMatch(cell -> Arrays.equals(Envelope.identityOf(cell), identity));
  }
}
