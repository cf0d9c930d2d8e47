package dev.cellguard.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Reads from each supported client's jar the settings that it uses and the options that it offers,
 * and holds them against {@code stock-options.txt}, which says how each is honoured. A new client
 * version fails here until someone has looked at what it adds.
 */
@Tag("unit")
class StockOptionsTest {
  private static final String CLIENT_PROPERTY = "cellguard.test.client.";
  private static final String PACKAGE = "org/apache/hadoop/hbase/client/";
  private static final Pattern SETTING = Pattern.compile("hbase(\\.[\\w-]+){2,}");

  /** The types whose methods that return the type itself are options. */
  private static final Set<String> BUILDERS =
      Set.of(
          "BufferedMutatorParams",
          "TableBuilder",
          "AsyncTableBuilder",
          "AsyncBufferedMutatorBuilder",
          "CheckAndMutate$Builder",
          "OperationWithAttributes",
          "Query",
          "Mutation",
          "Scan",
          "Get",
          "Increment",
          "Append");

  /** Calls that a guarded table inherits unless it overrides them, and so could leave unguarded. */
  private static final String TABLE = "HTable";

  @Test
  void everySettingAndOptionOfEveryClientIsAccountedFor() throws IOException {
    Set<String> overridden = new TreeSet<>();
    try (ZipFile library = new ZipFile(System.getProperty("cellguard.test.jar"))) {
      read(
          library, library.getEntry(PACKAGE + "CellguardTable.class"), new TreeSet<>(), overridden);
    }
    Set<String> found = new TreeSet<>();
    List<Path> jars = clientJars();
    for (Path jar : jars) {
      try (ZipFile client = new ZipFile(jar.toFile())) {
        for (ZipEntry entry : Collections.list(client.entries())) {
          if (entry.getName().matches(PACKAGE + "[^/]+\\.class")) {
            Set<String> calls = new TreeSet<>();
            read(client, entry, found, calls);
            if (entry.getName().equals(PACKAGE + TABLE + ".class")) {
              calls.removeAll(overridden);
              calls.forEach(call -> found.add(TABLE + "." + call.substring(0, call.indexOf('('))));
            }
          }
        }
      }
    }

    assertThat(jars).hasSizeGreaterThanOrEqualTo(3);
    List<String> accounted = accounted();
    assertThat(found.stream().filter(option -> !accounted.contains(option))).as("new").isEmpty();
    assertThat(accounted.stream().filter(option -> !found.contains(option))).as("gone").isEmpty();
  }

  private static List<String> accounted() throws IOException {
    Path list =
        Path.of(System.getProperty("cellguard.test.root"), "tests/packaging/stock-options.txt");
    return Files.readAllLines(list).stream()
        .filter(line -> !line.startsWith("#") && !line.isBlank())
        .flatMap(line -> Arrays.stream(line.strip().split(" +")))
        .toList();
  }

  private static List<Path> clientJars() {
    return System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith(CLIENT_PROPERTY) && !name.endsWith("unsupported"))
        .flatMap(name -> Arrays.stream(System.getProperty(name).split(File.pathSeparator)))
        .map(Path::of)
        .filter(jar -> jar.getFileName().toString().matches("hbase-client-.*(?<!-tests)\\.jar"))
        .distinct()
        .toList();
  }

  /** Collects a class's settings and options, and the signatures of its public instance methods. */
  private static void read(ZipFile jar, ZipEntry entry, Set<String> options, Set<String> calls)
      throws IOException {
    ClassReader reader = new ClassReader(jar.getInputStream(entry).readAllBytes());
    String type = reader.getClassName().substring(PACKAGE.length());
    MethodVisitor settings =
        new MethodVisitor(Opcodes.ASM9) {
          @Override
          public void visitLdcInsn(Object constant) {
            if (constant instanceof String text && SETTING.matcher(text).matches()) {
              options.add(text);
            }
          }
        };
    reader.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            int relevant = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;
            if ((access & relevant) == Opcodes.ACC_PUBLIC) {
              calls.add(name + descriptor);
              if (BUILDERS.contains(type)
                  && descriptor.endsWith(")L" + reader.getClassName() + ";")) {
                options.add(type + "." + name);
              }
            }
            return settings;
          }
        },
        0);
  }
}
