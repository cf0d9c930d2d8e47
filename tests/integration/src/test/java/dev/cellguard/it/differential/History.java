package dev.cellguard.it.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What has changed the tables, kept to explain a difference. */
final class History {
  private static final Pattern ROW = Pattern.compile("\\br\\d\\d\\b");
  private static final int SHOWN_WRITES = Integer.getInteger("cellguard.test.history", 12);
  private static final int SHOWN_LINES = 6;

  private final List<String> entries = new ArrayList<>();

  void add(int step, String what) {
    entries.add("step" + step + " " + what);
  }

  /** Shows where two transcripts part, and what last happened to the row they part at. */
  String explain(String action, List<String> plain, List<String> guarded) {
    int same = 0;
    while (same < Math.min(plain.size(), guarded.size())
        && plain.get(same).equals(guarded.get(same))) {
      same++;
    }
    String parting =
        "  after %d equal lines%n  plain:   %s%n  guarded: %s%n"
            .formatted(same, excerpt(plain, same), excerpt(guarded, same));
    Matcher row = ROW.matcher(parting + action);
    return action + "\n" + parting + (row.find() ? ofRow(row.group()) : "");
  }

  private String ofRow(String row) {
    List<String> related =
        entries.stream().filter(it -> it.contains(row) || !ROW.matcher(it).find()).toList();
    List<String> last = related.subList(Math.max(0, related.size() - SHOWN_WRITES), related.size());
    return "  history of " + row + ":\n    " + String.join("\n    ", last);
  }

  private static List<String> excerpt(List<String> lines, int from) {
    return lines.subList(from, Math.min(lines.size(), from + SHOWN_LINES));
  }
}
