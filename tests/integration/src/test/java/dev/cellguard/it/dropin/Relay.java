package dev.cellguard.it.dropin;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands between clients and a port on loopback, to count their connections and to cut them. */
final class Relay implements AutoCloseable {
  private final ServerSocket door = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();

  Relay(int port) throws IOException {
    threads.submit(
        () -> {
          while (true) {
            Socket client = door.accept();
            Socket server = new Socket(door.getInetAddress(), port);
            sockets.addAll(List.of(client, server));
            threads.submit(() -> carry(client, server));
            threads.submit(() -> carry(server, client));
          }
        });
  }

  private static long carry(Socket from, Socket to) throws IOException {
    try (to) {
      return from.getInputStream().transferTo(to.getOutputStream());
    }
  }

  int port() {
    return door.getLocalPort();
  }

  /** How many connections there have been. */
  int connections() {
    return sockets.size() / 2;
  }

  @Override
  public void close() throws IOException {
    door.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.shutdownNow();
  }
}
