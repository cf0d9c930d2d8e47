package dev.cellguard.packaging;

import static dev.cellguard.packaging.Application.PORTABLE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What needs more than the build's own JDK: other JDKs, and a mount namespace. */
@Tag("jvm")
class JvmTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"8, 1.8", "11, 11", "17, 17", "25, 25"})
  void largeValuesComeBack(int jdk, String reported) throws Exception {
    assertThat(on(jdk).roundTrip(directory)).contains("on Java " + reported + " ");
  }

  @Test
  void deniedNativeAccessNamesTheOption() throws Exception {
    String deny = "--illegal-native-access=deny";
    String remedy = "--enable-native-access=ALL-UNNAMED";

    assertThat(on(25).with(deny).load(directory)).contains("RefusedException", remedy);
    assertThat(on(25).with(deny, remedy).load(directory)).isEqualTo("loaded");
  }

  @Test
  void aNoexecDirectoryNamesTheProperty() throws Exception {
    Path mount = Files.createDirectory(directory.resolve("noexec"));
    String temporary = "-Djava.io.tmpdir=" + mount;

    assertThat(loadWithNoexec(mount, temporary))
        .contains("RefusedException", mount.toString(), "dev.cellguard.native.dir", "not mounted");
    assertThat(loadWithNoexec(mount, temporary, "-Ddev.cellguard.native.dir=" + directory))
        .endsWith("loaded\n");
  }

  private Application on(int jdk) throws Exception {
    return PORTABLE.on(Programs.java(Integer.toString(jdk)));
  }

  /** The mount exists only for that one JVM. */
  private String loadWithNoexec(Path mount, String... options) throws Exception {
    List<String> command =
        new ArrayList<>(List.of("unshare", "--map-root-user", "--mount", "sh", "-c"));
    command.add("mount -t tmpfs -o noexec tmpfs \"$0\" && exec \"$@\"");
    command.add(mount.toString());
    command.addAll(PORTABLE.with(options).loadCommand());
    return Programs.run(directory, command.toArray(String[]::new));
  }
}
