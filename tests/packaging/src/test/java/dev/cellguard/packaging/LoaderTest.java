package dev.cellguard.packaging;

import static dev.cellguard.packaging.Application.PORTABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/** The native library loads, or start-up fails with the remedy. Each case is a fresh JVM. */
class LoaderTest {
  private static final String LIBRARY = System.mapLibraryName("cellguard");
  private static final String PATH = "-Ddev.cellguard.native.path=";
  private static final String DIRECTORY = "-Ddev.cellguard.native.dir=";

  @TempDir Path directory;

  @Test
  void aStatedDirectoryIsCreatedAndLeftEmpty() throws Exception {
    assertThat(PORTABLE.with(DIRECTORY + "new dir/below", PATH).load(directory)).endsWith("loaded");
    try (Stream<Path> files = Files.walk(directory)) {
      assertThat(files).hasSize(3);
    }
  }

  @Test
  void anUnusableDirectoryNamesTheProperty() throws Exception {
    Path file = Files.createFile(directory.resolve("file"));

    assertThat(PORTABLE.with(DIRECTORY + file).load(directory))
        .contains("RefusedException", "directory " + file, "dev.cellguard.native.dir");
  }

  @Test
  void aStatedPathIsUsedWithNoFallback() throws Exception {
    Application application = PORTABLE.with(PATH + LIBRARY, DIRECTORY + "unused");
    assertThat(application.load(directory))
        .contains("RefusedException", "from " + LIBRARY, "dev.cellguard.native.path");

    String platform = application.load(directory).replaceAll("(?s).* library for (\\S+) .*", "$1");
    try (FileSystem jar = FileSystems.newFileSystem(PORTABLE.jar())) {
      Files.copy(
          jar.getPath("dev/cellguard/native", platform, LIBRARY), directory.resolve(LIBRARY));
    }
    assertThat(application.load(directory)).endsWith("loaded");
    assertThat(directory.resolve("unused")).doesNotExist();
  }

  @Test
  void aLibraryOfAnotherVersionIsRefused() throws Exception {
    Path copy = Files.copy(PORTABLE.jar(), directory.resolve("copy.jar"));
    try (FileSystem jar = FileSystems.newFileSystem(copy)) {
      Files.writeString(jar.getPath("dev/cellguard/version.txt"), "99.0.0");
    }

    assertThat(PORTABLE.withJar(copy).load(directory)).contains("but the jar is 99.0.0");
  }

  @Test
  void anUnknownPlatformIsNamed() throws Exception {
    assertThat(PORTABLE.with("-Dos.arch=riscv64").load(directory))
        .contains("RefusedException", "-riscv64", "build one on this platform");
  }

  @Test
  void aRelocatedPackageNamesTheExclusion() throws Exception {
    String output =
        PORTABLE.withJar(relocated()).run(directory, "dev.cellguard.portable.Load", "app.guard");

    assertThat(output).contains("RefusedException", "Exclude dev.cellguard from the relocations");
  }

  @Test
  void killedJvmsLeaveNothing() throws Exception {
    List<String> command = PORTABLE.with("-Djava.io.tmpdir=" + directory).loadCommand();
    for (int i = 0; i < 20; i++) {
      Process process = new ProcessBuilder(command).start();
      try {
        assertThat(process.inputReader(UTF_8).lines().anyMatch("loaded"::equals)).isTrue();
      } finally {
        process.destroyForcibly().waitFor();
      }
    }

    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void whatAJvmLeftWhileLoadingIsRemovedLater() throws Exception {
    Path old = unpacked("cellguard-native-1");
    Path loading = unpacked("cellguard-native-2");
    Path other = unpacked("installed");
    Files.createSymbolicLink(directory.resolve("cellguard-native-3"), other);
    for (Path path : List.of(old, other)) {
      Files.setLastModifiedTime(path, FileTime.fromMillis(0));
    }

    assertThat(PORTABLE.with(DIRECTORY + directory).load(directory)).endsWith("loaded");

    assertThat(old).doesNotExist();
    assertThat(loading.resolve(LIBRARY)).exists();
    assertThat(other.resolve(LIBRARY)).exists();
  }

  private Path unpacked(String name) throws IOException {
    Path unpacked = Files.createDirectory(directory.resolve(name));
    Files.createFile(unpacked.resolve(LIBRARY));
    return unpacked;
  }

  /** Renames classes, resources and string constants, as shading plug-ins do. */
  private Path relocated() throws IOException {
    Remapper remapper =
        new Remapper() {
          @Override
          public String map(String name) {
            return name.replaceFirst("^(/?)dev([./])cellguard", "$1app$2guard");
          }

          @Override
          public Object mapValue(Object value) {
            return value instanceof String text ? map(text) : super.mapValue(value);
          }
        };
    Path shaded = directory.resolve("shaded.jar");
    try (ZipFile in = new ZipFile(PORTABLE.jar().toFile());
        ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(shaded))) {
      for (ZipEntry entry : in.stream().toList()) {
        byte[] bytes = in.getInputStream(entry).readAllBytes();
        if (entry.getName().endsWith(".class")) {
          ClassWriter writer = new ClassWriter(0);
          new ClassReader(bytes).accept(new ClassRemapper(writer, remapper), 0);
          bytes = writer.toByteArray();
        }
        out.putNextEntry(new ZipEntry(remapper.map(entry.getName())));
        out.write(bytes);
      }
    }
    return shaded;
  }
}
