package dev.cellguard.jobs.audit;

import static dev.cellguard.jobs.Units.bytes;
import static dev.cellguard.jobs.Units.count;
import static dev.cellguard.jobs.Units.percent;

import dev.cellguard.jobs.audit.TableAudit.Advice;
import dev.cellguard.jobs.audit.TableAudit.Limit;
import dev.cellguard.jobs.audit.TableAudit.Sizes;
import dev.cellguard.jobs.audit.TableAudit.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns a table's figures into advice. A value that is already well placed asks for nothing. */
final class Advisor {
  private static final long SMALL_BYTES = 1 << 20;
  private static final long IN_ROW_BYTES = 20 << 20;
  private static final double INCOMPRESSIBLE_RATIO = 0.9;

  private Advisor() {}

  static Advice advise(
      Sizes sizes,
      Function<Form, Stored> stored,
      long missingValues,
      Plan plan,
      Audit.Options options) {
    Advice bySize =
        plan.phoenix()
            ? forPhoenix(sizes, stored, plan.limit())
            : bySize(sizes, stored, plan.limit(), options.sample() < 1);
    List<String> details = new ArrayList<>(bySize.details());
    boolean heavy = sizes.meanBytes() > SMALL_BYTES;
    boolean misfit = heavy && !plan.phoenix() && options.reads() == Audit.Reads.POINT;
    String mean = "The mean value has " + bytes(sizes.meanBytes());
    if (misfit) {
      details.add(
          0,
          mean
              + " and is read by key. An object store does that without rewriting every byte at"
              + " each compaction. If the table stays in HBase:");
    } else if (heavy && options.reads() == Audit.Reads.UNKNOWN) {
      details.add(
          mean
              + ". If the table mostly serves point reads, consider another engine, such as an"
              + " object store.");
    }
    if (!plan.phoenix() && isMostlyIncompressibleChunks(stored)) {
      details.add(
          "Most of the table is chunks that do not compress. Steady writes of those go faster with"
              + " cellguard.external.root set and cellguard.external.threshold=10m.");
    }
    long unreadable = stored.apply(Form.UNREADABLE).cells();
    if (unreadable > 0) {
      details.add(
          ("The true size of " + count(unreadable, "value") + " is not known, because of damage")
              + " or a later format. Run cellguard verify.");
    }
    if (options.sample() < 1) {
      details.add("This rests on a sample. The rows left out may hold larger values.");
    }
    if (missingValues > 0) {
      details.add(
          0,
          ("The chunks or the object of "
                  + count(missingValues, "value")
                  + " are missing, so reads fail.")
              + " Run cellguard verify to name them. As for sizes:");
      return new Advice("repair", "Restore the damaged values", details);
    }
    return misfit
        ? new Advice("another-engine", "Consider another engine", details)
        : new Advice(bySize.verdict(), bySize.headline(), details);
  }

  private static boolean isMostlyIncompressibleChunks(Function<Form, Stored> stored) {
    Stored chunks = stored.apply(Form.CHUNKS);
    return chunks.storedBytes() >= INCOMPRESSIBLE_RATIO * chunks.valueBytes()
        && chunks.storedBytes()
            > stored.apply(Form.PLAIN).storedBytes() + stored.apply(Form.INLINE).storedBytes();
  }

  private static Advice forPhoenix(Sizes sizes, Function<Form, Stored> stored, Limit limit) {
    List<String> details = new ArrayList<>();
    details.add(
        "This is a Phoenix table. Phoenix reads only plain cells, so Cellguard writes no other.");
    if (sizes.nearLimit() > 0) {
      details.add(
          nearLimit(sizes, limit) + " A write over the limit fails; keep such values elsewhere.");
    }
    long envelopes =
        Stream.of(Form.values())
            .filter(form -> form != Form.PLAIN)
            .mapToLong(form -> stored.apply(form).cells())
            .sum();
    if (envelopes == 0) {
      return new Advice("leave", "Leave as is", details);
    }
    details.add(
        "Phoenix returns wrong bytes for "
            + count(envelopes, "value")
            + " in an envelope. Run cellguard unwrap.");
    return new Advice("unwrap", "Unwrap the large values", details);
  }

  private static String nearLimit(Sizes sizes, Limit limit) {
    return ("Above " + percent(limit.nearRatio()) + " of the " + bytes(limit.bytes()) + " limit: ")
        + count(sizes.nearLimit(), "plain cell")
        + (sizes.overLimit() > 0 ? ", with " + count(sizes.overLimit()) + " over it." : ".");
  }

  private static Advice bySize(
      Sizes sizes, Function<Form, Stored> stored, Limit limit, boolean sampled) {
    long plainBytes = stored.apply(Form.PLAIN).maxStoredBytes();
    long inRowBytes = Math.max(plainBytes, stored.apply(Form.CHUNKS).maxStoredBytes());
    List<String> details = new ArrayList<>();
    if (sizes.nearLimit() > 0) {
      details.add(nearLimit(sizes, limit) + " Without Cellguard, a write over the limit fails.");
    }
    if (inRowBytes > IN_ROW_BYTES) {
      details.add(
          ("The largest value takes " + bytes(inRowBytes) + " of its row, and more than 20 MiB")
              + " burdens every flush and compaction. Use Cellguard with cellguard.external.root"
              + " set, which keeps such values in HDFS or S3.");
      return new Advice("external", "Use an external store", details);
    } else if (plainBytes > SMALL_BYTES) {
      details.add(
          ("The largest plain value has " + bytes(plainBytes) + ". Cellguard chunks values over")
              + " the limit by default, and those over 1 MiB with cellguard.threshold=1m."
              + " Then cellguard migrate converts the ones already stored.");
      return new Advice("chunk", "Chunk the large values", details);
    } else if (sizes.nearLimit() > 0) {
      details.add("Cellguard chunks values over the limit, with no change to the servers.");
      return new Advice("chunk", "Chunk the large values", details);
    }
    if (sizes.cells() == 0) {
      details.add(sampled ? "The sample has no cells." : "The table has no cells.");
    } else {
      details.add(
          "No plain value is above 1 MiB or near the limit."
              + (sizes.maxBytes() > plainBytes ? " Cellguard holds the larger ones." : ""));
    }
    return new Advice("leave", "Leave as is", details);
  }
}
