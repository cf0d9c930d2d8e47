package dev.cellguard.it.replication;

import static org.apache.hadoop.hbase.HConstants.LATEST_TIMESTAMP;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.it.api.HiddenColumn;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.it.replication.Subject.Deletion;
import dev.cellguard.it.replication.Subject.Write;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** Draws operations on rows of its own, and sends each to either site. One thread drives it. */
final class Client {
  private static final int OPEN_ROWS = 16;

  /** A row is short-lived, so that it is still plain which of its versions must be alive. */
  private static final int OPERATIONS_PER_ROW = 30;

  private final Random random;
  private final List<Site> sites;
  private final TableName table;
  private final BooleanSupplier aSiteIsDown;
  private final List<Subject> open = new ArrayList<>();
  private final List<Subject> all = new ArrayList<>();
  private final List<Finding> findings = new ArrayList<>();
  private int serial;
  private long largeValuesRead;
  private int refusals;

  /** What went wrong in a row, which is then left alone. */
  record Finding(Subject subject, Throwable cause) {}

  Client(long seed, List<Site> sites, TableName table, BooleanSupplier aSiteIsDown) {
    this.random = new Random(seed);
    this.sites = sites;
    this.table = table;
    this.aSiteIsDown = aSiteIsDown;
    for (int slot = 0; slot < OPEN_ROWS; slot++) {
      open.add(newSubject());
    }
  }

  long largeValuesRead() {
    return largeValuesRead;
  }

  int refusals() {
    return refusals;
  }

  /** Hands over what has gone wrong since the last call. */
  List<Finding> takeFindings() {
    List<Finding> taken = List.copyOf(findings);
    findings.clear();
    return taken;
  }

  void run(int operations) {
    for (int done = 0; done < operations; done++) {
      int slot = random.nextInt(OPEN_ROWS);
      if (open.get(slot).log().size() >= OPERATIONS_PER_ROW) {
        open.set(slot, newSubject());
      }
      Subject subject = open.get(slot);
      try {
        // A generator for each operation, so that no answer changes what is drawn next.
        operate(subject, new Random(random.nextLong()));
      } catch (IOException | RuntimeException | AssertionError e) {
        if (isListedRefusal(subject, e)) {
          continue;
        }
        findings.add(new Finding(subject, e));
        all.remove(subject);
        open.set(slot, newSubject());
      }
    }
  }

  /** Reads every version of every row at both sites, and each of the past. */
  void readEverything() {
    for (Subject subject : all) {
      for (Site site : sites) {
        try (Table guarded = site.owner.getTable(table)) {
          Get get = new Get(subject.row).readAllVersions();
          largeValuesRead += subject.judge(site, guarded.get(get));
          subject.judge(site, guarded.get(get.setTimeRange(0, subject.timestamp(random) + 1)));
        } catch (IOException | RuntimeException | AssertionError e) {
          if (isListedRefusal(subject, e)) {
            continue;
          }
          subject.log(site + ": the last reads");
          findings.add(new Finding(subject, e));
          break;
        }
      }
    }
  }

  /** A server's Append can reach a site that lacks what it was appended to. */
  private boolean isListedRefusal(Subject subject, Throwable failure) {
    boolean listed =
        subject.takesAppends
            && !(failure instanceof CorruptValueException)
            && String.valueOf(failure.getMessage()).contains(Subject.APPEND_REFUSAL);
    refusals += listed ? 1 : 0;
    return listed;
  }

  private Subject newSubject() {
    Subject subject = new Subject(random);
    all.add(subject);
    return subject;
  }

  private void operate(Subject subject, Random dice) throws IOException {
    Site site = sites.get(dice.nextInt(sites.size()));
    boolean visitor = dice.nextInt(4) == 0;
    String column = visitor || dice.nextInt(4) > 0 ? Subject.SHARED : HiddenColumn.PREFIX;
    String who = site + (visitor ? " visitor: " : ": ");
    int kind = dice.nextInt(1000);
    try (Table guarded = (visitor ? site.visitor : site.owner).getTable(table);
        Table stock = site.stock.getTable(table)) {
      if (kind < 12) {
        Chore chore = kind < 2 ? Chore.MAJOR_COMPACTION : Chore.FLUSH;
        subject.log(site + ": " + chore);
        stock.get(chore.forRegionOf(subject.row).addFamily(subject.family.name));
      } else if (kind < 350) {
        read(subject, site, guarded, who, dice);
      } else if (kind < 500) {
        boolean unguarded = dice.nextInt(4) == 0;
        send(
            subject,
            unguarded ? stock : guarded,
            delete(subject, column, dice),
            unguarded ? site + " stock: " : who,
            dice);
      } else if (kind < 650 && subject.takesAppends) {
        send(subject, guarded, append(subject, site, column, dice), who, dice);
      } else {
        send(subject, guarded, put(subject, site, column, dice), who, dice);
      }
    }
  }

