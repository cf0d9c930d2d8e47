package dev.cellguard.timeseries;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs the programs in docs/timeseries.md, as they stand there. */
class ExamplesTest {
  private static final Pattern PROGRAM =
      Pattern.compile("```java\n(import .*?public class (\\w+).*?)```", Pattern.DOTALL);

  @Test
  void eachProgramPrintsItsEvent(@TempDir Path directory) throws Exception {
    Path page = Path.of(System.getProperty("cellguard.test.root"), "docs", "timeseries.md");
    List<MatchResult> programs = PROGRAM.matcher(Files.readString(page)).results().toList();
    assertThat(programs).hasSize(2);
    for (MatchResult program : programs) {
      Path source = directory.resolve(program.group(2) + ".java");
      Files.writeString(source, program.group(1));
      assertThat(
              ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "" + source))
          .isZero();
      assertThat(run(directory, program.group(2))).contains("/sensor-7 21.5");
    }
  }

  private static String run(Path classes, String name) throws Exception {
    String[] arguments = {"127.0.0.1:" + Server.HBASE.zooKeeperPort()};
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream out = System.out;
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
      System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
      loader.loadClass(name).getMethod("main", String[].class).invoke(null, (Object) arguments);
    } finally {
      System.setOut(out);
    }
    return printed.toString(StandardCharsets.UTF_8);
  }
}
