package dev.cellguard.internal.spool;

/** What a replay is to do with one write, and why. */
final class Verdict {
  static final Verdict SEND = new Verdict(Action.SEND, "");

  final Action action;
  final String reason;

  enum Action {
    SEND,
    WAIT,
    QUARANTINE
  }

  private Verdict(Action action, String reason) {
    this.action = action;
    this.reason = reason;
  }

  static Verdict waitFor(String reason) {
    return new Verdict(Action.WAIT, reason);
  }

  static Verdict quarantine(String reason) {
    return new Verdict(Action.QUARANTINE, reason);
  }
}
