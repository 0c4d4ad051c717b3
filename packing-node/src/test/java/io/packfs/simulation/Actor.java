package io.packfs.simulation;

import static io.packfs.simulation.Chance.MILLIS;
import static io.packfs.simulation.Chance.SECONDS;

import com.google.protobuf.ByteString;
import io.packfs.client.PackOutput;
import io.packfs.client.SmallFile;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Rename.OnExisting;
import io.packfs.simulation.Episode.Change;
import io.packfs.simulation.ModelFile.Stream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A user who makes random calls, one at a time, each through any process. */
final class Actor {
  private record Writing(Member writer, PackOutput out, Stream stream) {}

  /** A closed file as a caller saw it, for a later put that depends on that. */
  private record Sighting(Episode episode, String path, ModelFile file, Inode inode) {}

  private static final int LARGEST_PUT_BYTES = 30_000;

  private final World world;
  private final Chance chance;
  private final Cluster cluster;
  private final History history;
  private final Commitments commitments;
  private final OpenReads reads;
  private final List<Writing> writings = new ArrayList<>();
  private Episode episode;
  private Sighting sighting;
  private int names;

  Actor(World world, Cluster cluster) {
    this.world = world;
    this.chance = world.chance;
    this.cluster = cluster;
    this.history = cluster.history;
    this.commitments = new Commitments(world, history);
    this.reads = new OpenReads(world, history);
  }

  void run() {
    long longestRest = chance.pick(List.of(SECONDS, 4 * SECONDS, 15 * SECONDS));
    int barrierOneIn = chance.pick(List.of(4, 12, 40));
    for (int left = 10 + chance.below(30); left > 0; left--) {
      world.sleep(chance.spread(5 * MILLIS, longestRest));
      while (cluster.callable().isEmpty()) {
        world.sleep(2 * SECONDS);
      }
      if (episode == null || history.isUndone(episode)) {
        episode = history.begin();
        writings.clear();
      }
      writings.removeIf(writing -> !writing.writer.takesCalls());
      Member caller = chance.pick(cluster.callable());
      if (chance.oneIn(barrierOneIn)) {
        commitments.makeOne(caller);
        if (caller.takesCalls() && !history.isUndone(episode) && chance.oneIn(2)) {
          look(caller);
        }
      } else if (chance.oneIn(500)) {
        flood(caller);
      } else if (!writings.isEmpty() && !chance.oneIn(3)) {
        write(chance.pick(writings));
      } else {
        act(caller);
      }
    }
    reads.finish(episode);
  }

  private void act(Member caller) {
    List<String> idle = new ArrayList<>(episode.latest().keySet());
    idle.removeIf(path -> writings.stream().anyMatch(open -> open.stream == file(path).stream()));
    // What a file that may yet go back would hold afterwards is beyond the model.
    List<String> firm =
        idle.stream().filter(path -> !file(path).mayRevert(Long.MAX_VALUE)).toList();
    List<String> closed = firm.stream().filter(path -> file(path).stream() == null).toList();
    int choice = episode.latest().isEmpty() ? 0 : chance.below(19);
    if (choice >= 16 || (choice == 0 && chance.oneIn(4))) {
      put(caller, closed);
    } else if (choice < 3) {
      create(caller, episode.root + (chance.oneIn(3) ? "/d" + chance.below(2) : "") + fresh());
    } else if (choice < 5) {
      move(caller, anyFile(), chance.oneIn(3) ? anyFile() : episode.root + fresh());
    } else if (choice == 5) {
      String path = anyFile();
      String parent = path.substring(0, path.lastIndexOf('/'));
      move(caller, parent.equals(episode.root) ? path : parent, episode.root + fresh());
    } else if (choice == 6) {
      String path = anyFile();
      delete(caller, chance.oneIn(4) ? path.substring(0, path.lastIndexOf('/')) : path);
    } else if (choice == 7 && !firm.isEmpty()) {
      append(caller, chance.pick(firm));
    } else if (choice == 8 && !closed.isEmpty()) {
      splice(caller, chance.pick(closed), chance.pick(closed));
    } else if ((choice == 9 || choice == 13) && !idle.isEmpty()) {
      create(caller, chance.pick(idle));
    } else if (choice == 10) {
      commitments.race(caller);
    } else if (choice < 13 && !closed.isEmpty()) {
      if (chance.oneIn(4)) {
        reads.finish(episode);
      }
      reads.open(caller, episode, chance.pick(closed));
    } else {
      look(caller);
    }
  }

