package dev.cellguard.internal.requests;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellBuilderType;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.ExtendedCellBuilder;
import org.apache.hadoop.hbase.ExtendedCellBuilderFactory;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/** Copies of HBase's requests and replies that keep what its own copy constructors drop. */
public final class Copies {
  /** Query metrics arrived during HBase 2.5 and 2.6, and the jar also serves earlier clients. */
  private static final boolean HAS_QUERY_METRICS =
      Arrays.stream(CheckAndMutate.Builder.class.getMethods())
          .anyMatch(method -> method.getName().equals("queryMetricsEnabled"));

  private Copies() {}

  /** A result with other cells. */
  public static Result withCells(Result result, List<Cell> cells) {
    return withCells(result, cells, result.mayHaveMoreCellsInRow());
  }

  /** A result with other cells, which may be one part of a row. */
  public static Result withCells(Result result, List<Cell> cells, boolean rowGoesOn) {
    Result copy = Result.create(cells, null, result.isStale(), rowGoesOn);
    // The result of a RowMutations has both cells and this flag, which no factory method allows.
    copy.setExists(result.getExists());
    return decorate(copy, result);
  }

  /** A put of another value, with no tags, in a cell's row and column. The value is not copied. */
  public static Cell withValue(Cell key, long timestamp, byte[] value) {
    return putIn(key)
        .setQualifier(CellUtil.cloneQualifier(key))
        .setTimestamp(timestamp)
        .setValue(value)
        .build();
  }

  /** Starts a put in a cell's row and family, whose value is not copied. */
  public static ExtendedCellBuilder putIn(Cell key) {
    // Mutation.add takes the whole family array of such a cell for its family.
    return ExtendedCellBuilderFactory.create(CellBuilderType.SHALLOW_COPY)
        .setRow(CellUtil.cloneRow(key))
        .setFamily(CellUtil.cloneFamily(key))
        .setType(Cell.Type.Put);
  }

  /** The cells of a mutation, in a list of their own. */
  public static List<Cell> cellsOf(Mutation mutation) {
    List<Cell> cells = new ArrayList<>();
    mutation.getFamilyCellMap().values().forEach(cells::addAll);
    return cells;
  }

  /** The answer to an existence check. */
  public static Result asExistence(Result result, boolean exists) {
    return decorate(Result.create(Collections.<Cell>emptyList(), exists, result.isStale()), result);
  }

  /** A conditional write's outcome with another result. */
  public static CheckAndMutateResult withResult(
      CheckAndMutateResult outcome, @Nullable Result result) {
    CheckAndMutateResult copy = new CheckAndMutateResult(outcome.isSuccess(), result);
    return HAS_QUERY_METRICS ? copy.setMetrics(outcome.getMetrics()) : copy;
  }

  /** A builder that holds the row, condition and options of a conditional write. */
  public static CheckAndMutate.Builder conditionOf(CheckAndMutate conditional) {
    CheckAndMutate.Builder builder =
        CheckAndMutate.newBuilder(conditional.getRow()).timeRange(conditional.getTimeRange());
    if (HAS_QUERY_METRICS) {
      builder.queryMetricsEnabled(conditional.isQueryMetricsEnabled());
    }
    return conditional.hasFilter()
        ? builder.ifMatches(conditional.getFilter())
        : builder.ifMatches(
            conditional.getFamily(),
            conditional.getQualifier(),
            conditional.getCompareOp(),
            conditional.getValue());
  }

  /** Gives {@code copy} the durability, priority and attributes of {@code original}. */
  public static <M extends Mutation> M withOptions(M copy, Mutation original) {
    copy.setDurability(original.getDurability()).setPriority(original.getPriority());
    original.getAttributesMap().forEach(copy::setAttribute);
    return copy;
  }

  private static Result decorate(Result copy, Result original) {
    copy.setStatistics(original.getStats());
    if (HAS_QUERY_METRICS) {
      copy.setMetrics(original.getMetrics());
    }
    return copy;
  }
}
