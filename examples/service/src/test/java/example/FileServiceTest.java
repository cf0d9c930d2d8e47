package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

class FileServiceTest {
  private final HttpClient client = HttpClient.newHttpClient();

  @Test
  void filesOfAnySizeComeBack() throws Exception {
    try (FileService service = new FileService(EmbeddedHBase.shared().configuration(), 0)) {
      URI address = service.address().resolve("scan.tiff");
      assertEquals(404, send(HttpRequest.newBuilder(address)).statusCode());

      for (int size : new int[] {12 << 20, 100, 0}) {
        byte[] file = SampleData.random(size, 1);
        HttpRequest.BodyPublisher body = HttpRequest.BodyPublishers.ofByteArray(file);
        assertEquals(201, send(HttpRequest.newBuilder(address).PUT(body)).statusCode());
        assertArrayEquals(file, send(HttpRequest.newBuilder(address)).body());
      }
    }
  }

  @Test
  void aRefusalReachesTheClient() throws Exception {
    Configuration conf = EmbeddedHBase.shared().configuration();
    conf.set("cellguard.value.max", "1m");
    try (FileService service = new FileService(conf, 0)) {
      HttpResponse<byte[]> reply =
          send(
              HttpRequest.newBuilder(service.address().resolve("large"))
                  .PUT(HttpRequest.BodyPublishers.ofByteArray(new byte[30 << 20])));

      assertEquals(422, reply.statusCode());
      assertTrue(new String(reply.body(), UTF_8).contains("cellguard.value.max"));
    }
  }

  private HttpResponse<byte[]> send(HttpRequest.Builder request) throws Exception {
    return client.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
  }
}
