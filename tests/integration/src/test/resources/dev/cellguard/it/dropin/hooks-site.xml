<?xml version="1.0"?>
<configuration>
  <property>
    <name>hbase.client.connection.impl</name>
    <value>dev.cellguard.GuardedConnection</value>
  </property>
  <property>
    <name>hbase.client.async.connection.impl</name>
    <value>dev.cellguard.GuardedAsyncConnection</value>
  </property>
</configuration>
