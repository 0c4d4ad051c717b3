package io.packfs.simulation;

import static io.packfs.simulation.Chance.SECONDS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import io.packfs.client.Volume;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Loss;
import io.packfs.simulation.Member.Part;
import io.packfs.simulation.ModelFile.Seen;
import io.packfs.testkit.TestClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The end of a run, with no more faults: every call must work, and every promise be kept. */
final class Audit {
  private static final String FOUND = "/lost+found";
  private static final long PATIENCE_NANOS = 200 * SECONDS;

  private final World world;
  private final Cluster cluster;
  private final History history;
  private final List<JobRunner> jobs;

  Audit(World world, Cluster cluster, List<JobRunner> jobs) {
    this.jobs = jobs;
    this.world = world;
    this.cluster = cluster;
    this.history = cluster.history;
  }

  /** A process that lived through the faults needs no restart. Its barriers may report a loss. */
  void checkSurvivorsWork() {
    Member host = join(cluster.machines.get(0), Part.JOB);
    for (Member member : cluster.callable()) {
      long deadline = world.scheduler.nowNanos() + PATIENCE_NANOS;
      while (member.takesCalls() && !works(member, deadline)) {
        world.sleep(5 * SECONDS);
        // Only a call makes a process take over, which a plain client cannot do for itself.
        works(host, deadline);
      }
    }
  }

  private boolean works(Member member, long deadline) {
    String path = "/alive/" + member + "-" + world.scheduler.nowNanos();
    try {
      return member.call(
          client ->
              Commitments.create(client, path) && !Listings.bytes(client.open(path)).isEmpty());
    } catch (IOException e) {
      if (member.takesCalls() && world.scheduler.nowNanos() > deadline && !isLoss(e)) {
        throw new AssertionError("No progress: " + member + " still fails", e);
      }
      return isLoss(e);
    }
  }

  private static boolean isLoss(IOException failure) {
    return PackException.is(failure, Kind.DATA_LOST);
  }

  /** Opens the volume on each machine, which pushes what dead processes left there. */
  Member visitEveryMachine() {
    Member last = null;
    for (SimMachine machine : cluster.machines) {
      last = join(machine, Part.JOB);
    }
    return last;
  }

  Member join(SimMachine machine, Part part) {
    long deadline = world.scheduler.nowNanos() + PATIENCE_NANOS;
    // Not of an application that has run: one whose run was cleared stays fenced there.
    String application = world.chance.pick(List.of("", "audit"));
    Member member = cluster.start(machine, part, application);
    while (!member.takesCalls()) {
      world.check(world.scheduler.nowNanos() < deadline, () -> "No progress: nobody can join");
      world.sleep(SECONDS);
      member = member.process.isAlive() ? member : cluster.start(machine, part, application);
    }
    return member;
  }

  /** Returns the volume's files, after cutting the lost ones and passing a barrier. */
  NavigableMap<String, ByteString> checkEverything(Member auditor) throws IOException {
    long deadline = world.scheduler.nowNanos() + PATIENCE_NANOS;
    while (auditor.call(Audit::hasOpenOrBufferedFiles)) {
      world.check(world.scheduler.nowNanos() < deadline, () -> "No progress: a file stays open");
      world.sleep(10 * SECONDS);
    }
    NavigableMap<String, Seen> seen = readWithLateBlobs(auditor);
    for (Episode episode : history.episodes) {
      history.check(
          episode,
          seen.subMap(episode.root + "/", episode.root + "0"),
          Long.MAX_VALUE,
          history.diskDestroyed,
          history.losses.anyOf(Loss.Cause.WORKER));
      Optional<ModelFile> gone = fileThatIsNowhere(episode, seen);
      world.check(
          gone.isEmpty(),
          () -> "Promise 3: the bytes of " + gone.get() + " are nowhere in " + seen + episode);
    }
    checkSnapshots(auditor);
    jobs.forEach(runner -> runner.check(seen));
    history.published.forEach(
        (path, exists) ->
            world.check(
                exists == seen.containsKey(path) && !(exists && seen.get(path).lost()),
                () ->
                    "Promise 5: the rename to "
                        + path
                        + " said "
                        + exists
                        + ": "
                        + seen.get(path)));
    seen.subMap(FOUND + "/e", FOUND + "/f").forEach(this::checkFound);
    seen.values().stream().filter(Seen::lost).forEach(file -> world.count("", "lost file", ""));
    auditor.call(
        client -> {
          client.losses(true);
          client.sync();
          return true;
        });
    return contents(seen);
  }

