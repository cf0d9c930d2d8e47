<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
    "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Who may import the library's internals. docs/architecture.md has the same layers. -->
<import-control pkg="dev.cellguard" strategyOnMismatch="allowed">
  <!-- A package under internal imports only from the layers below its own. -->
  <subpackage name="internal">
    <disallow pkg="dev.cellguard.internal"/>
    <subpackage name="maintenance">
      <allow pkg="dev.cellguard.internal.maintenance"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(hbase2|client|mutator|stock|table|spool|write|read|reclaim|retry|external|filter|backend|codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="hbase2">
      <allow pkg="dev.cellguard.internal.hbase2"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(client|mutator|stock|table|retry|backend|config|requests|compat|concurrent|messages)"/>
    </subpackage>
    <subpackage name="client">
      <allow pkg="dev.cellguard.internal.client"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(mutator|stock|table|spool|write|read|reclaim|retry|external|filter|backend|codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="mutator">
      <allow pkg="dev.cellguard.internal.mutator"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(stock|table|spool|write|read|reclaim|retry|external|filter|backend|codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="stock">
      <allow pkg="dev.cellguard.internal.stock"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(table|retry|backend|config|requests|compat|concurrent|messages)"/>
    </subpackage>
    <subpackage name="table">
      <allow pkg="dev.cellguard.internal.table"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(write|read|reclaim|retry|external|filter|backend|codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="spool">
      <allow pkg="dev.cellguard.internal.spool"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(write|read|reclaim|retry|external|filter|backend|codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="write">
      <allow pkg="dev.cellguard.internal.write"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(retry|external|filter|backend|codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="read">
      <allow pkg="dev.cellguard.internal.read"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(retry|external|filter|backend|codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="reclaim">
      <allow pkg="dev.cellguard.internal.reclaim"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(retry|external|filter|backend|codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="retry">
      <allow pkg="dev.cellguard.internal.retry"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(filter|backend|codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="external">
      <allow pkg="dev.cellguard.internal.external"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(filter|backend|codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="filter">
      <allow pkg="dev.cellguard.internal.filter"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="backend">
      <allow pkg="dev.cellguard.internal.backend"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(codec|config|requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="codec">
      <allow pkg="dev.cellguard.internal.codec"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="config">
      <allow pkg="dev.cellguard.internal.config"/>
      <allow regex="true"
          pkg="dev\.cellguard\.internal\.(requests|compat|concurrent|messages|monitor)"/>
    </subpackage>
    <subpackage name="(requests|compat|concurrent|messages)" regex="true">
      <allow regex="true" pkg="dev\.cellguard\.internal\.(concurrent|monitor)"/>
    </subpackage>
    <subpackage name="monitor">
      <allow pkg="dev.cellguard.internal.monitor"/>
    </subpackage>
  </subpackage>

  <!-- The tools have one narrow package besides the public API. -->
  <subpackage name="(jobs|cli|spark|mapreduce)" regex="true">
    <allow pkg="dev.cellguard.internal.maintenance"/>
    <disallow pkg="dev.cellguard.internal"/>
  </subpackage>

  <subpackage name="(timeseries|testing|demo)" regex="true">
    <disallow pkg="dev.cellguard.internal"/>
  </subpackage>
</import-control>
