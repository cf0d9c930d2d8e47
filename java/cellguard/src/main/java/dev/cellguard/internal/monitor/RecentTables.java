package dev.cellguard.internal.monitor;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.TableName;

/**
 * Something for each of the tables that were last in use. A program with a table for each day would
 * otherwise hold on to something for every one of them. Finding an entry takes no lock.
 */
public final class RecentTables<V> {
  /** How many tables are kept. */
  public static final int LIMIT = 1_000;

  private final Map<TableName, Entry<V>> entries = new ConcurrentHashMap<>();
  private final Function<TableName, V> create;
  private final Predicate<V> drop;

  /** Counts additions. Entries that are used between two of them are equally recent. */
  private volatile long age;

  private static final class Entry<V> {
    final V value;
    volatile long usedAt;

    Entry(V value, long usedAt) {
      this.value = value;
      this.usedAt = usedAt;
    }
  }

  /** {@code drop} lets go of a value that is to be removed, or returns false if it must stay. */
  public RecentTables(Function<TableName, V> create, Predicate<V> drop) {
    this.create = create;
    this.drop = drop;
  }

  /** Returns a table's value, which is made if it is not there. */
  public V get(TableName table) {
    Entry<V> entry = entries.get(table);
    if (entry == null) {
      return add(table);
    }
    if (entry.usedAt != age) {
      entry.usedAt = age;
    }
    return entry.value;
  }

  /** Removes every value, and returns them. */
  public synchronized List<V> clear() {
    List<V> values = new ArrayList<>();
    entries.values().forEach(entry -> values.add(entry.value));
    entries.clear();
    return values;
  }

  private synchronized V add(TableName table) {
    Entry<V> entry = entries.get(table);
    if (entry != null) {
      return entry.value;
    }
    long now = age + 1;
    age = now;
    if (entries.size() >= LIMIT) {
      Map.Entry<TableName, Entry<V>> oldest =
          Collections.min(entries.entrySet(), Comparator.comparingLong(it -> it.getValue().usedAt));
      oldest.getValue().usedAt = now;
      if (drop.test(oldest.getValue().value)) {
        entries.remove(oldest.getKey());
      }
    }
    V value = create.apply(table);
    entries.put(table, new Entry<>(value, now));
    return value;
  }
}
