package dev.cellguard.packaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the very files that {@code ./dev release} left. */
@Tag("release")
class ReleaseTest {
  @ParameterizedTest
  @MethodSource("javas")
  void largeValuesComeBack(String java, @TempDir Path directory) throws Exception {
    System.out.println(
        Application.PORTABLE.withJar(released(".jar")).on(java).roundTrip(directory));
  }

  @ParameterizedTest
  @CsvSource({
    "linux-x86_64/libcellguard.so, 18, 62",
    "linux-x86_64-musl/libcellguard.so, 18, 62",
    "linux-aarch64/libcellguard.so, 18, 183",
    "linux-aarch64-musl/libcellguard.so, 18, 183",
    "macos-x86_64/libcellguard.dylib, 4, 7",
    "macos-aarch64/libcellguard.dylib, 4, 12",
    "windows-x86_64/cellguard.dll, 0, 77"
  })
  void eachLibraryIsOfItsKindAndExportsItsEntry(String name, int offset, int mark)
      throws Exception {
    String library = entry(".jar", "dev/cellguard/native/" + name);

    assertThat((int) library.charAt(offset)).isEqualTo(mark);
    assertThat(library.contains("Java_dev_cellguard_internal_codec_Native_start")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"linux-x86_64", "linux-aarch64"})
  void noSymbolIsNewerThanGlibc217(String platform) throws IOException {
    String library = entry(".jar", "dev/cellguard/native/" + platform + "/libcellguard.so");
    List<Integer> minors =
        Pattern.compile("GLIBC_2\\.(\\d+)")
            .matcher(library)
            .results()
            .map(match -> Integer.parseInt(match.group(1)))
            .toList();

    assertThat(minors).isNotEmpty().allMatch(minor -> minor <= 17);
  }

  @Test
  void sourcesJavadocAndPomComeWithIt() throws IOException {
    assertThat(entry("-sources.jar", "dev/cellguard/Cellguard.java")).contains("class Cellguard");
    assertThat(entry("-javadoc.jar", "dev/cellguard/Cellguard.html")).contains("cell limit");
    assertThat(released(".pom"))
        .content()
        .contains("<name>", "<description>", "<licenses>", "<developers>")
        .doesNotContain("<dependency>");
  }

  static Stream<String> javas() {
    return Stream.of(
            System.getProperty("cellguard.test.javas", Application.PORTABLE.java()).split(","))
        .map(java -> Programs.CHECKOUT.resolve(java).toString());
  }

  private static Path released(String suffix) {
    String version = System.getProperty("cellguard.test.version");
    Path file =
        Programs.CHECKOUT.resolve(
            "build/release/dev/cellguard/cellguard/" + version + "/cellguard-" + version + suffix);
    assertThat(file).as("./dev release makes this file").exists();
    return file;
  }

  private static String entry(String suffix, String name) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(released(suffix))) {
      return Files.readString(jar.getPath(name), ISO_8859_1);
    }
  }
}
