package dev.cellguard.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("unit")
class WebUiTest {
  @Test
  void aRestartOfTheMetricsIsWaitedOut() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    ServerName name = ServerName.valueOf(loopback.getHostAddress(), 16020, 1);
    String cutShort = "{\"tag.serverName\": \"" + name + "\"}";
    String whole = cutShort.replace("}", ", \"memStoreSize\": 7}");
    Iterator<String> beans = List.of(cutShort, "", "", whole, whole).iterator();
    HttpServer web = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    web.createContext(
        "/jmx",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write(("{\"beans\": [" + beans.next() + "]}").getBytes(UTF_8));
          }
        });
    web.start();
    try {
      WebUi ui = new WebUi(new Configuration(false), name, web.getAddress().getPort());

      assertThat(ui.metrics()).containsEntry("memStoreSize", "7");
    } finally {
      web.stop(0);
    }
  }
}
