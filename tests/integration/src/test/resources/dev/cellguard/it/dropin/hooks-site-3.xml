<?xml version="1.0"?>
<configuration>
  <property>
    <name>hbase.client.async.connection.impl</name>
    <value>dev.cellguard.GuardedAsyncConnection</value>
  </property>
</configuration>
