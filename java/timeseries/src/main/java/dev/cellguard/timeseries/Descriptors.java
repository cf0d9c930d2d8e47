package dev.cellguard.timeseries;

import dev.cellguard.errors.RefusedException;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.jspecify.annotations.Nullable;

/** Records a layout in a table's descriptor. */
final class Descriptors {
  private static final String LAYOUT = "CELLGUARD_TIMESERIES";

  /** HBase's default splits a server's only region of a table at 256 MB, whatever its limit. */
  private static final String SPLIT_POLICY =
      "org.apache.hadoop.hbase.regionserver.ConstantSizeRegionSplitPolicy";

  private Descriptors() {}

  static TableDescriptor withLayout(TableDescriptor table, String layout) {
    TableDescriptorBuilder builder =
        TableDescriptorBuilder.newBuilder(table).setValue(LAYOUT, layout);
    if (table.getRegionSplitPolicyClassName() == null) {
      builder.setRegionSplitPolicyClassName(SPLIT_POLICY);
    }
    return builder.build();
  }

  static @Nullable String layoutOf(TableDescriptor table) {
    return table.getValue(LAYOUT);
  }

  static RefusedException otherLayout(TableDescriptor table, String wanted) {
    String found = layoutOf(table);
    return new RefusedException(
        found == null
            ? "Table "
                + table.getTableName()
                + " was not created as a time series, so its keys are unknown; use another name"
            : "Table "
                + table.getTableName()
                + " has the layout '"
                + found
                + "' and this client has '"
                + wanted
                + "'; use the table's layout, or another name");
  }
}
