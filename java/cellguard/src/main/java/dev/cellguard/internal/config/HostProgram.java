package dev.cellguard.internal.config;

import org.apache.hadoop.conf.Configuration;

/**
 * The parts of HBase that may write an envelope in one mutation and its chunks in another. Their
 * mutations look like those of a copy that has lost the chunks, so only their settings tell.
 */
public enum HostProgram {
  /** It applies a replication peer's log, where an Append is an envelope with a longer tail. */
  REGION_SERVER,
  /** It replays such a log too. */
  WAL_PLAYER,
  /** It reads files that Hadoop deals out to tasks with no regard for rows, and drops no cell. */
  UNFILTERED_IMPORT,
  /** Any other. */
  OTHER;

  private static final String TOOLS = "org.apache.hadoop.hbase.mapreduce.";

  static HostProgram of(Configuration conf) {
    String mapper = conf.get("mapreduce.job.map.class", "");
    // A server gives itself this name, for HDFS to know it by.
    if (conf.get("mapreduce.task.attempt.id", "").startsWith("hb_rs_")) {
      return REGION_SERVER;
    } else if (mapper.equals(TOOLS + "WALPlayer$WALMapper")) {
      return WAL_PLAYER;
    }
    boolean readsDump =
        mapper.equals(TOOLS + "Import$Importer")
            && conf.get("mapreduce.job.inputformat.class", "").endsWith(".SequenceFileInputFormat");
    return readsDump && conf.get("import.filter.class") == null ? UNFILTERED_IMPORT : OTHER;
  }
}
