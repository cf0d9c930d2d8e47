package dev.cellguard.cli.command;

import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;

/** What a subcommand extends. It fails by throwing: {@link Failure} picks the line and the code. */
public abstract class Subcommand implements Callable<Integer> {
  @ParentCommand private @Nullable Supplier<Cluster> main;

  protected abstract void run(Cluster cluster) throws IOException;

  @Override
  public final Integer call() throws IOException {
    run(Objects.requireNonNull(main).get());
    return ExitCode.SUCCESS.number();
  }
}
