package dev.cellguard.cli.command;

/** How a command ends. Scripts rely on the numbers, so they never change. */
public enum ExitCode {
  SUCCESS(0, "success"),
  FAILED(1, "any other failure"),
  USAGE(2, "bad arguments, settings or input file"),
  NOT_FOUND(3, "no such table, family or cell"),
  UNREACHABLE(4, "the cluster did not answer"),
  REFUSED(5, "Cellguard refused the value or the job"),
  CORRUPT(6, "the stored value is damaged"),
  PROBLEMS(7, "the command ran to its end, and found problems");

  private final int number;
  private final String meaning;

  ExitCode(int number, String meaning) {
    this.number = number;
    this.meaning = meaning;
  }

  public int number() {
    return number;
  }

  public String meaning() {
    return meaning;
  }
}
