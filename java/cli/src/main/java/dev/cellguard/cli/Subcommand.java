package dev.cellguard.cli;

import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;

/** What a subcommand extends. It fails by throwing: {@link Failure} picks the line and the code. */
abstract class Subcommand implements Callable<Integer> {
  @ParentCommand private @Nullable Main main;

  abstract void run(Cluster cluster) throws IOException;

  @Override
  public final Integer call() throws IOException {
    run(Objects.requireNonNull(main).cluster());
    return ExitCode.SUCCESS.number();
  }
}
