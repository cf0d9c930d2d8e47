package dev.cellguard.timeseries;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotDisabledException;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.exceptions.TimeoutIOException;
import org.jspecify.annotations.Nullable;

/**
 * Creates and drops the tables of {@link DailyTables}. Every call is safe to repeat, and to make
 * from several processes at once. A table that was not created as a daily one is never touched.
 */
public final class DailyAdmin {
  private static final String REGIONS = "CELLGUARD_TIMESERIES_REGIONS";
  private static final int DATE_DIGITS = 8;
  private static final int LAST_YEAR = 9999;
  private static final long WAIT_MINUTES = 10;
  private static final long POLL_MILLIS = 100;

  private final Connection connection;
  private final String prefix;
  private final DailyLayout layout;

  /** Manages the tables named {@code prefix_yyyyMMdd}. The prefix may have a namespace. */
  public DailyAdmin(Connection connection, String prefix, DailyLayout layout) {
    this.connection = connection;
    this.prefix = TableName.valueOf(prefix).getNameAsString();
    this.layout = layout;
  }

  /** The layout of the newest daily table with a prefix, if there is one. */
  public static Optional<DailyLayout> layoutOf(Connection connection, String prefix)
      throws IOException {
    Map.Entry<LocalDate, TableDescriptor> newest = list(connection, prefix).lastEntry();
    return newest == null
        ? Optional.empty()
        : Optional.of(DailyLayout.recordedIn(newest.getValue()));
  }

  /** The name of a day's table. */
  public TableName tableOf(LocalDate day) {
    return TableName.valueOf(prefix + "_" + DateTimeFormatter.BASIC_ISO_DATE.format(day));
  }

  /**
   * The days that have tables.
   *
   * @throws RefusedException if one of them has another layout
   */
  public NavigableSet<LocalDate> days() throws IOException {
    return tables().navigableKeySet();
  }

  /**
   * Whether a day has a table.
   *
   * @throws RefusedException if that has another layout or lacks one of these families
   */
  public boolean exists(LocalDate day, Collection<ColumnFamilyDescriptor> families)
      throws IOException {
    TableDescriptor table = find(day);
    for (ColumnFamilyDescriptor family : families) {
      if (table != null && !table.hasColumnFamily(family.getName())) {
        throw new RefusedException(
            ("Table " + table.getTableName() + " has no family " + family.getNameAsString())
                + "; check the name, or add the family to the table");
      }
    }
    return table != null;
  }

  /** Creates a day's table like the newest one, and says whether this call created it. */
  public boolean create(LocalDate day) throws IOException {
    String regions = newest().getValue(REGIONS);
    return create(day, Collections.emptyList(), regions == null ? 1 : Integer.parseInt(regions));
  }

  /**
   * Creates a day's table, and returns once it takes writes. It inherits the newest table's
   * settings and families, and gets those of {@code families} that it would lack.
   *
   * @return false if it was there already, or someone else has just created it
   */
  public boolean create(LocalDate day, Collection<ColumnFamilyDescriptor> families, int regions)
      throws IOException {
    byte[][] splitKeys = layout.splitKeys(day, regions);
    try (Admin admin = connection.getAdmin()) {
      if (!exists(day, families)) {
        try {
          admin.createTable(describe(day, families, regions), splitKeys);
          return true;
        } catch (TableExistsException lostTheRace) {
          exists(day, families);
        }
      }
      TableName name = tableOf(day);
      for (long started = System.nanoTime(); !admin.isTableAvailable(name); pause(name, started)) {
        if (admin.isTableDisabled(name)) {
          throw new TableNotEnabledException("table " + name + " is disabled; enable or drop it");
        }
      }
      return false;
    }
  }

  /**
   * Drops a day's table with all its events.
   *
   * @return false if it was not there, or someone else has just dropped it
   */
  public boolean drop(LocalDate day) throws IOException {
    if (find(day) == null) {
      return false;
    }
    TableName name = tableOf(day);
    try (Admin admin = connection.getAdmin()) {
      for (long started = System.nanoTime(); !tryToDrop(admin, name); ) {
        pause(name, started);
      }
      return true;
    } catch (TableNotFoundException lostTheRace) {
      return false;
    }
  }

