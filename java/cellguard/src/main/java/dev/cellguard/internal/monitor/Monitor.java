package dev.cellguard.internal.monitor;

import dev.cellguard.metrics.Metric;
import dev.cellguard.metrics.MetricsListener;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.hadoop.hbase.TableName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The metrics of this copy of the library. They are registered with JMX only while a connection is
 * open, since a bean would otherwise keep an undeployed application's classes alive.
 */
public final class Monitor {
  private static final Logger LOG = LoggerFactory.getLogger("dev.cellguard");
  private static final RecentTables<TableFigures> TABLES =
      new RecentTables<>(Monitor::create, Monitor::drop);
  private static final CopyOnWriteArrayList<MetricsListener> LISTENERS =
      new CopyOnWriteArrayList<>();
  private static final AtomicBoolean LISTENER_FAILED = new AtomicBoolean();
  private static final Set<Object> OWNERS = Collections.newSetFromMap(new WeakHashMap<>());
  private static volatile boolean open;

  private Monitor() {}

  /** Keeps the metrics until {@link #release} is called with the same object. */
  public static synchronized void retain(Object owner) {
    if (!open) {
      // A measurement that raced with the last release has left figures without a bean.
      TABLES.clear();
    }
    OWNERS.add(owner);
    open = true;
  }

  /** Drops the metrics and their beans once the last owner has gone. */
  public static synchronized void release(Object owner) {
    if (OWNERS.remove(owner) && OWNERS.isEmpty()) {
      open = false;
      TABLES.clear().forEach(Monitor::unregister);
    }
  }

  /** The metrics of a table. */
  public static TableMetrics of(TableName table) {
    return new TableMetrics(table);
  }

  /** Adds a listener, unless it is there already. */
  public static void add(MetricsListener listener) {
    LISTENERS.addIfAbsent(listener);
  }

  /** Removes a listener. */
  public static void remove(MetricsListener listener) {
    LISTENERS.remove(listener);
  }

  static void record(TableName table, Metric metric, long value) {
    if (open) {
      TABLES.get(table).record(metric, value);
    }
    if (LISTENERS.isEmpty()) {
      return;
    }
    for (MetricsListener listener : LISTENERS) {
      try {
        listener.record(table, metric, value);
      } catch (RuntimeException | LinkageError e) {
        if (!LISTENER_FAILED.getAndSet(true)) {
          LOG.warn("A metrics listener failed; further failures are not logged", e);
        }
      }
    }
  }

  private static TableFigures create(TableName table) {
    TableFigures figures = new TableFigures();
    if (open) {
      register(table, figures);
    }
    return figures;
  }

  private static boolean drop(TableFigures figures) {
    if (figures.holdsALevel()) {
      return false;
    }
    unregister(figures);
    return true;
  }

  private static void unregister(TableFigures figures) {
    try {
      if (figures.bean != null) {
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(figures.bean);
      }
    } catch (JMException e) {
      LOG.debug("{} has gone already", figures.bean, e);
    }
  }

  private static void register(TableName table, TableFigures metrics) {
    // HBase allows no character in these names that JMX would need quoted.
    String name =
        "dev.cellguard:type=Table,namespace="
            + table.getNamespaceAsString()
            + ",name="
            + table.getQualifierAsString();
    try {
      int copy = 1;
      while (!registerAs(new ObjectName(copy == 1 ? name : name + ",copy=" + copy), metrics)) {
        copy++;
      }
    } catch (JMException | SecurityException e) {
      LOG.warn("The metrics of {} are not shown over JMX", table, e);
    }
  }

  /** Returns false if a copy of the library in another class loader has the name. */
  private static boolean registerAs(ObjectName name, TableFigures metrics) throws JMException {
    try {
      ManagementFactory.getPlatformMBeanServer()
          .registerMBean(new ReadingsBean(metrics.readings()), name);
      metrics.bean = name;
      return true;
    } catch (InstanceAlreadyExistsException e) {
      return false;
    }
  }
}