  private void create(Member caller, String path) {
    Stream stream = new Stream();
    stream.isLog = mayBeStrict();
    stream.openedNanos = world.scheduler.nowNanos();
    history.streams.add(stream);

    Step step = step(caller, "create " + path);
    step.opens = true;
    boolean overwrite = file(path) != null;
    step.removesSafeFile = episode.isSafe(path);
    take(
        step,
        client ->
            writings.add(new Writing(caller, client.create(path, 0644, overwrite, true), stream)),
        state ->
            state.put(
                path,
                new ModelFile(ByteString.EMPTY, stream, List.of()).replacing(state.get(path))));
  }

  private void put(Member caller, List<String> closed) {
    ByteString next = history.contents.next();
    ByteString bytes = next.substring(0, Math.min(next.size(), LARGEST_PUT_BYTES));
    Sighting seen = sighting != null && sighting.episode == episode ? sighting : null;
    if (seen == null && !closed.isEmpty() && chance.oneIn(2)) {
      sight(caller, chance.pick(closed));
    } else if (seen != null && chance.oneIn(2)) {
      ModelFile now = file(seen.path);
      // Other steps can leave the same bytes, and need not say whether that is a change.
      if (now == seen.file
          || now == null
          || !(now.mayRevert(Long.MAX_VALUE) || now.bytes().equals(seen.file.bytes()))) {
        put(caller, seen.path, bytes, file -> file.ifUnchanged(seen.inode), now == seen.file);
      }
      sighting = chance.oneIn(2) ? null : seen;
    } else {
      String path =
          episode.latest().isEmpty() || chance.oneIn(2)
              ? episode.root + (chance.oneIn(3) ? "/d0" : "") + fresh()
              : anyFile();
      boolean ifAbsent = chance.oneIn(2);
      put(
          caller,
          path,
          bytes,
          file -> ifAbsent ? file.ifAbsent() : file,
          !ifAbsent || file(path) == null);
    }
  }

  private void sight(Member caller, String path) {
    Step step = step(caller, "status " + path);
    try {
      sighting =
          new Sighting(episode, path, file(path), caller.call(client -> client.status(path)));
    } catch (IOException e) {
      history.failed(episode, step, e);
    }
  }

  private void put(
      Member caller,
      String path,
      ByteString bytes,
      UnaryOperator<SmallFile> condition,
      boolean holds) {
    Stream stream = new Stream();
    stream.written = bytes;
    history.streams.add(stream);
    Step step = step(caller, "put " + path + " " + bytes.size() + (holds ? "" : ", in vain"));
    ModelFile whole = new ModelFile(bytes, null, List.of(new ModelFile.End(bytes.size(), step)));
    SmallFile file = condition.apply(new SmallFile(path, 0644, bytes.toByteArray()));
    Member.Call<Boolean> call =
        client -> {
          PackException refusal = client.put(List.of(file)).get(path);
          if (refusal != null && (holds || refusal.kind() == Kind.LEASE_LOST)) {
            throw refusal;
          }
          return refusal == null;
        };
    if (holds) {
      if (take(step, call, state -> state.put(path, whole.replacing(state.get(path))))) {
        world.count(caller, "put", path);
      }
      return;
    }
    // Its condition may hold of a state that a takeover goes back to.
    episode.attempt(caller, state -> state.put(path, whole.replacing(state.get(path))));
    try {
      boolean passed = caller.call(call);
      if (!history.isUndone(episode)) {
        world.check(!passed, () -> "Promise 1: " + step.description + " passed:" + episode);
        world.count(caller, "refused put", path);
        episode.refused();
        return;
      }
    } catch (IOException e) {
      history.failed(episode, step, e);
    }
    episode = null;
  }

