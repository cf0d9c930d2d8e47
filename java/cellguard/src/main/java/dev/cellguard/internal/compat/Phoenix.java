package dev.cellguard.internal.compat;

import org.apache.hadoop.hbase.client.TableDescriptor;

/**
 * Apache Phoenix reads cells in its coprocessors, where no envelope can be decoded, and hands its
 * client what it found there as the value. So its tables must never hold one.
 */
public final class Phoenix {
  private Phoenix() {}

  /** Whether a class of this name is part of Phoenix. */
  public static boolean ownsClass(String name) {
    return name.startsWith("org.apache.phoenix.");
  }

  /** Whether Phoenix made the table, or has mapped a view onto it. */
  public static boolean owns(TableDescriptor table) {
    return table.getCoprocessorDescriptors().stream()
        .anyMatch(coprocessor -> ownsClass(coprocessor.getClassName()));
  }
}
