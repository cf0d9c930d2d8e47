package dev.cellguard.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** Ports on loopback, for a program that must be told where to listen. */
public final class FreePorts {
  private FreePorts() {}

  /** Returns a port that was free just now. */
  public static int one() throws IOException {
    return several(1).get(0);
  }

  /** Returns that many, which differ, since all are held until the last is found. */
  public static List<Integer> several(int count) throws IOException {
    List<ServerSocket> held = new ArrayList<>();
    try {
      while (held.size() < count) {
        held.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
      }
      return held.stream().map(ServerSocket::getLocalPort).toList();
    } finally {
      for (ServerSocket socket : held) {
        socket.close();
      }
    }
  }
}
