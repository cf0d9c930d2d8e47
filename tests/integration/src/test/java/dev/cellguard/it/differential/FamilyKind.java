package dev.cellguard.it.differential;

import dev.cellguard.internal.compat.ClientVersion;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.regionserver.BloomType;

/** The family settings that change what HBase keeps or shows. */
enum FamilyKind {
  ONE_VERSION(family -> family),
  THREE_VERSIONS(family -> family.setMaxVersions(3)),
  MIN_VERSIONS(
      family -> family.setMaxVersions(3).setMinVersions(1).setTimeToLive(Timeline.DAY_SECONDS)),
  TTL(
      family ->
          family
              .setMaxVersions(2)
              .setTimeToLive(Timeline.DAY_SECONDS)
              .setBloomFilterType(BloomType.ROWCOL)
              // The server of 3.0.0-beta-1 fails a reversed scan over compressed tags, on any
              // table.
              .setCompressTags(ClientVersion.IS_HBASE_2)
              .setDataBlockEncoding(DataBlockEncoding.FAST_DIFF)),
  KEEP_DELETED(family -> family.setMaxVersions(3).setKeepDeletedCells(KeepDeletedCells.TRUE)),
  KEEP_DELETED_ONE_VERSION(family -> family.setKeepDeletedCells(KeepDeletedCells.TRUE)),
  KEEP_DELETED_UNTIL_TTL(
      family ->
          family
              .setMaxVersions(3)
              .setMinVersions(2)
              .setTimeToLive(Timeline.DAY_SECONDS)
              .setKeepDeletedCells(KeepDeletedCells.TTL)),
  /** The threshold is below every envelope's size, so both tables move the same cells out. */
  MOB(family -> family.setMaxVersions(2).setMobEnabled(true).setMobThreshold(80));

  @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
  private final UnaryOperator<ColumnFamilyDescriptorBuilder> settings;

  FamilyKind(UnaryOperator<ColumnFamilyDescriptorBuilder> settings) {
    this.settings = settings;
  }

  ColumnFamilyDescriptor describe(byte[] name) {
    return settings.apply(ColumnFamilyDescriptorBuilder.newBuilder(name)).build();
  }
}
