package dev.cellguard.jobs.audit;

import java.util.Locale;

/** How a value is stored: one of the placements, or as an envelope that cannot be parsed. */
enum Form {
  PLAIN,
  INLINE,
  CHUNKS,
  EXTERNAL,
  UNREADABLE;

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