  /** The descriptor of a day's table, once its layout has been checked. */
  @Nullable TableDescriptor find(LocalDate day) throws IOException {
    if (day.getYear() > LAST_YEAR) {
      return null;
    }
    try (Admin admin = connection.getAdmin()) {
      TableDescriptor table = admin.getDescriptor(tableOf(day));
      layout.check(table);
      return table;
    } catch (TableNotFoundException e) {
      return null;
    }
  }

  TableDescriptor newest() throws IOException {
    Map.Entry<LocalDate, TableDescriptor> newest = tables().lastEntry();
    if (newest == null) {
      throw new RefusedException(
          ("There is no daily table named " + prefix + "_yyyyMMdd; check the prefix, or create")
              + " the first with cellguard daily or DailyAdmin");
    }
    return newest.getValue();
  }

  private TableDescriptor describe(
      LocalDate day, Collection<ColumnFamilyDescriptor> families, int regions) throws IOException {
    Map.Entry<LocalDate, TableDescriptor> newest = tables().lastEntry();
    TableDescriptor model =
        newest == null
            ? TableDescriptorBuilder.newBuilder(tableOf(day)).build()
            : TableDescriptorBuilder.copy(tableOf(day), newest.getValue());
    TableDescriptorBuilder table =
        TableDescriptorBuilder.newBuilder(model).setValue(REGIONS, String.valueOf(regions));
    for (ColumnFamilyDescriptor family : families) {
      if (!model.hasColumnFamily(family.getName())) {
        table.setColumnFamily(family);
      }
    }
    return Descriptors.withLayout(table.build(), layout.toString());
  }

  private NavigableMap<LocalDate, TableDescriptor> tables() throws IOException {
    NavigableMap<LocalDate, TableDescriptor> tables = list(connection, prefix);
    for (TableDescriptor table : tables.values()) {
      layout.check(table);
    }
    return tables;
  }

  private static NavigableMap<LocalDate, TableDescriptor> list(Connection connection, String prefix)
      throws IOException {
    Pattern names = Pattern.compile(Pattern.quote(prefix) + "_\\d{" + DATE_DIGITS + "}");
    NavigableMap<LocalDate, TableDescriptor> tables = new TreeMap<>();
    try (Admin admin = connection.getAdmin()) {
      for (TableDescriptor table : admin.listTableDescriptors(names)) {
        if (Descriptors.layoutOf(table) != null) {
          dayOf(table.getTableName()).ifPresent(day -> tables.put(day, table));
        }
      }
    }
    return tables;
  }

  private static Optional<LocalDate> dayOf(TableName table) {
    String name = table.getNameAsString();
    try {
      String digits = name.substring(name.length() - DATE_DIGITS);
      return Optional.of(LocalDate.parse(digits, DateTimeFormatter.BASIC_ISO_DATE));
    } catch (DateTimeParseException notADay) {
      return Optional.empty();
    }
  }

  /** Fails while someone else is between the two steps. */
  private static boolean tryToDrop(Admin admin, TableName name) throws IOException {
    try {
      if (admin.isTableEnabled(name)) {
        admin.disableTable(name);
      }
      admin.deleteTable(name);
      return true;
    } catch (TableNotEnabledException | TableNotDisabledException e) {
      return false;
    }
  }

  private static void pause(TableName name, long startedNanos) throws IOException {
    if (System.nanoTime() - startedNanos > TimeUnit.MINUTES.toNanos(WAIT_MINUTES)) {
      throw new TimeoutIOException(
          ("Table " + name + " has been changing state for " + WAIT_MINUTES + " minutes;")
              + " look at the master's procedures");
    }
    try {
      Thread.sleep(POLL_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for table " + name);
    }
  }
}
