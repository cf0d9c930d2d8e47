package dev.cellguard.conformance;

/** Who reads the hook in {@code hbase-site.xml}. */
enum Mode {
  /** The tests' connections alone; the servers are given stock classes. */
  CLIENT,
  /** The servers too, as when one file is deployed everywhere. */
  EVERYWHERE
}
