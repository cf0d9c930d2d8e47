package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.ValueStreams;
import dev.cellguard.testing.ChildJvm;
import dev.cellguard.testing.PatternStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.util.Progressable;

/** Another JVM that streams the pattern into a row and back, unless it dies on the way. */
final class Writer {
  private static final int DIED = 137;
  private static volatile Step fatalStep = Step.NONE;

  private final Process process;

  /** Where the JVM halts, with no chance to clean up. Each step is also the name of its row. */
  enum Step {
    CLAIMED,
    UPLOADING,
    UPLOADED,
    COMMITTED,
    NONE
  }

  private Writer(Process process) {
    this.process = process;
  }

  static Writer start(Configuration conf, String heap, TableName table, Step step, long bytes)
      throws IOException {
    Process process =
        ChildJvm.of(
                List.of(heap, "-XX:+ExitOnOutOfMemoryError"),
                Writer.class,
                table.toString(),
                step.name(),
                Long.toString(bytes))
            .redirectErrorStream(true)
            .start();
    try (OutputStream settings = process.getOutputStream()) {
      conf.writeXml(settings);
    }
    return new Writer(process);
  }

  void awaitSuccess() throws Exception {
    await(0);
  }

  void awaitDeath() throws Exception {
    await(DIED);
  }

  private void await(int status) throws Exception {
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isEqualTo(status);
  }

  public static void main(String[] arguments) throws IOException {
    Configuration conf = new Configuration();
    conf.addResource(System.in);
    fatalStep = Step.valueOf(arguments[1]);
    if (fatalStep != Step.NONE) {
      conf.set("fs.file.impl", DyingFileSystem.class.getName());
    }
    long bytes = Long.parseLong(arguments[2]);
    try (Connection connection = Cellguard.connect(conf)) {
      ValueStreams streams = Cellguard.streams(connection, TableName.valueOf(arguments[0]));
      Put put = new Put(Bytes.toBytes(fatalStep.name()));
      streams.write(
          put, ExternalFixture.FAMILY, ExternalFixture.COLUMN, new PatternStream(0, bytes));
      try (InputStream in = streams.open(ExternalFixture.get(fatalStep.name())).orElseThrow()) {
        assertThat(new PatternStream(0, bytes).matches(in)).isTrue();
      }
    }
  }

  private static void reached(Step step) {
    if (step == fatalStep) {
      Runtime.getRuntime().halt(DIED);
    }
  }

  /** The local file system, which is where a write's steps can be seen from outside. */
  public static final class DyingFileSystem extends RawLocalFileSystem {
    @Override
    public FSDataOutputStream create(
        Path path,
        FsPermission mode,
        boolean overwrite,
        int bufferBytes,
        short replicas,
        long blockBytes,
        Progressable progress)
        throws IOException {
      boolean isClaim = path.getParent().getName().equals("writing");
      if (!isClaim) {
        reached(Step.CLAIMED);
      }
      FSDataOutputStream file =
          super.create(path, mode, overwrite, bufferBytes, replicas, blockBytes, progress);
      if (isClaim) {
        return file;
      }
      OutputStream object =
          new FilterOutputStream(file) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
              out.write(bytes, offset, length);
              out.flush();
              reached(Step.UPLOADING);
            }

            @Override
            public void close() throws IOException {
              out.close();
              reached(Step.UPLOADED);
            }
          };
      return new FSDataOutputStream(object, null);
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
      reached(Step.COMMITTED);
      return super.delete(path, recursive);
    }
  }
}
