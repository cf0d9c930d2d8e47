package dev.cellguard.spark;

import java.lang.reflect.Proxy;
import org.apache.hadoop.hbase.io.MetricsIOSource;
import org.apache.hadoop.hbase.io.MetricsIOWrapper;
import org.apache.hadoop.hbase.regionserver.MetricsRegionServerSourceFactoryImpl;

/**
 * Discards the timings that HBase takes while gc reads a store file. Its own collector is in one of
 * Hadoop's packages, and cannot be loaded from this jar while Hadoop comes from Spark's.
 */
public final class NoServerMetrics extends MetricsRegionServerSourceFactoryImpl {
  @Override
  public MetricsIOSource createIO(MetricsIOWrapper unused) {
    return (MetricsIOSource)
        Proxy.newProxyInstance(
            MetricsIOSource.class.getClassLoader(),
            new Class<?>[] {MetricsIOSource.class},
            (proxy, method, arguments) -> null);
  }
}
