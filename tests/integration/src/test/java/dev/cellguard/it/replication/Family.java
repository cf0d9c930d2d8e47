package dev.cellguard.it.replication;

import java.util.Locale;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** The families of the table, which differ in when HBase lets a version go. */
enum Family {
  ONE(1),
  TWO(2),
  KEEPS_DELETED(2),
  /** Only the second site keeps deleted cells. */
  UNEVEN(1),
  EXPIRING(2);

  final byte[] name = Bytes.toBytes(name().toLowerCase(Locale.ROOT));
  final int versions;

  Family(int versions) {
    this.versions = versions;
  }

  ColumnFamilyDescriptor at(Site site) {
    ColumnFamilyDescriptorBuilder family =
        ColumnFamilyDescriptorBuilder.newBuilder(name)
            .setMaxVersions(versions)
            .setScope(HConstants.REPLICATION_SCOPE_GLOBAL);
    if (this == KEEPS_DELETED || (this == UNEVEN && site.name.equals("west"))) {
      family.setKeepDeletedCells(KeepDeletedCells.TRUE);
    }
    if (this == EXPIRING) {
      family.setMinVersions(1).setTimeToLive((int) (Subject.AGE_MS / 1000) + 3);
    }
    return family.build();
  }
}
