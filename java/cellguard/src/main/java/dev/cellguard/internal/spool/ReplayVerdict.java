package dev.cellguard.internal.spool;

/** What a replay is to do with one write, and why. */
final class ReplayVerdict {
  static final ReplayVerdict SEND = new ReplayVerdict(Action.SEND, "");

  final Action action;
  final String reason;

  enum Action {
    SEND,
    WAIT,
    QUARANTINE
  }

  private ReplayVerdict(Action action, String reason) {
    this.action = action;
    this.reason = reason;
  }

  static ReplayVerdict waitFor(String reason) {
    return new ReplayVerdict(Action.WAIT, reason);
  }

  static ReplayVerdict quarantine(String reason) {
    return new ReplayVerdict(Action.QUARANTINE, reason);
  }
}
