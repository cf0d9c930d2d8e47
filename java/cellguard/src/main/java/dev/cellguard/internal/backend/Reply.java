package dev.cellguard.internal.backend;

import static java.util.Objects.requireNonNull;

import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/** What HBase answers to one action: a row, or for a conditional write a verdict. */
public final class Reply {
  /** The reply to a write that returns nothing. */
  public static final Reply EMPTY = of(Result.EMPTY_RESULT);

  private final @Nullable Result row;
  private final @Nullable CheckAndMutateResult verdict;

  private Reply(@Nullable Result row, @Nullable CheckAndMutateResult verdict) {
    this.row = row;
    this.verdict = verdict;
  }

  /** The reply to an action with no condition. */
  public static Reply of(Result row) {
    return new Reply(row, null);
  }

  /** The reply to a conditional write. */
  public static Reply of(CheckAndMutateResult verdict) {
    return new Reply(verdict.getResult(), verdict);
  }

  /** Takes what a stock call or batch gave. */
  static Reply ofStock(@Nullable Object outcome) {
    if (outcome == null) {
      return EMPTY;
    }
    return outcome instanceof Result ? of((Result) outcome) : of((CheckAndMutateResult) outcome);
  }

  /** The cells that came back, which a conditional write may leave null. */
  public @Nullable Result cells() {
    return row;
  }

  /** The row, for an action with no condition. */
  public Result row() {
    return requireNonNull(row);
  }

  /** The verdict, for a conditional write. */
  public CheckAndMutateResult verdict() {
    return requireNonNull(verdict);
  }

  /** The form in which HBase's {@code batch} methods hand it to a caller. */
  public Object toBatchResult() {
    return verdict != null ? verdict : row();
  }
}
