package io.packfs.cli;

import io.packfs.cli.console.Amounts;
import io.packfs.cli.console.Terminal;
import io.packfs.protocol.CollectReport;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Tells how a collection goes: at each new step, and now and then within a long one. */
final class GcProgress {
  private static final long REPEAT_SECONDS = 10;

  private final boolean dryRun;
  private final LongSupplier nanos;
  private final Consumer<String> out;
  private final long startNanos;
  private String toldStep = "";
  private long toldSeconds;

  GcProgress(boolean dryRun, LongSupplier nanos, Consumer<String> out) {
    this.dryRun = dryRun;
    this.nanos = nanos;
    this.out = out;
    this.startNanos = nanos.getAsLong();
  }

  void show(CollectReport report) {
    long seconds = TimeUnit.NANOSECONDS.toSeconds(nanos.getAsLong() - startNanos);
    if (report.getStep().equals(toldStep) && seconds - toldSeconds < REPEAT_SECONDS) {
      return;
    }
    toldStep = report.getStep();
    toldSeconds = seconds;
    out.accept(Terminal.escape(seconds + " s: " + toldStep + (dryRun ? "" : workDone(report))));
  }

  private static String workDone(CollectReport report) {
    List<String> done = new ArrayList<>();
    if (report.getHashedBytes() > 0) {
      done.add(Amounts.bytes(report.getHashedBytes()) + " hashed");
    }
    if (report.getRewrittenBlobs() > 0) {
      done.add(Amounts.count(report.getRewrittenBlobs(), "blob") + " rewritten");
    }
    if (report.getDeletedObjects() > 0) {
      done.add(Amounts.count(report.getDeletedObjects(), "object") + " deleted");
    }
    return done.isEmpty() ? "" : " (" + String.join(", ", done) + ")";
  }
}
