package dev.cellguard.bench;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.MetricsConnection;
import org.apache.hadoop.hbase.ipc.NettyRpcClient;
import org.apache.hadoop.hbase.ipc.RpcClientFactory;
import org.apache.hadoop.hbase.security.User;
import org.apache.hbase.thirdparty.com.google.protobuf.BlockingRpcChannel;
import org.apache.hbase.thirdparty.com.google.protobuf.RpcChannel;
import org.jspecify.annotations.Nullable;

/** A proxy on loopback that gives clients the bandwidth and latency of a network. */
final class Link implements AutoCloseable {
  private static final int PACKET_BYTES = 64 << 10;

  /** Sleeps overshoot, and a sender may make up for this much of that. */
  private static final long SLACK_NANOS = 1_000_000;

  private static volatile @Nullable Link current;

  private final double nanosPerByte;
  private final long oneWayNanos;
  private final Map<Integer, ServerSocket> entrances = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  // When each direction, which all connections share, has carried what it was given.
  private final AtomicLong upFreeNanos = new AtomicLong(System.nanoTime());
  private final AtomicLong downFreeNanos = new AtomicLong(System.nanoTime());

  private record Packet(ByteBuffer bytes, long dueNanos) {}

  /** Opens the link. There is one at a time. */
  Link(double gigabitsPerSecond, Duration roundTrip) {
    nanosPerByte = Byte.SIZE / gigabitsPerSecond;
    oneWayNanos = roundTrip.toNanos() / 2;
    current = this;
  }

  /** Makes connections with this configuration reach every server through the link. */
  Configuration through(Configuration conf) {
    conf.set(RpcClientFactory.CUSTOM_RPC_CLIENT_IMPL_CONF_KEY, Detour.class.getName());
    return conf;
  }

  @Override
  public void close() throws IOException {
    for (ServerSocket entrance : entrances.values()) {
      entrance.close();
    }
    threads.shutdownNow();
  }

  private ServerName entranceTo(ServerName server) {
    int port = entrances.computeIfAbsent(server.getPort(), this::listen).getLocalPort();
    return ServerName.valueOf(server.getHostname(), port, server.getStartCode());
  }

  private ServerSocket listen(int serverPort) {
    try {
      InetAddress loopback = InetAddress.getLoopbackAddress();
      ServerSocket entrance = new ServerSocket(0, 0, loopback);
      repeat(
          entrance,
          () -> {
            Socket client = entrance.accept();
            Socket server = new Socket(loopback, serverPort);
            carry(client, server, upFreeNanos);
            carry(server, client, downFreeNanos);
          });
      return entrance;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void carry(Socket from, Socket to, AtomicLong freeNanos) throws IOException {
    to.setTcpNoDelay(true);
    BlockingQueue<Packet> wire = new LinkedBlockingQueue<>(64);
    byte[] buffer = new byte[PACKET_BYTES];
    repeat(
        to,
        () -> {
          int length = from.getInputStream().read(buffer);
          long nowNanos = System.nanoTime();
          long sentNanos =
              freeNanos.updateAndGet(
                  free -> Math.max(free, nowNanos - SLACK_NANOS) + (long) (length * nanosPerByte));
          wire.put(
              new Packet(
                  ByteBuffer.wrap(Arrays.copyOf(buffer, requireData(length))),
                  Math.max(sentNanos, nowNanos) + oneWayNanos));
        });
    repeat(
        from,
        () -> {
          Packet packet = wire.take();
          while (packet.dueNanos() - System.nanoTime() > 0) {
            LockSupport.parkNanos(packet.dueNanos() - System.nanoTime());
          }
          to.getOutputStream().write(packet.bytes().array());
        });
  }

  private static int requireData(int length) throws IOException {
    if (length < 0) {
      throw new IOException("The peer has closed");
    }
    return length;
  }

  /** Repeats a step on a thread of its own until it fails, and then closes {@code socket}. */
  private void repeat(Closeable socket, Step step) {
    threads.execute(
        () -> {
          try (socket) {
            while (true) {
              step.run();
            }
          } catch (IOException | InterruptedException ended) {
            Thread.currentThread().interrupt();
          }
        });
  }

  private interface Step {
    void run() throws IOException, InterruptedException;
  }

  /** HBase's own RPC client, which it makes by reflection, sent to the link's ports. */
  public static final class Detour extends NettyRpcClient {
    private final Link link = Objects.requireNonNull(current);

    /** Takes what HBase passes to every RPC client. */
    public Detour(
        Configuration conf,
        String clusterId,
        SocketAddress local,
        MetricsConnection metrics,
        Map<String, byte[]> attributes) {
      super(conf, clusterId, local, metrics, attributes);
    }

    @Override
    public BlockingRpcChannel createBlockingRpcChannel(ServerName server, User user, int timeout) {
      return super.createBlockingRpcChannel(link.entranceTo(server), user, timeout);
    }

    @Override
    public RpcChannel createRpcChannel(ServerName server, User user, int timeout) {
      return super.createRpcChannel(link.entranceTo(server), user, timeout);
    }
  }
}