  /** Where changes are barriers, a flush makes its file a log. */
  private boolean mayBeStrict() {
    return world.processes.stream()
        .anyMatch(process -> process.name.contains("task") || process.name.contains("strict"));
  }

  private void append(Member caller, String path) {
    ModelFile old = file(path);
    Stream stream = new Stream();
    stream.isLog = true;
    stream.written = old.longest();
    history.streams.add(stream);
    Step step = step(caller, "append " + path);
    step.opens = true;
    take(
        step,
        client -> {
          PackOutput out = client.append(path);
          if (!history.isUndone(episode)) {
            int start = (int) out.startOffset();
            world.check(
                start >= old.bytes().size() && start <= old.longest().size(),
                () -> "An append to " + path + " starts at " + start + ":" + episode);
            stream.written = old.longest().substring(0, start);
          }
          return writings.add(new Writing(caller, out, stream));
        },
        state -> {
          if (step.endNanos < Long.MAX_VALUE) {
            state.put(path, new ModelFile(old.bytes(), stream, old.ends()));
          }
        });
  }

  private void write(Writing writing) {
    Stream stream = writing.stream;
    ByteString more = history.contents.next();
    int size = more.size();
    ByteString all = stream.written.concat(more);
    String ending = chance.pick(List.of("close", "close", "close", "close", "hflush", "hsync", ""));
    boolean closes = ending.equals("close");
    stream.written = all;
    stream.isLog |= ending.equals("hsync");
    Step step = step(writing.writer, "write " + size + " " + ending);
    step.opens = ending.isEmpty() || (size == 0 && ending.equals("hflush"));
    Change change =
        state ->
            state.replaceAll(
                (path, file) ->
                    file.stream() == stream && !ending.isEmpty()
                        ? file.grown(all, closes, step)
                        : file);
    Member.Call<Boolean> call =
        client -> {
          writing.out.write(more.toByteArray());
          switch (ending) {
            case "close" -> writing.out.close();
            case "hflush" -> writing.out.hflush();
            case "hsync" -> writing.out.hsync();
            default -> {}
          }
          stream.acknowledged = ending.isEmpty() ? stream.acknowledged : all.size();
          stream.acknowledgedNanos = world.scheduler.nowNanos();
          stream.closed = closes;
          return true;
        };
    if (take(step, call, change) && ending.equals("hsync")) {
      promise(step);
      stream.syncedNanos = Math.min(stream.syncedNanos, step.endNanos);
    }
    writings.removeIf(open -> open == writing && closes);
  }

  private void move(Member caller, String source, String target) {
    if (source.equals(target)) {
      return;
    }
    Stream open = file(source) == null ? null : file(source).stream();
    if (open != null && history.faulted) {
      open.mayHaveLapsed = world.scheduler.nowNanos() - open.openedNanos > 10 * Chance.SECONDS;
    }

    depart(
        source,
        step(caller, "rename " + source + " " + target),
        client -> {
          client.rename(source, target, OnExisting.REPLACE);
          return true;
        },
        state -> {
          for (String path : under(state, source)) {
            String moved = target + path.substring(source.length());
            state.put(moved, state.remove(path).replacing(state.get(moved)));
          }
        });
  }

  private void delete(Member caller, String path) {
    depart(
        path,
        step(caller, "delete " + path),
        client -> {
          if (!client.delete(path, true)) {
            throw new PackException(Kind.NOT_FOUND, "There was nothing to delete");
          }
          return true;
        },
        state -> under(state, path).forEach(state::remove));
  }

  /** No crash brings back a directory that was safe. */
  private void depart(String path, Step step, Member.Call<Boolean> call, Change change) {
    boolean wasSafe = episode.hasKeptDirectory(path);
    step.deletes = step.description.startsWith("delete");
    step.removesSafeFile = step.deletes && episode.isSafe(path);
    if (take(step, call, change) && wasSafe) {
      episode.promise(episode.steps.size() - 1);
      world.count(step.caller, "departure of a safe directory", path);
    }
  }

