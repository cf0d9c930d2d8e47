package dev.cellguard.programs;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.tinkerpop.gremlin.structure.Vertex;
import org.janusgraph.core.JanusGraph;
import org.janusgraph.core.JanusGraphFactory;

/** Stores each file of a directory in a vertex, then opens the graph anew and writes them out. */
public final class Graph {
  private Graph() {}

  /** Takes ZooKeeper's port and the two directories. */
  public static void main(String[] arguments) throws Exception {
    JanusGraphFactory.Builder factory =
        JanusGraphFactory.build()
            .set("storage.backend", "hbase")
            .set("storage.hostname", "127.0.0.1")
            .set("storage.port", arguments[0])
            .set("storage.hbase.compression-algorithm", "NONE")
            .set("graph.unique-instance-id", "test");
    try (JanusGraph graph = factory.open()) {
      for (File file : new File(arguments[1]).listFiles()) {
        graph.addVertex("name", file.getName(), "data", Files.readAllBytes(file.toPath()));
        graph.tx().commit();
      }
    }
    try (JanusGraph graph = factory.open()) {
      for (Vertex vertex : graph.traversal().V().toList()) {
        Files.write(
            Path.of(arguments[2], vertex.<String>value("name")), vertex.<byte[]>value("data"));
      }
    }
    System.exit(0);
  }
}
