package dev.cellguard.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever goes wrong in native code is a Java exception, and the library goes on working. */
class NativeBoundaryTest {
  @BeforeAll
  static void load() throws IOException {
    NativeLibrary.load();
  }

  @Test
  void aPanicIsAnException() throws IOException {
    assertThatThrownBy(() -> seal(new byte[1], 0, Integer.MAX_VALUE))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("panic: oversized block");

    assertThat(seal(new byte[1000], 0, 1000)).hasSizeLessThan(100);
  }

  @ParameterizedTest
  @CsvSource({"-1, 5", "6, 5", "0, -1"})
  void aRangeOutsideTheArrayIsAnException(int offset, int length) {
    assertThatThrownBy(() -> seal(new byte[10], offset, length))
        .isInstanceOf(RuntimeException.class);
  }

  private static byte[] seal(byte[] array, int offset, int length) throws IOException {
    return Native.sealBlock(new byte[32], 0, array, offset, length, true, new long[1]);
  }

  @ParameterizedTest
  @CsvSource({
    "Linux, amd64, linux-x86_64",
    "Mac OS X, aarch64, macos-aarch64",
    "Windows Server 2022, amd64, windows-x86_64",
    "Linux, riscv64, linux-riscv64"
  })
  void aPlatformKeepsItsOwnName(String os, String arch, String directory) {
    assertThat(Platform.of(os, arch, "")).isEqualTo(directory);
  }

  @ParameterizedTest
  @CsvSource({
    "/lib/ld-musl-x86_64.so.1, linux-x86_64-musl",
    "/lib/ld-musl-x86_64.so.1 (deleted), linux-x86_64-musl",
    "/usr/lib/x86_64-linux-musl/libc.so, linux-x86_64-musl",
    "/usr/lib/x86_64-linux-gnu/libc.so.6, linux-x86_64",
    "/usr/lib64/libc-2.17.so, linux-x86_64"
  })
  void theMappedCLibraryDecides(String file, String directory) {
    String maps = "7f00-7f10 r-xp 0 fe:00 12 " + file + "\n7f20-7f30 rw-p 0 00:00 0 [stack]\n";
    assertThat(Platform.of("Linux", "amd64", maps)).isEqualTo(directory);
  }
}
