package dev.cellguard.internal.compat;

import org.apache.hadoop.conf.Configuration;

/** Copies of Hadoop configurations. */
public final class Configurations {
  private Configurations() {}

  /**
   * A copy that can be changed. Hadoop's copy constructor takes nothing from a configuration that
   * delegates to others, such as a {@code CompoundConfiguration} or a coprocessor's read-only one.
   */
  public static Configuration copy(Configuration conf) {
    if (conf.getClass() == Configuration.class) {
      return new Configuration(conf);
    }
    Configuration copy = new Configuration(false);
    copy.setClassLoader(conf.getClassLoader());
    conf.forEach(setting -> copy.set(setting.getKey(), setting.getValue()));
    return copy;
  }
}
