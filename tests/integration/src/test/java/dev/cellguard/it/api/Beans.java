package dev.cellguard.it.api;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.hadoop.hbase.TableName;

/** Reads a table's metrics as a JMX client does. */
public final class Beans {
  private Beans() {}

  /** Returns one attribute. */
  public static long read(TableName table, String attribute) throws JMException {
    ObjectName name = new ObjectName("dev.cellguard:type=Table,namespace=default,name=" + table);
    return (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(name, attribute);
  }
}
