package dev.cellguard.conformance;

import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Result;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs one of HBase's test classes and holds its outcome against the known failures. */
final class ClassRun extends RunListener {
  private final Map<String, KnownFailure> known;
  private final HookProof proof;
  private final Set<Description> unpassed = new HashSet<>();
  private final Map<String, KnownFailure> unmet;
  private final List<String> problems = new ArrayList<>();
  private final List<String> skipped = new ArrayList<>();
  private int passed;
  private int failedAsKnown;

  private ClassRun(Map<String, KnownFailure> known, HookProof proof) {
    this.known = known;
    this.proof = proof;
    unmet = new HashMap<>(known);
  }

  /**
   * Takes a mode, and a class in {@code org.apache.hadoop.hbase.client} as {@link Conformance}
   * does.
   */
  public static void main(String[] arguments) throws IOException, ClassNotFoundException {
    ProcessHandle.current()
        .parent()
        .ifPresent(parent -> parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1)).isDone());
    PrintStream report = System.out;
    System.setOut(System.err);
    Mode mode = Mode.valueOf(arguments[0]);
    if (mode == Mode.CLIENT) {
      StockServers.install();
    }
    String[] parts = arguments[1].split("\\.", 2);
    Pattern methods = Pattern.compile(parts.length == 1 ? ".*" : parts[1]);
    Class<?> testClass = Class.forName("org.apache.hadoop.hbase.client." + parts[0]);
    Map<String, KnownFailure> known = KnownFailure.of(parts[0]);
    known.keySet().removeIf(methods.asMatchPredicate().negate());
    ClassRun run = new ClassRun(known, new HookProof(testClass, mode));
    JUnitCore junit = new JUnitCore();
    junit.addListener(run);
    Result result = junit.run(Request.aClass(testClass).filterWith(only(methods)));

    run.unmet.keySet().forEach(name -> run.problems.add(name + " is listed but did not fail so"));
    report.printf(
        "%-10s %-28s %d passed, %d failed as listed, %d skipped by HBase, %d problems, %d s%n",
        mode,
        parts[0],
        run.passed,
        run.failedAsKnown,
        run.skipped.size(),
        run.problems.size(),
        result.getRunTime() / 1000);
    run.skipped.forEach(name -> report.println("  skipped: " + name));
    run.problems.forEach(problem -> report.println("  " + problem));
    Runtime.getRuntime().halt(run.problems.isEmpty() && run.passed > 0 ? 0 : 1);
  }

  @Override
  public void testFailure(Failure failure) {
    Description test = failure.getDescription();
    unpassed.add(test);
    System.err.println(test + " failed: " + failure.getTrace());
    KnownFailure expected = known.get(methodOf(test));
    if (expected != null && failure.getTrace().contains(expected.text())) {
      unmet.remove(methodOf(test));
      failedAsKnown++;
    } else {
      problems.add(test.getMethodName() + ": " + failure.getException());
    }
  }

  @Override
  public void testAssumptionFailure(Failure failure) {
    unpassed.add(failure.getDescription());
    skipped.add(failure.getDescription().getMethodName());
  }

  @Override
  public void testIgnored(Description test) {
    skipped.add(test.getMethodName());
  }

  @Override
  public void testFinished(Description test) {
    if (unpassed.contains(test)) {
      return;
    }
    try {
      proof.check();
    } catch (Exception e) {
      e.printStackTrace(System.err);
      problems.add(test.getMethodName() + " proves nothing: " + e);
      return;
    }
    passed++;
    if (known.containsKey(methodOf(test))) {
      problems.add(test.getMethodName() + " is listed as failing but passed");
    }
  }

  private static Filter only(Pattern methods) {
    return new Filter() {
      @Override
      public boolean shouldRun(Description test) {
        return !test.isTest() || methods.matcher(methodOf(test)).matches();
      }

      @Override
      public String describe() {
        return methods.pattern();
      }
    };
  }

  /** Returns the method's name without the parameters in brackets. */
  private static String methodOf(Description test) {
    return String.valueOf(test.getMethodName()).replaceFirst("\\[.*", "");
  }
}
