package io.packfs.web;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.protocol.Activity;
import io.packfs.protocol.GatewayCounts;
import io.packfs.protocol.LossText;
import io.packfs.protocol.WorkerStatus;
import java.util.List;

/**
 * One scrape. Each has a registry of its own, so its figures are of one moment, and a worker or a
 * term as master that has ended leaves no series behind.
 */
final class Metrics {
  static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  private Metrics(String volume) {
    registry.config().commonTags("volume", volume);
  }

  static String scrape(Settings settings, Health health) {
    Metrics metrics = new Metrics(settings.volume());
    try {
      metrics.gauge("master", "1 if this process is the master.", health.activity == null ? 0 : 1);
      metrics.gauge("healthy", "1 if the health route answers 200.", health.isWell() ? 1 : 0);
      if (health.activity != null) {
        metrics.addState(settings, health.activity);
        metrics.addCounts(health.activity);
        metrics.addGateways(health.activity);
        health.activity.getWorkersList().forEach(metrics::addWorker);
      }
      return metrics.registry.scrape();
    } finally {
      metrics.registry.close();
    }
  }

  private void addState(Settings settings, Activity activity) {
    gauge("start.time.seconds", "When this master began.", activity.getStartedMillis() / 1e3);
    gauge("workers", "Workers, with the master's own.", activity.getWorkersCount());
    gauge(
        "copies",
        "On how many machines a change is until the bucket has it.",
        activity.getMirroring().getCopies());
    gauge("unpushed.bytes", "Bytes that are only in spools.", activity.getUnpushedBytes());
    gauge(
        "backlog.age.seconds",
        "The age of the oldest change that is not in the bucket.",
        activity.getBacklogMillis() / 1e3);
    gauge(
        "max.lag.seconds",
        "The backlog's age at which writers wait.",
        settings.get(Keys.MAX_LAG).toMillis() / 1e3);
    gauge("lost.files", "Files whose bytes never reached the bucket.", activity.getLostFiles());
    gauge(
        "unclean.takeover",
        "1 while a writer's loss at a takeover is on record.",
        LossText.anyTakeover(activity.getLossesList()) ? 1 : 0);
  }

  private void addCounts(Activity activity) {
    count("written.files", "Files that clients wrote.", activity.getFilesWritten());
    count("written.bytes", "Bytes that clients wrote.", activity.getBytesWritten());
    count("written.blobs", "Blobs that were pushed.", activity.getBlobsWritten());
    count(
        "failed.uploads",
        "Attempts to put an object that failed, retried or not.",
        activity.getTraffic().getFailedUploads());
    for (String kind : List.of("put", "get", "list", "delete", "stat")) {
      long sent = activity.getTraffic().getRequestsOrDefault(kind, 0);
      count("store.requests", "Requests of the master and the workers.", sent, "kind", kind);
    }
  }

  private void addGateways(Activity activity) {
    GatewayCounts counts = activity.getGateways();
    counts
        .getRequestsMap()
        .forEach(
            (name, n) -> count("gateway.requests", "Requests to gateways.", n, "operation", name));
    count("gateway.failures", "Their answers of 500 and above.", counts.getFailures());
    gauge(
        "gateway.saved.puts",
        "The objects that gateways packed, less all PUTs to the store.",
        Documents.putsSavedByGateways(activity));
  }

  private void addWorker(WorkerStatus status) {
    String[] worker = {"worker", Documents.hex(status.getWorker().getId())};
    gauge(
        "worker.unpushed.bytes",
        "Bytes that are only in this worker's spool.",
        status.getLoad().getUnpushedBytes(),
        worker);
    gauge(
        "worker.unpushed.age.seconds",
        "The age of the oldest of those bytes.",
        status.getLoad().getUnpushedMillis() / 1e3,
        worker);
  }

  private void gauge(String name, String help, Number value, String... tags) {
    Gauge.builder("packfs." + name, () -> value).description(help).tags(tags).register(registry);
  }

  private void count(String name, String help, long value, String... tags) {
    Counter.builder("packfs." + name)
        .description(help)
        .tags(tags)
        .register(registry)
        .increment((double) value);
  }
}
