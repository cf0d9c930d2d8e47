package dev.cellguard.programs;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** Runs a file of Flink SQL statements, one to a line, on a cluster in this JVM. */
public final class FlinkSql {
  private FlinkSql() {}

  public static void main(String[] arguments) throws Exception {
    Configuration settings = new Configuration();
    settings.setString("parallelism.default", "1");
    for (String key :
        List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")) {
      settings.setString(key, "127.0.0.1");
    }
    TableEnvironment flink = TableEnvironment.create(settings);
    for (String statement : Files.readAllLines(Path.of(arguments[0]))) {
      flink.executeSql(statement).await();
    }
    System.exit(0);
  }
}
