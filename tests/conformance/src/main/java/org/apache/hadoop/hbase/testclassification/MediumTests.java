package org.apache.hadoop.hbase.testclassification;

/** A JUnit category that HBase's tests name but its test jars do not hold. */
public interface MediumTests {}
