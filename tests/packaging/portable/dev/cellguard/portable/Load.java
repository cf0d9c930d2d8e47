package dev.cellguard.portable;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;

/** Loads the native library, and prints "loaded" or the refusal. It needs no server. */
public final class Load {
  private Load() {}

  /** Takes the package that the library is in, and lives until its standard input ends. */
  public static void main(String[] arguments) throws ReflectiveOperationException, IOException {
    try {
      Class.forName(arguments[0] + ".internal.codec.NativeLibrary").getMethod("load").invoke(null);
      System.out.println("loaded");
    } catch (InvocationTargetException e) {
      System.out.println(e.getCause());
    }
    System.in.read();
  }
}
