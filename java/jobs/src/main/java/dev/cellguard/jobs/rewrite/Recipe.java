package dev.cellguard.jobs.rewrite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;

/** How an application cut its values up by hand, and the column in which they are to be joined. */
public final class Recipe implements Serializable {
  private static final long serialVersionUID = 1L;

  final byte[] family;
  final byte[] countQualifier;
  final long firstNumber;
  final byte[] toFamily;
  final byte[] toQualifier;

  /** Matches a chunk's qualifier, read as ISO-8859-1. */
  final Pattern chunkName;

  /**
   * Describes chunks whose qualifiers are a prefix and a decimal number, padded or not.
   *
   * @throws IllegalArgumentException if the columns overlap
   */
  public Recipe(
      byte[] family,
      byte[] chunkPrefix,
      long firstNumber,
      byte[] countQualifier,
      byte[] toFamily,
      byte[] toQualifier) {
    this.family = family.clone();
    this.countQualifier = countQualifier.clone();
    this.firstNumber = firstNumber;
    this.toFamily = toFamily.clone();
    this.toQualifier = toQualifier.clone();
    this.chunkName =
        Pattern.compile(
            "\\A" + HexFormat.of().withPrefix("\\x").formatHex(chunkPrefix) + "([0-9]{1,18})\\z");
    if (firstNumber < 0) {
      throw new IllegalArgumentException("the first chunk's number cannot be negative");
    } else if (number(countQualifier) >= 0) {
      throw new IllegalArgumentException("the count's column is named like a chunk");
    } else if (Arrays.equals(family, toFamily)
        && (number(toQualifier) >= 0 || Arrays.equals(toQualifier, countQualifier))) {
      throw new IllegalArgumentException("the target column is named like a chunk or the count");
    }
  }

  boolean isSource(Cell cell) {
    return CellUtil.matchingFamily(cell, family) && (isCount(cell) || number(cell) >= 0);
  }

  boolean isCount(Cell cell) {
    return CellUtil.matchingColumn(cell, family, countQualifier);
  }

  /** The number in a chunk's qualifier, or -1 for any other. */
  long number(Cell cell) {
    return number(CellUtil.cloneQualifier(cell));
  }

  private long number(byte[] qualifier) {
    Matcher name = chunkName.matcher(new String(qualifier, ISO_8859_1));
    return name.matches() ? Long.parseLong(name.group(1)) : -1;
  }
}
