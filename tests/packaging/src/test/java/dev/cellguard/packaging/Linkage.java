package dev.cellguard.packaging;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** Finds, without running a jar, what its classes name and a class path lacks. */
final class Linkage implements AutoCloseable {
  private final URLClassLoader classPath;
  private final Map<String, ClassNode> types = new HashMap<>();
  private final Set<String> missing = new TreeSet<>();

  private Linkage(List<Path> jars) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      urls.add(jar.toUri().toURL());
    }
    classPath = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  /** Returns lines of the form {@code Class uses Owner.member} or {@code Class lacks method}. */
  static Set<String> check(Path jar, List<Path> others) throws IOException {
    try (Linkage linkage = new Linkage(Stream.concat(Stream.of(jar), others.stream()).toList());
        JarFile classes = new JarFile(jar.toFile())) {
      classes.stream()
          .filter(entry -> entry.getName().endsWith(".class"))
          .map(entry -> linkage.find(entry.getName().replace(".class", "")))
          .forEach(linkage::check);
      return linkage.missing;
    }
  }

  @Override
  public void close() throws IOException {
    classPath.close();
  }

  private void check(ClassNode type) {
    type.accept(new ClassRemapper(new ClassNode(), new References(type)));
    if ((type.access & Opcodes.ACC_ABSTRACT) != 0
        || lineage(type.name).anyMatch(it -> it == null)) {
      return;
    }
    Set<String> unwritten = methods(type.name, access -> (access & Opcodes.ACC_ABSTRACT) != 0);
    unwritten.removeAll(methods(type.name, access -> (access & Opcodes.ACC_ABSTRACT) == 0));
    unwritten.forEach(method -> missing.add(type.name + " lacks " + method));
  }

  private Set<String> methods(String owner, Predicate<Integer> access) {
    Set<String> found = new TreeSet<>();
    lineage(owner)
        .flatMap(type -> type.methods.stream())
        .filter(method -> access.test(method.access))
        .forEach(method -> found.add(method.name + method.desc));
    return found;
  }

  /** A type and all its supertypes, with null for one that is missing. */
  private Stream<ClassNode> lineage(String name) {
    ClassNode type = find(name);
    if (type == null) {
      return Stream.of(type);
    }
    Stream<String> parents =
        Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream());
    return Stream.concat(Stream.of(type), parents.flatMap(this::lineage));
  }

  private ClassNode find(String name) {
    return types.computeIfAbsent(
        name,
        unread -> {
          try (InputStream in = classPath.getResourceAsStream(name + ".class")) {
            if (in == null) {
              return null;
            }
            ClassNode type = new ClassNode();
            new ClassReader(in).accept(type, ClassReader.SKIP_DEBUG);
            return type;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /** A remapper is told of every name in a class. This one changes none. */
  private final class References extends Remapper {
    private final ClassNode user;

    References(ClassNode user) {
      this.user = user;
    }

    @Override
    public String map(String name) {
      if (!name.startsWith("org/jspecify/") && find(name) == null) {
        missing.add(user.name + " uses " + name);
      }
      return name;
    }

    @Override
    public String mapMethodName(String owner, String name, String descriptor) {
      return member(
          owner,
          name,
          descriptor,
          type ->
              type.methods.stream().anyMatch(it -> (it.name + it.desc).equals(name + descriptor)));
    }

    @Override
    public String mapFieldName(String owner, String name, String descriptor) {
      return member(
          owner,
          name,
          "",
          type ->
              type.fields.stream().anyMatch(it -> (it.name + it.desc).equals(name + descriptor)));
    }

    private String member(String owner, String name, String detail, Predicate<ClassNode> has) {
      Stream<ClassNode> owners = lineage(owner).limit(name.equals("<init>") ? 1 : Long.MAX_VALUE);
      if (!owner.startsWith("java/") && owners.noneMatch(type -> type == null || has.test(type))) {
        missing.add(user.name + " uses " + owner + "." + name + detail);
      }
      return name;
    }
  }
}