  /**
   * If a deposed host's PUT lands after the takeover and its spool is gone, a collection finds it.
   */
  private NavigableMap<String, Seen> readWithLateBlobs(Member auditor) throws IOException {
    NavigableMap<String, Seen> seen = auditor.call(Audit::readAndCut);
    if (history.diskDestroyed
        && history.episodes.stream().anyMatch(each -> fileThatIsNowhere(each, seen).isPresent())) {
      auditor.call(client -> new TestClient(client).collect());
      return auditor.call(Audit::readAndCut);
    }
    return seen;
  }

  private void checkSnapshots(Member reader) throws IOException {
    for (ModelSnapshot snapshot : history.snapshots) {
      snapshot.check(reader.call(snapshot::read));
    }
  }

  private static boolean hasOpenOrBufferedFiles(Volume client) throws IOException {
    client.sync();
    return Listings.files(client, "").values().stream()
        .anyMatch(file -> file.getState() == Inode.State.OPEN);
  }

  private static NavigableMap<String, Seen> readAndCut(Volume client) throws IOException {
    NavigableMap<String, Seen> seen = Listings.read(client, "");
    for (Map.Entry<String, Seen> file : seen.entrySet()) {
      if (file.getValue().lost()) {
        client.cutLostEnd(file.getKey());
        file.setValue(new Seen(true, Listings.bytes(client.open(file.getKey()))));
      }
    }
    return seen;
  }

  /** Promises 2 and 3: a closed file's bytes are somewhere, if a spool or a blob has them. */
  private Optional<ModelFile> fileThatIsNowhere(Episode episode, Map<String, Seen> seen) {
    for (ModelFile file : episode.survivors()) {
      int start = 0;
      for (ModelFile.End end : file.ends()) {
        ByteString piece =
            file.bytes().substring(start, Math.min(end.offset(), start + Contents.MARK_BYTES));
        // Bytes that follow lost ones have no place in any file.
        if (seen.values().stream().noneMatch(each -> contains(each.bytes(), piece))
            && !(history.diskDestroyed && (start > 0 || !reachedABlob(piece)))) {
          return Optional.of(file);
        }
        start = end.offset();
      }
    }
    return Optional.empty();
  }

  private boolean reachedABlob(ByteString mark) {
    return mark.size() == Contents.MARK_BYTES
        && !history.contents.isRepeated(mark)
        && cluster.bucket.allBlobs.stream()
            .anyMatch(blob -> contains(ByteString.copyFrom(blob), mark));
  }

  /** Promise 6: a found file that is not marked as partial is all that its stream wrote. */
  private void checkFound(String path, Seen found) {
    world.count("", "found file", path);
    boolean partial = path.endsWith(".partial");
    world.check(
        history.streams.stream()
            .map(stream -> stream.written)
            .anyMatch(all -> partial ? contains(all, found.bytes()) : all.equals(found.bytes())),
        () -> "Promise 6: nobody wrote " + path + " as " + found);
  }

  /** Promise 2: the bucket is enough. Returns the process that read it. */
  Member checkBucketAlone(Map<String, ByteString> expected, Part part) throws IOException {
    Member fresh = join(cluster.addMachine(), part);
    NavigableMap<String, Seen> seen = fresh.call(client -> Listings.read(client, ""));
    // A request that was under way may yet have landed a blob, and with it a found file.
    seen.keySet().removeIf(path -> path.startsWith(FOUND) && !expected.containsKey(path));
    contents(seen)
        .forEach(
            (path, bytes) ->
                world.check(
                    path.endsWith(".partial")
                        || (bytes != null && bytes.equals(expected.get(path))),
                    () -> "Promise 2: " + path + " differs in the bucket"));
    world.check(
        expected.keySet().stream()
            .allMatch(path -> seen.containsKey(path) || path.endsWith(".partial")),
        () -> "Promise 2: the bucket has " + seen + ", not " + expected.keySet());
    checkSnapshots(fresh);
    return fresh;
  }

  private static NavigableMap<String, ByteString> contents(Map<String, Seen> seen) {
    NavigableMap<String, ByteString> contents = new TreeMap<>();
    seen.forEach((path, file) -> contents.put(path, file.bytes()));
    return contents;
  }

  private static boolean contains(ByteString whole, ByteString part) {
    return whole.toString(ISO_8859_1).contains(part.toString(ISO_8859_1));
  }
}