  /** A mutation, and how the log spells it. */
  private record Change(Mutation mutation, String text) {}

  private Change put(Subject subject, Site site, String column, Random dice) {
    long timestamp = dice.nextInt(8) == 0 ? LATEST_TIMESTAMP : subject.timestamp(dice);
    int length = Values.length(dice);
    Put put =
        new Put(subject.row, timestamp)
            .addColumn(subject.family.name, Bytes.toBytes(column), Values.of(++serial, length))
            .addColumn(subject.family.name, Subject.twinOf(column), Bytes.toBytes(serial));
    boolean expires = dice.nextInt(6) == 0;
    if (expires) {
      put.setTTL((timestamp == LATEST_TIMESTAMP ? 0 : Subject.AGE_MS) + dice.nextInt(6000));
    }
    subject.add(
        new Write(serial, site, column, timestamp, expires, length > Values.LARGE_ABOVE_BYTES));
    return new Change(
        put,
        "put #"
            + serial
            + " of "
            + length
            + " to "
            + column
            + " at "
            + subject.spell(timestamp)
            + (expires ? " TTL " + put.getTTL() : ""));
  }

  private Change append(Subject subject, Site site, String column, Random dice) {
    int length = dice.nextBoolean() ? 20 : Values.length(dice);
    Append append =
        new Append(subject.row)
            .addColumn(subject.family.name, Bytes.toBytes(column), Values.of(++serial, length));
    subject.add(new Write(serial, site, column, LATEST_TIMESTAMP, false, true));
    return new Change(append, "append #" + serial + " of " + length + " to " + column);
  }

  private static Change delete(Subject subject, String column, Random dice) {
    int kind = dice.nextInt(10);
    boolean oneVersion = kind < 4 || kind == 8;
    long timestamp =
        !oneVersion && dice.nextInt(8) == 0 ? LATEST_TIMESTAMP : subject.timestamp(dice);
    Delete delete = new Delete(subject.row);
    byte[] family = subject.family.name;
    boolean wholeFamily = kind >= 8;
    if (wholeFamily && oneVersion) {
      delete.addFamilyVersion(family, timestamp);
    } else if (wholeFamily) {
      delete.addFamily(family, timestamp);
    } else {
      for (byte[] qualifier : List.of(Bytes.toBytes(column), Subject.twinOf(column))) {
        if (oneVersion) {
          delete.addColumn(family, qualifier, timestamp);
        } else {
          delete.addColumns(family, qualifier, timestamp);
        }
      }
    }
    for (String each : wholeFamily ? Subject.COLUMNS : List.of(column)) {
      subject.add(new Deletion(each, oneVersion ? timestamp : 0, timestamp));
    }
    return new Change(
        delete,
        "delete "
            + (wholeFamily ? "the family" : column)
            + (oneVersion ? " at " : " up to ")
            + subject.spell(timestamp));
  }

  private void send(Subject subject, Table to, Change change, String who, Random dice)
      throws IOException {
    Mutation mutation = change.mutation();
    mutation.setDurability(Durability.values()[dice.nextInt(Durability.values().length)]);
    subject.log(who + change.text() + ", " + mutation.getDurability());
    try {
      if (mutation instanceof Put put) {
        to.put(put);
      } else if (mutation instanceof Delete delete) {
        to.delete(delete);
      } else {
        Values.serialsIn(to.append((Append) mutation).value());
      }
    } catch (OutcomeUnknownException e) {
      if (!aSiteIsDown.getAsBoolean()) {
        throw e;
      }
      subject.log("  its outcome is unknown");
    }
  }

  private void read(Subject subject, Site site, Table from, String who, Random dice)
      throws IOException {
    Get get = new Get(subject.row).readVersions(dice.nextBoolean() ? 1 : Integer.MAX_VALUE);
    long before = dice.nextInt(3) == 0 ? subject.timestamp(dice) + 1 : LATEST_TIMESTAMP;
    get.setTimeRange(0, before);
    boolean scans = dice.nextInt(4) == 0;
    subject.log(
        who
            + (scans ? "scan " : "get ")
            + (get.getMaxVersions() == 1 ? "the newest" : "all")
            + " before "
            + subject.spell(before));
    Result answer;
    if (scans) {
      try (ResultScanner rows = from.getScanner(new Scan(get))) {
        answer = Objects.requireNonNullElse(rows.next(), Result.EMPTY_RESULT);
      }
    } else {
      answer = from.get(get);
    }
    largeValuesRead += subject.judge(site, answer);
  }
}
