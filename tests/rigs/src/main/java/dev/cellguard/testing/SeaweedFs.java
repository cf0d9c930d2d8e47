package dev.cellguard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;

/** An S3 server with one bucket, in a child process that ends when this JVM does. */
public final class SeaweedFs implements FileStore {
  private static final String BUCKET = "values";
  private static final String KEY = "cellguard-test";
  private static final List<String> SERVERS = List.of("s3", "master", "volume", "filer");
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

  /** Standard input ends when this JVM closes it or dies, however abruptly. */
  private static final String UNTIL_INPUT_ENDS = "\"$@\" & read -r _; kill -9 $!; wait";

  private final Path directory = Files.createTempDirectory("cellguard-s3-");
  private final Process process;
  private final Map<String, Integer> ports = new HashMap<>();

  private SeaweedFs() throws IOException {
    List<String> command = new ArrayList<>(List.of("sh", "-c", UNTIL_INPUT_ENDS, "sh", program()));
    command.addAll(
        List.of(
            "-logtostderr",
            "server",
            "-s3",
            "-dir=" + directory,
            "-ip=" + ServerSettings.LOOPBACK,
            "-ip.bind=" + ServerSettings.LOOPBACK,
            "-master.telemetry=false",
            "-master.peers=none",
            "-master.volumeSizeLimitMB=4096",
            "-volume.max=64",
            "-s3.port.iceberg=0",
            "-s3.localSocket=" + directory.resolve("s3.sock"),
            "-filer.localSocket=" + directory.resolve("filer.sock")));
    List<String> options = List.of(".port", ".port.grpc");
    Iterator<Integer> free = FreePorts.several(SERVERS.size() * options.size()).iterator();
    for (String server : SERVERS) {
      for (String option : options) {
        int port = free.next();
        ports.put(server + option, port);
        command.add("-" + server + option + "=" + port);
      }
    }
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().put("AWS_ACCESS_KEY_ID", KEY);
    builder.environment().put("AWS_SECRET_ACCESS_KEY", KEY);
    process = builder.redirectErrorStream(true).redirectOutput(log().toFile()).start();
  }

  /** Starts the server, installing it if need be, and waits until it takes objects. */
  public static SeaweedFs start() throws IOException {
    SeaweedFs server = new SeaweedFs();
    Instant deadline = Instant.now().plus(START_TIMEOUT);
    while (true) {
      try {
        server.createBucket();
        server.storeSomething();
        return server;
      } catch (IOException e) {
        if (Instant.now().isAfter(deadline)) {
          String log = Files.readString(server.log());
          server.close();
          throw new IOException("SeaweedFS did not start. Its log:\n" + log, e);
        }
        LockSupport.parkNanos(Duration.ofMillis(250).toNanos());
      }
    }
  }

  @Override
  public String uri(String name) {
    return "s3a://" + BUCKET + "/" + name;
  }

  /** With all of these stated, the AWS SDK has no cause to ask any other host. */
  @Override
  public Map<String, String> clientSettings() {
    return Map.of(
        "fs.s3a.endpoint", address("s3"),
        "fs.s3a.endpoint.region", "us-east-1",
        "fs.s3a.path.style.access", "true",
        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "fs.s3a.access.key", KEY,
        "fs.s3a.secret.key", KEY,
        "fs.s3a.buffer.dir", directory.resolve("client").toString(),
        "fs.s3a.attempts.maximum", "1",
        "fs.s3a.retry.limit", "1");
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
    FileUtil.fullyDelete(directory.toFile());
    for (String server : SERVERS) {
      // No option moves these.
      String socket = "seaweedfs-" + server + "-grpc-" + ports.get(server + ".port.grpc") + ".sock";
      Files.deleteIfExists(Path.of("/tmp", socket));
    }
  }

  private String address(String server) {
    return "http://" + ServerSettings.LOOPBACK + ":" + ports.get(server + ".port");
  }

  private Path log() {
    return directory.resolve("server.log");
  }

  /** A bucket is a directory of the filer's, which needs no signed request. */
  private void createBucket() throws IOException {
    URI bucket = URI.create(address("filer") + "/buckets/" + BUCKET + "/");
    HttpURLConnection request = (HttpURLConnection) bucket.toURL().openConnection(Proxy.NO_PROXY);
    request.setRequestMethod("POST");
    // A refusal shows when the bucket is used.
    request.getResponseCode();
    request.disconnect();
  }

  private void storeSomething() throws IOException {
    Configuration conf = new Configuration();
    clientSettings().forEach(conf::set);
    try (FileSystem files = FileSystem.newInstance(URI.create(uri("")), conf);
        var out =
            files.createFile(new org.apache.hadoop.fs.Path("/ready")).overwrite(true).build()) {
      out.write(new byte[64 << 10]);
    }
  }

  private static String program() throws IOException {
    String root = System.getProperty("cellguard.test.root", System.getenv("CELLGUARD_CHECKOUT"));
    Process dev = new ProcessBuilder(root + "/dev", "seaweedfs").redirectErrorStream(true).start();
    String output = new String(dev.getInputStream().readAllBytes(), UTF_8).strip();
    if (dev.onExit().join().exitValue() != 0) {
      throw new IOException("SeaweedFS is not to be had: " + output);
    }
    return output.substring(output.lastIndexOf('\n') + 1);
  }
}
