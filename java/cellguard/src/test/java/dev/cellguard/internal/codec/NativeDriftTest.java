package dev.cellguard.internal.codec;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The JVM links a native method by its name alone, and would not notice other parameters. */
class NativeDriftTest {
  private static final Path ROOT = Path.of(System.getProperty("cellguard.test.root"));
  private static final Pattern EXPORT =
      Pattern.compile("fn Java_(\\w+)(?:<'local>)?\\((.*?)\\)(?: -> (.*?))? \\{", Pattern.DOTALL);
  private static final Map<Class<?>, String> RUST_TYPES =
      Map.of(
          void.class,
          "",
          boolean.class,
          "bool",
          int.class,
          "i32",
          long.class,
          "i64",
          byte[].class,
          "JByteArray",
          long[].class,
          "JLongArray",
          int[].class,
          "JIntArray",
          String.class,
          "JString",
          Class.class,
          "JClass");

  @Test
  void eachNativeMethodHasAnExportOfItsShapeAndNoExportIsLeftOver() throws IOException {
    List<String> exports = new ArrayList<>();
    for (Path file : sources("rust/jni/src")) {
      for (Matcher export = EXPORT.matcher(Files.readString(file)); export.find(); ) {
        String parameters =
            Arrays.stream(export.group(2).split(":"))
                .skip(3) // What stands before the environment's type, the class's, and that type.
                .map(NativeDriftTest::typeName)
                .collect(joining(","));
        String result = export.group(3) == null ? "" : typeName(export.group(3));
        exports.add(export.group(1) + "(" + parameters + ")" + result);
      }
    }

    assertThat(exports)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            Arrays.stream(Native.class.getDeclaredMethods())
                .filter(method -> Modifier.isNative(method.getModifiers()))
                .map(NativeDriftTest::asExport)
                .toList());
  }

  @Test
  void noOtherClassHasANativeMethod() throws IOException {
    List<String> withNatives = new ArrayList<>();
    for (Path file : sources("java/cellguard/src/main/java")) {
      if (Files.readString(file).contains("static native ")) {
        withNatives.add(file.getFileName().toString());
      }
    }

    assertThat(withNatives).containsExactly("Native.java");
  }

  private static String asExport(Method method) {
    return (Native.class.getName() + "." + method.getName()).replace('.', '_')
        + Arrays.stream(method.getParameterTypes())
            .map(NativeDriftTest::rustType)
            .collect(joining(",", "(", ")"))
        + rustType(method.getReturnType());
  }

  private static String rustType(Class<?> type) {
    return RUST_TYPES.getOrDefault(type, type.isArray() ? "JObjectArray" : "JObject");
  }

  private static String typeName(String declaration) {
    return declaration.strip().split("\\W")[0];
  }

  private static List<Path> sources(String directory) throws IOException {
    try (Stream<Path> files = Files.walk(ROOT.resolve(directory))) {
      return files.filter(Files::isRegularFile).toList();
    }
  }
}
