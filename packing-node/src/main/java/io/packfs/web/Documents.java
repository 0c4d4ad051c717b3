package io.packfs.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.packfs.client.Savings;
import io.packfs.config.Keys;
import io.packfs.format.NamedWriter;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.Activity;
import io.packfs.protocol.Contents;
import io.packfs.protocol.Loss;
import io.packfs.protocol.LossText;
import io.packfs.protocol.MirrorText;
import io.packfs.protocol.WorkerInfo;
import io.packfs.protocol.WorkerStatus;
import io.packfs.store.Traffic;

/** The JSON that describes a volume. */
final class Documents {
  private Documents() {}

  static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  static ObjectNode health(Health health) {
    ObjectNode json = object().put("status", health.status);
    ArrayNode problems = json.putArray("problems");
    health.problems.forEach(
        (reason, remedy) -> problems.addObject().put("reason", reason).put("remedy", remedy));
    return json;
  }

  static ObjectNode status(
      VolumeContext volume, ProcessRole standing, Health health, History history) {
    ObjectNode json =
        health(health)
            .put("volume", Health.uri(volume))
            .put("store", volume.store.toString())
            .put("nowMillis", volume.env.wallMillis())
            .put("maxLagMillis", volume.settings.get(Keys.MAX_LAG).toMillis());
    if (standing.holder != null) {
      json.putObject("host")
          .put("name", standing.holder.getHost())
          .put("pid", standing.holder.getPid())
          .put("address", standing.holder.getAddress() + ":" + standing.holder.getPort());
    }
    Activity activity = health.activity;
    if (activity != null) {
      json.put("startedMillis", activity.getStartedMillis());
      json.set("now", sample(new History.Sample(volume.env.wallMillis(), activity)));
      ArrayNode losses = json.putArray("losses");
      for (Loss loss : activity.getLossesList()) {
        losses
            .addObject()
            .put("reason", LossText.story(loss))
            .put("remedy", LossText.remedy(loss, volume.settings.get(Keys.LOSS_HOLD)));
      }
      long lost =
          activity.getLostFiles() > 0 ? activity.getLostFiles() : activity.getAcceptedLostFiles();
      json.putObject("lost")
          .put("files", activity.getLostFiles())
          .put("accepted", activity.getAcceptedLostFiles())
          .put("paths", Health.lostPaths(activity, lost));
      Savings prices = new Savings(volume.settings);
      json.putObject("month")
          .put("dollars", prices.billOf(activity.getMonth()))
          .put("plainDollars", prices.plainBillOf(activity.getMonth()));
      ArrayNode writers = json.putArray("writers");
      activity.getWritersList().forEach(writer -> writers.add(writer(writer)));
      json.putObject("gateways")
          .put(
              "requests",
              activity.getGateways().getRequestsMap().values().stream().reduce(0L, Long::sum))
          .put("savedPuts", putsSavedByGateways(activity));
      json.put("mirroring", MirrorText.of(activity.getMirroring()));
      ArrayNode workers = json.putArray("workers");
      activity.getWorkersList().forEach(worker -> workers.add(worker(worker)));
      ArrayNode samples = json.putArray("history");
      history.leadingTo(activity).forEach(sample -> samples.add(sample(sample)));
    }
    return json;
  }

  static ObjectNode contents(Contents contents) {
    ObjectNode json =
        object()
            .put("done", contents.getDone())
            .put("countedMillis", contents.getCountedMillis())
            .put("files", contents.getFiles())
            .put("directories", contents.getDirectories())
            .put("fileBytes", contents.getFileBytes())
            .put("blobs", contents.getBlobs())
            .put("liveBytes", contents.getLiveBytes())
            .put("deadBytes", contents.getDeadBytes());
    ArrayNode tenths = json.putArray("blobsByTenthLive");
    contents.getBlobsByTenthLiveList().forEach(tenths::add);
    return json;
  }

  static long putsSavedByGateways(Activity activity) {
    long sent = activity.getTraffic().getRequestsOrDefault("put", 0);
    return Math.max(0, activity.getGateways().getPackedPuts() - sent);
  }

  /** An id as the names of blobs and files have it. */
  static String hex(long id) {
    return String.format("%016x", id);
  }

  private static ObjectNode writer(NamedWriter named) {
    return object()
        .put("host", named.getWriter().getHost())
        .put("pid", named.getWriter().getPid())
        .put("application", named.getWriter().getApplication())
        .put("gateway", named.getWriter().getGateway())
        .put("scope", String.join(", ", named.getScopeList()));
  }

  private static ObjectNode worker(WorkerStatus status) {
    WorkerInfo worker = status.getWorker();
    return object()
        .put("id", hex(worker.getId()))
        .put("address", worker.getAddress() + ":" + worker.getPort())
        .put("mirrors", String.join(", ", status.getMirrorsList()))
        .put("silent", status.getSilent())
        .put("takesWrites", worker.getTakesWrites())
        .put("unpushedBytes", status.getLoad().getUnpushedBytes())
        .put("unpushedMillis", status.getLoad().getUnpushedMillis())
        .put("failedUploads", status.getLoad().getTraffic().getFailedUploads());
  }

  private static ObjectNode sample(History.Sample sample) {
    Activity activity = sample.activity;
    Traffic traffic = activity.getTraffic();
    return object()
        .put("millis", sample.millis)
        .put("files", activity.getFilesWritten())
        .put("bytes", activity.getBytesWritten())
        .put("unpushedBytes", activity.getUnpushedBytes())
        .put("backlogMillis", activity.getBacklogMillis())
        .put("puts", sample.puts())
        .put("requests", traffic.getRequestsMap().values().stream().reduce(0L, Long::sum))
        .put("failedUploads", traffic.getFailedUploads());
  }
}
