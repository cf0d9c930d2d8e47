package dev.cellguard.cli.doctor;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;

/** One server's web port, the only place where HBase shows its settings and most of its metrics. */
final class WebUi {
  private static final String SERVER_BEAN = "Hadoop:service=HBase,name=RegionServer,sub=Server";
  private static final int TIMEOUT_MS = 10_000;
  private static final int METRICS_LOOKS = 20;
  private static final int METRICS_PAUSE_MS = 250;
  private static final int MAX_PAGE_BYTES = 16 << 20;

  private final String scheme;
  private final ServerName server;
  private final int port;

  WebUi(Configuration client, ServerName server, int port) {
    this.scheme = client.getBoolean("hbase.ssl.enabled", false) ? "https" : "http";
    this.server = server;
    this.port = port;
  }

  /** Returns the server's settings for HBase and for its pause monitor. */
  Configuration settings() throws IOException {
    Configuration settings = new Configuration(false);
    for (JsonElement element : list("/conf", "format=json", "properties")) {
      Map<String, String> property = fields(element);
      String key = property.getOrDefault("key", "");
      if (key.startsWith("hbase.") || key.startsWith("jvm.")) {
        settings.set(key, property.getOrDefault("value", ""));
      }
    }
    return settings;
  }

  /**
   * Soon after a region opens or closes, HBase takes all metrics away for half a second. A page
   * that it was writing just then has only some of them, and the next one has none.
   */
  Map<String, String> metrics() throws IOException, InterruptedException {
    for (int looks = 0; looks < METRICS_LOOKS; looks++) {
      Map<String, String> bean = serverBean();
      if (!bean.isEmpty() && !serverBean().isEmpty()) {
        return bean;
      }
      Thread.sleep(METRICS_PAUSE_MS);
    }
    throw new IOException("the server's /jmx page does not have its metrics");
  }

  private Map<String, String> serverBean() throws IOException {
    for (JsonElement element : list("/jmx", "qry=" + SERVER_BEAN + "*", "beans")) {
      Map<String, String> bean = fields(element);
      if (server.getServerName().equals(bean.get("tag.serverName"))) {
        return bean;
      }
    }
    return Map.of();
  }

  private JsonArray list(String path, String query, String name) throws IOException {
    String text = fetch(path, query);
    try {
      if (new Gson().fromJson(text, JsonElement.class) instanceof JsonObject page
          && page.get(name) instanceof JsonArray list) {
        return list;
      }
    } catch (JsonParseException e) {
      throw new IOException("the server's " + path + " page is not JSON", e);
    }
    throw new IOException("the server's " + path + " page has no " + name);
  }

  private String fetch(String path, String query) throws IOException {
    if (port <= 0) {
      throw new IOException("the server's web port is off, and only it shows settings and metrics");
    }
    URL url = new URL(scheme, server.getHostname(), port, path + "?" + query);
    // Servers are reached directly, as HBase's own client reaches them.
    HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
    connection.setConnectTimeout(TIMEOUT_MS);
    connection.setReadTimeout(TIMEOUT_MS);
    connection.setInstanceFollowRedirects(false);
    try {
      if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
        throw new IOException("status " + connection.getResponseCode());
      }
      try (InputStream page = connection.getInputStream()) {
        return new String(page.readNBytes(MAX_PAGE_BYTES), StandardCharsets.UTF_8);
      }
    } catch (IOException e) {
      throw new IOException(
          "cannot read " + path + " over " + scheme + " on port " + port + ": " + e, e);
    } finally {
      connection.disconnect();
    }
  }

  private static Map<String, String> fields(JsonElement element) {
    Map<String, String> fields = new HashMap<>();
    if (element instanceof JsonObject object) {
      for (Map.Entry<String, JsonElement> field : object.entrySet()) {
        if (field.getValue().isJsonPrimitive()) {
          fields.put(field.getKey(), field.getValue().getAsString());
        }
      }
    }
    return fields;
  }
}
