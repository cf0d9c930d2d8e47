package dev.cellguard.testing;

import java.io.IOException;
import java.util.Map;

/** A server on loopback that can hold an external root. Closing it deletes its data. */
public interface FileStore extends AutoCloseable {
  /** Returns the URI of a directory, which need not exist yet. */
  String uri(String directory);

  /** Returns the settings that a Hadoop client needs to reach the server. */
  Map<String, String> clientSettings();

  @Override
  void close() throws IOException;
}
