package dev.cellguard.testing;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.Property;

/** Collects what Cellguard logs, at INFO and above, until it is closed. */
public final class LogCapture implements AutoCloseable {
  private static final String LOGGER = "dev.cellguard";

  private final List<String> lines = new CopyOnWriteArrayList<>();
  private final AbstractAppender appender =
      new AbstractAppender(UUID.randomUUID().toString(), null, null, true, Property.EMPTY_ARRAY) {
        @Override
        public void append(LogEvent event) {
          String cause = event.getThrown() == null ? "" : " " + event.getThrown();
          lines.add(event.getLevel() + " " + event.getMessage().getFormattedMessage() + cause);
        }
      };

  private LogCapture() {}

  /** Starts listening. */
  public static LogCapture start() {
    LogCapture capture = new LogCapture();
    // Setting a level also gives the logger a configuration of its own, apart from the root's.
    Configurator.setLevel(LOGGER, logger().isDebugEnabled() ? logger().getLevel() : Level.INFO);
    capture.appender.start();
    logger().get().addAppender(capture.appender, Level.INFO, null);
    return capture;
  }

  /** Returns the events so far, each as its level, a space and its message. */
  public List<String> lines() {
    return List.copyOf(lines);
  }

  @Override
  public void close() {
    logger().get().removeAppender(appender.getName());
    appender.stop();
  }

  private static Logger logger() {
    return (Logger) LogManager.getLogger(LOGGER);
  }
}
