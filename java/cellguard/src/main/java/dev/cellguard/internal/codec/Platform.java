package dev.cellguard.internal.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Locale;

/** Names the directory of the jar that holds the native library for this JVM. */
final class Platform {
  private Platform() {}

  static String current() throws IOException {
    String platform = of(System.getProperty("os.name"), System.getProperty("os.arch"));
    return platform.startsWith("linux-") && runsOnMusl() ? platform + "-musl" : platform;
  }

  /**
   * An unknown system or CPU keeps its own name, so that it finds no library and not a wrong one.
   */
  static String of(String osName, String osArch) {
    String os = osName.toLowerCase(Locale.ROOT).replaceAll("^mac.*", "macos");
    String arch = osArch.toLowerCase(Locale.ROOT);
    return os.replaceAll("^windows.*", "windows")
        + "-"
        + arch.replaceAll("^amd64$", "x86_64").replaceAll("^arm64$", "aarch64");
  }

  /** Installed files would mislead: a glibc system may have musl's tools, and the reverse. */
  private static boolean runsOnMusl() throws IOException {
    Path maps = Paths.get("/proc/self/maps");
    return Files.isReadable(maps)
        && new String(Files.readAllBytes(maps), ISO_8859_1).contains("/ld-musl-");
  }
}
