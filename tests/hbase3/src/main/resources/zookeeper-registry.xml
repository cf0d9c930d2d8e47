<?xml version="1.0"?>
<configuration>
  <!-- Tests name their server by its ZooKeeper. HBase 3 would look for a master at the default port. -->
  <property>
    <name>hbase.client.registry.impl</name>
    <value>org.apache.hadoop.hbase.client.ZKConnectionRegistry</value>
  </property>
</configuration>
