package dev.cellguard.jobs.audit;

import java.io.Serializable;
import java.util.List;

/** What a task must know about a table. It is read once, so that all regions are judged alike. */
record Plan(String table, List<Family> families, TableAudit.Limit limit, boolean phoenix)
    implements Serializable {
  /** A family, whose name is spelt as in the HBase shell. */
  record Family(String name, boolean mob) implements Serializable {}
}