  private void splice(Member caller, String path, String other) {
    if (path.equals(other)) {
      int length = chance.below(file(path).bytes().size() + 1);
      take(
          step(caller, "truncate " + path + " " + length),
          client -> {
            client.truncate(path, length);
            return true;
          },
          state -> state.computeIfPresent(path, (key, file) -> file.cut(length)));
    } else {
      take(
          step(caller, "concat " + path + " " + other),
          client -> {
            client.concat(path, List.of(other));
            return true;
          },
          state -> {
            if (state.containsKey(path) && state.containsKey(other)) {
              state.put(path, state.get(path).followedBy(state.remove(other)));
            }
          });
    }
  }

  /** Writes more than a spool holds, as fast as it can. */
  private void flood(Member caller) {
    String path = "/flood" + world.scheduler.nowNanos();
    byte[] piece = new byte[60_000];
    try {
      caller.call(
          client -> {
            PackOutput out = client.create(path, 0644, false, false);
            for (int size = 0; size < 1.2 * Cluster.SPOOL_BYTES; size += piece.length) {
              out.write(piece);
              out.hflush();
            }
            out.close();
            return client.delete(path, false);
          });
      world.count(caller, "flood of a spool", "");
    } catch (IOException e) {
      history.failed(caller, "flood", e);
    }
  }

  private void look(Member caller) {
    Step step = step(caller, "read " + episode.root);
    try {
      Map<String, ModelFile.Seen> seen = caller.call(client -> Listings.read(client, episode.root));
      if (!history.isUndone(episode)) {
        world.count(caller, "checked read", seen);
        history.check(episode, seen, step.startNanos, history.faulted, history.faulted);
      }
    } catch (IOException e) {
      history.failed(episode, step, e);
    }
  }

  /** Returns whether the step was acknowledged. One whose outcome is unknown ends the episode. */
  private boolean take(Step step, Member.Call<Boolean> call, Change change) {
    episode.attempt(step.caller, change);
    try {
      step.caller.call(call);
      if (!history.isUndone(episode)) {
        acknowledge(step, change);
        return true;
      }
    } catch (IOException e) {
      if (PackException.is(e, Kind.READ_ONLY)) {
        world.check(
            step.description.equals("delete " + episode.root)
                && history.mayHaveSnapshots(episode.root),
            () -> step.description + " was refused: " + e);
        episode.refused();
        return false;
      }
      history.failed(episode, step, e);
    }
    episode = null;
    return false;
  }

  private void acknowledge(Step step, Change change) {
    step.endNanos = world.scheduler.nowNanos();
    world.count(step.caller, "acknowledged change", step.description);
    episode.acknowledged(step, change);
    // A stream whose file was replaced or deleted could only fail.
    writings.removeIf(
        open -> episode.latest().values().stream().noneMatch(file -> file.stream() == open.stream));
    if (!step.opens) {
      history.tookChange(step);
      if (step.caller.part == Member.Part.STRICT_JOB) {
        promise(step);
      }
    }
  }

  /** The step ended in a barrier. */
  private void promise(Step step) {
    history.promiseOwn(step.caller, step.startNanos);
    episode.promise(episode.steps.size() - 1);
    step.safeNanos = step.endNanos;
  }

  private Step step(Member caller, String description) {
    world.note(caller, "calls", description);
    return new Step(caller, description, world.scheduler.nowNanos());
  }

  private static List<String> under(Map<String, ModelFile> state, String path) {
    return state.keySet().stream().filter(key -> (key + "/").startsWith(path + "/")).toList();
  }

  private ModelFile file(String path) {
    return episode.latest().get(path);
  }

  private String anyFile() {
    return chance.pick(List.copyOf(episode.latest().keySet()));
  }

  private String fresh() {
    return "/f" + names++;
  }
}
