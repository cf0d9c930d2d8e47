package example;

import dev.cellguard.testing.EmbeddedHBase;
import java.io.IOException;

/** Runs the service on an embedded HBase, whose data goes when it is stopped. */
final class Demo {
  private Demo() {}

  public static void main(String[] arguments) throws IOException {
    FileService.main(new String[] {"127.0.0.1:" + EmbeddedHBase.shared().zooKeeperPort()});
  }
}
