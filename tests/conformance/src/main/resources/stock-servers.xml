<?xml version="1.0"?>
<configuration>
  <property>
    <name>hbase.master.impl</name>
    <value>dev.cellguard.conformance.StockServers$Master</value>
  </property>
  <property>
    <name>hbase.regionserver.impl</name>
    <value>dev.cellguard.conformance.StockServers$RegionServer</value>
  </property>
</configuration>
