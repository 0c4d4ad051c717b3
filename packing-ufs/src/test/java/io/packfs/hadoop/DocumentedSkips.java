package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.experimental.runners.Enclosed;
import org.junit.runner.Description;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.model.RunnerBuilder;
import org.junit.runners.model.Statement;

/** Runs a class's nested suites, and fails unless they skip just the cases that the docs list. */
public final class DocumentedSkips extends Enclosed {
  private static final File PAGE =
      new File(System.getProperty("packfs.root"), "docs/hadoop-api.md");
  private static final Pattern ROW = Pattern.compile("(?m)^\\| `(\\w+Cases\\.\\w+)` \\|");

  private final Set<String> started = new TreeSet<>();
  private final Set<String> skipped = new TreeSet<>();

  public DocumentedSkips(Class<?> outer, RunnerBuilder builder) throws Throwable {
    super(outer, builder);
  }

  @Override
  protected Statement childrenInvoker(RunNotifier notifier) {
    Statement suites = super.childrenInvoker(notifier);
    notifier.addListener(
        new RunListener() {
          @Override
          public void testStarted(Description test) {
            started.add(nameOf(test));
          }

          @Override
          public void testIgnored(Description test) {
            testStarted(test);
            skipped.add(nameOf(test));
          }

          @Override
          public void testAssumptionFailure(Failure failure) {
            skipped.add(nameOf(failure.getDescription()));
          }
        });
    return new Statement() {
      @Override
      public void evaluate() throws Throwable {
        suites.evaluate();
        Stream<String> listed =
            ROW.matcher(Files.readString(PAGE.toPath())).results().map(row -> row.group(1));
        assertThat(skipped)
            .as("the skipped cases, which %s must list", PAGE)
            .containsExactlyInAnyOrderElementsOf(listed.filter(started::contains).toList());
      }
    };
  }

  private static String nameOf(Description test) {
    return test.getTestClass().getSimpleName() + "." + test.getMethodName().split("\\[")[0];
  }
}
