package dev.cellguard.cli.doctor;

import dev.cellguard.cli.command.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** What the doctor found, and what it could not check. Places with one problem share an entry. */
public final class Diagnosis {
  private final Map<Check, Map<String, Set<String>>> placesByProblem = new EnumMap<>(Check.class);
  private final Map<String, Missed> missedByReason = new LinkedHashMap<>();

  /** One problem, where it is, and what to do. */
  public record Finding(String check, List<String> where, String problem, String remedy) {}

  /** Checks that could not be made in some places. */
  public record Gap(List<String> checks, List<String> where, String reason) {}

  /** One check in one place. It throws if it lacks a fact. */
  interface Examination {
    void run(Consumer<String> problems) throws IOException;
  }

  private record Missed(Set<Check> checks, Set<String> places) {}

  Diagnosis() {}

  /** Returns the problems, in the order of the checks. */
  public List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    placesByProblem.forEach(
        (check, problems) ->
            problems.forEach(
                (problem, places) ->
                    findings.add(
                        new Finding(check.label(), List.copyOf(places), problem, check.remedy()))));
    return findings;
  }

  /** Returns what is not known, by reason. */
  public List<Gap> unchecked() {
    List<Gap> gaps = new ArrayList<>();
    missedByReason.forEach(
        (reason, missed) ->
            gaps.add(new Gap(labels(missed.checks()), List.copyOf(missed.places()), reason)));
    return gaps;
  }

  /** Returns the checks that were made everywhere, and found nothing. */
  public List<String> passed() {
    Set<Check> passed = EnumSet.allOf(Check.class);
    passed.removeAll(placesByProblem.keySet());
    missedByReason.values().forEach(missed -> passed.removeAll(missed.checks()));
    return labels(passed);
  }

  /** Runs a check. One that lacks a fact, or meets a setting that is no number, leaves a gap. */
  void check(Check check, String where, Examination examination) {
    try {
      examination.run(problem -> found(check, where, problem));
    } catch (IOException | NumberFormatException e) {
      missed(where, Failure.firstLine(e), check);
    }
  }

  void found(Check check, String where, String problem) {
    placesByProblem
        .computeIfAbsent(check, unused -> new TreeMap<>())
        .computeIfAbsent(problem, unused -> new TreeSet<>())
        .add(where);
  }

  void missed(String where, String reason, Check... checks) {
    Missed missed =
        missedByReason.computeIfAbsent(
            reason, unused -> new Missed(EnumSet.noneOf(Check.class), new TreeSet<>()));
    missed.checks().addAll(Arrays.asList(checks));
    missed.places().add(where);
  }

  private static List<String> labels(Collection<Check> checks) {
    return checks.stream().map(Check::label).toList();
  }
}
