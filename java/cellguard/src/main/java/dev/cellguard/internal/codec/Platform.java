package dev.cellguard.internal.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Locale;
import java.util.regex.Pattern;

/** Names the directory of the jar that holds the native library for this JVM. */
final class Platform {
  /** Alpine maps musl as its loader, and others as libc.so. glibc's name always has a version. */
  private static final Pattern MUSL =
      Pattern.compile("(?m)/(ld-musl-\\S+|libc\\.so)( \\(deleted\\))?$");

  private Platform() {}

  static String current() {
    return of(System.getProperty("os.name"), System.getProperty("os.arch"), mappedFiles());
  }

  /**
   * An unknown system or CPU keeps its own name, so that it finds no library and not a wrong one.
   */
  static String of(String osName, String osArch, String mappedFiles) {
    String os = osName.toLowerCase(Locale.ROOT).replaceAll("^mac.*", "macos");
    String arch = osArch.toLowerCase(Locale.ROOT);
    return os.replaceAll("^windows.*", "windows")
        + "-"
        + arch.replaceAll("^amd64$", "x86_64").replaceAll("^arm64$", "aarch64")
        + (os.equals("linux") && MUSL.matcher(mappedFiles).find() ? "-musl" : "");
  }

  /** Installed files would mislead: a glibc system may have musl's tools, and the reverse. */
  private static String mappedFiles() {
    try {
      return new String(Files.readAllBytes(Paths.get("/proc/self/maps")), ISO_8859_1);
    } catch (IOException notLinux) {
      return "";
    }
  }
}
