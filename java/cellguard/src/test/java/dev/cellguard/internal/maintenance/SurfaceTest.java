package dev.cellguard.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SurfaceTest {
  /** The import rule cannot see a type that a caller gets without naming it. */
  @Test
  void noOtherInternalTypeAppearsInAPublicSignature() throws Exception {
    List<String> signatures = new ArrayList<>();
    Path classes =
        Paths.get(Maintenance.class.getResource("Maintenance.class").toURI()).getParent();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(classes, "[A-Z]*.class")) {
      for (Path file : files) {
        String name = file.getFileName().toString().replace(".class", "");
        Class<?> type =
            Class.forName(
                "dev.cellguard.internal.maintenance." + name, false, getClass().getClassLoader());
        Stream.of(type.getMethods()).map(Executable::toGenericString).forEach(signatures::add);
        Stream.of(type.getConstructors()).map(Executable::toGenericString).forEach(signatures::add);
        Stream.of(type.getFields()).map(Field::toGenericString).forEach(signatures::add);
      }
    }
    assertThat(signatures)
        .anyMatch(signature -> signature.contains("Maintenance.cells("))
        .noneMatch(signature -> signature.matches(".*cellguard\\.internal\\.(?!maintenance).*"));
  }
}
