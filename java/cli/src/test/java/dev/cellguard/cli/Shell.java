package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.cellguard.cli.Launcher.Outcome;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;

/** A directory from which the launcher reaches one cluster. */
record Shell(Path directory, String quorum) {
  static Shell of(Path directory, Configuration cluster) throws IOException {
    Configuration site = new Configuration(false);
    String quorum = "127.0.0.1:" + cluster.get(HConstants.ZOOKEEPER_CLIENT_PORT);
    site.set(HConstants.ZOOKEEPER_QUORUM, quorum);
    Path conf = Files.createDirectories(directory.resolve("conf"));
    try (OutputStream out = Files.newOutputStream(conf.resolve("hbase-site.xml"))) {
      site.writeXml(out);
    }
    return new Shell(directory, quorum);
  }

  Outcome run(int status, String script) throws Exception {
    Outcome outcome = Launcher.run(directory, script);
    assertThat(outcome.status()).as("%s: %s", script, outcome).isEqualTo(status);
    return outcome;
  }

  /** Runs one command, whose words have no spaces, in this JVM. */
  Outcome call(int status, String command) {
    List<String> words = new ArrayList<>(List.of(command.split(" ")));
    words.set(0, "-D" + HConstants.ZOOKEEPER_QUORUM + "=" + quorum);
    Outcome outcome = InProcess.run(words);
    assertThat(outcome.status()).as("%s: %s", command, outcome).isEqualTo(status);
    return outcome;
  }

  JsonObject json(int status, String command) {
    return JsonParser.parseString(call(status, command + " --json").out()).getAsJsonObject();
  }

  /** Starts a command, and sends it a signal as soon as {@code midway} holds. */
  void signal(int number, String command, Callable<Boolean> midway) throws Exception {
    Path trigger = directory.resolve("trigger");
    Files.deleteIfExists(trigger);
    String script =
        (command + " & while [ ! -e trigger ] && kill -0 $!; do sleep 0.02; done;")
            + (" kill -" + number + " $!; wait $!");
    FutureTask<Outcome> running = new FutureTask<>(() -> run(128 + number, script));
    new Thread(running).start();
    try {
      while (!running.isDone() && !midway.call()) {
        Thread.sleep(10);
      }
    } finally {
      Files.createFile(trigger);
    }
    running.get();
  }
}
