package dev.cellguard.ecosystem;

import dev.cellguard.testing.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each way in stores the samples from files, and reads them back into files. */
@Tag("clients")
class GatewaysTest {
  private final Site site = Site.shared();
  private final TableName table = site.newTable();
  private final Path in = Sample.writeFiles(site.newPath("in"));
  private final Path out = Files.createDirectories(site.newPath("out"));
  private final int port = FreePorts.one();

  GatewaysTest() throws IOException {}

  @Test
  void thrift1WithTheHappybaseExample() throws Exception {
    String python =
        Program.start(site, List.of(dev(), "happybase"))
            .succeeds()
            .lines()
            .reduce("", (earlier, last) -> last);
    String example = Program.checkout().resolve("examples/python/files.py").toString();
    try (Program gateway = thrift("thrift")) {
      gateway.awaitPort(port);
      for (String row : Sample.keys()) {
        run(python, example, "--port=" + port, "put", table, row, in.resolve(row));
        run(python, example, "--port=" + port, "get", table, row, out.resolve(row));
      }
    }
    assertCarried();
  }

  @Test
  void thrift2() throws Exception {
    try (Program gateway = thrift("thrift2")) {
      gateway.awaitPort(port);
      Program.java(site, "thrift", "dev.cellguard.programs.Thrift2Client", port, table, in, out)
          .succeeds();
    }
    assertCarried();
  }

  @Test
  void restWithCurl() throws Exception {
    try (Program gateway =
        Program.java(
            site, "rest", "org.apache.hadoop.hbase.rest.RESTServer", "start", "-p", port)) {
      gateway.awaitPort(port);
      for (String row : Sample.keys()) {
        String url = "http://127.0.0.1:" + port + "/" + table + "/" + row + "/f:data";
        curl("Content-Type", "--upload-file", in.resolve(row), url);
        curl("Accept", "--output", out.resolve(row), url);
      }
    }
    assertCarried();
  }

  @Test
  void shell() throws Exception {
    Path script = site.newPath("script");
    Files.writeString(
        script,
        "TABLE, IN, OUT = '%s', '%s', '%s'%n".formatted(table, in, out)
            + Files.readString(Program.file("shell.rb")));
    Program.java(site, "shell", "org.jruby.JarBootstrapMain", "-n", script).succeeds();
    assertCarried();
  }

  private static String dev() {
    return Program.checkout().resolve("dev").toString();
  }

  private Program thrift(String version) throws IOException {
    String main = "org.apache.hadoop.hbase." + version + ".ThriftServer";
    return Program.java(
        site, "thrift", main, "-b", "127.0.0.1", "-p", port, "--infoport", -1, "start");
  }

  private void curl(String header, String option, Path file, String url) throws Exception {
    run(
        "curl",
        "--fail",
        "--silent",
        "--show-error",
        "--noproxy",
        "*",
        "--header",
        header + ": application/octet-stream",
        option,
        file,
        url);
  }

  private void run(Object... command) throws Exception {
    List<String> words = new ArrayList<>();
    for (Object word : command) {
      words.add(word.toString());
    }
    Program.start(site, words).succeeds();
  }

  private void assertCarried() throws IOException {
    Sample.assertTable(site, table);
    Sample.assertFiles(out);
  }
}
