package io.packfs.simulation;

import io.packfs.simulation.ModelFile.Reading;
import io.packfs.simulation.ModelFile.Seen;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * One directory, which one caller changes a step at a time. It ends at the first step whose outcome
 * is unknown, or when one of its processes does not replay. It must then have the steps of all
 * other processes, and those of that one up to some point.
 */
final class Episode {
  /** What a step does to any state of the directory, as a map from path to file. */
  interface Change extends Consumer<NavigableMap<String, ModelFile>> {}

  final String root;
  final List<Step> steps = new ArrayList<>();

  /** Element i is the directory after i steps. */
  private final List<NavigableMap<String, ModelFile>> states = new ArrayList<>();

  private final List<Change> changes = new ArrayList<>();
  private final Set<Member> callers = new HashSet<>();
  private final List<Member> fenced = new ArrayList<>();
  private Change unknown = state -> {};
  private int promisedSteps;

  Episode(String root) {
    this.root = root;
    states.add(new TreeMap<>());
  }

  NavigableMap<String, ModelFile> latest() {
    return states.get(steps.size());
  }

  void acknowledged(Step step, Change change) {
    states.add(changed(latest(), change));
    steps.add(step);
    changes.add(change);
    refused();
  }

  void refused() {
    unknown = state -> {};
  }

  /**
   * The change is under way. Unless it is acknowledged, it may take effect now, later or never,
   * also on a state that a takeover went back to.
   */
  void attempt(Member caller, Change change) {
    callers.add(caller);
    unknown = change;
  }

  /** No takeover may undo this step any more, or those before it. */
  void promise(int index) {
    if (isUndone()) {
      steps.get(index).kept = true;
    } else {
      promisedSteps = Math.max(promisedSteps, index + 1);
    }
  }

  /** A recovery ends with a barrier, so no later one can undo more. A null stands for anybody. */
  void undo(Set<Member> lost) {
    if (!isUndone()) {
      callers.stream()
          .filter(each -> lost.contains(each) || lost.contains(null))
          .forEach(fenced::add);
    }
  }

  boolean isUndone() {
    return !fenced.isEmpty();
  }

  boolean allows(Map<String, Seen> seen, Reading reading) {
    BiPredicate<ModelFile, Seen> fits = (file, found) -> file.allows(found, reading);
    return allows(
        promisedSteps,
        states.get(promisedSteps),
        List.of(),
        file -> file.mayBeLost(reading),
        state -> matches(state, seen, fits));
  }

  /** Tries each way to go on from a state, in which these steps were dropped. */
  private boolean allows(
      int next,
      NavigableMap<String, ModelFile> state,
      List<Step> dropped,
      Predicate<ModelFile> mayBeLost,
      Predicate<Map<String, ModelFile>> fits) {
    if (next == steps.size()) {
      NavigableMap<String, ModelFile> after = changed(state, unknown);
      NavigableMap<String, ModelFile> takenBack = new TreeMap<>(after);
      // A failed create is taken back, and an unfinished or lost file that it replaced stays gone.
      state.forEach(
          (path, file) -> {
            ModelFile successor = after.get(path);
            if ((file.stream() != null || mayBeLost.test(file))
                && successor != null
                && successor.older().contains(file)) {
              takenBack.remove(path);
            }
          });
      return fits.test(state) || fits.test(after) || fits.test(takenBack);
    }
    Step step = steps.get(next);
    NavigableMap<String, ModelFile> after =
        dropped.isEmpty() ? states.get(next + 1) : changed(state, changes.get(next));
    if (dropped.stream().noneMatch(step::needs)
        && allows(next + 1, after, dropped, mayBeLost, fits)) {
      return true;
    }
    List<Step> more = new ArrayList<>(dropped);
    more.add(step);
    return fenced.contains(step.caller)
        && !step.kept
        && allows(next + 1, state, more, mayBeLost, fits);
  }

  /** Whether the journal has this file as it is now. */
  boolean isSafe(String path) {
    ModelFile file = latest().get(path);
    return file != null && states.get(promisedSteps).get(path) == file;
  }

  /** Whether a directory has been at this path ever since the last promised step. */
  boolean hasKeptDirectory(String path) {
    return states.subList(promisedSteps, states.size()).stream()
        .allMatch(state -> !state.subMap(path + "/", path + "0").isEmpty());
  }

  int promisedSteps() {
    return promisedSteps;
  }

  /** How many steps had ended before this time. */
  int endedBy(long nanos) {
    return (int) steps.stream().filter(step -> step.endNanos < nanos).count();
  }

  /**
   * Whether a copy that was made between these times may hold this, after at least so many steps.
   */
  boolean allowsCopy(Map<String, Seen> seen, int fewestSteps, long startNanos, long endNanos) {
    BiPredicate<ModelFile, Seen> fits = (file, found) -> file.allowsCopy(found, startNanos);
    long begun = steps.stream().filter(step -> step.startNanos <= endNanos).count();
    for (int i = fewestSteps; i <= begun; i++) {
      if (matches(states.get(i), seen, fits)
          || matches(changed(states.get(i), unknown), seen, fits)) {
        return true;
      }
    }
    return isUndone()
        && allows(
            promisedSteps,
            states.get(promisedSteps),
            List.of(),
            file -> false,
            state -> matches(state, seen, fits));
  }

  /** The closed files that no step, known or not, has removed or changed. */
  List<ModelFile> survivors() {
    List<ModelFile> files = new ArrayList<>(latest().values());
    files.removeIf(file -> file.stream() != null);
    // The step under way may have met a state that a takeover went back to.
    for (int i = isUndone() ? promisedSteps : steps.size(); i <= steps.size(); i++) {
      Collection<ModelFile> before = states.get(i).values();
      Collection<ModelFile> after = changed(states.get(i), unknown).values();
      files.removeIf(file -> before.contains(file) && !after.contains(file));
    }
    return files;
  }

  private static boolean matches(
      Map<String, ModelFile> state, Map<String, Seen> seen, BiPredicate<ModelFile, Seen> fits) {
    return state.keySet().equals(seen.keySet())
        && state.entrySet().stream()
            .allMatch(file -> fits.test(file.getValue(), seen.get(file.getKey())));
  }

  private static NavigableMap<String, ModelFile> changed(
      NavigableMap<String, ModelFile> state, Change change) {
    NavigableMap<String, ModelFile> next = new TreeMap<>(state);
    change.accept(next);
    return next;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      text.append(
          String.format(
              "%n  %s %.3f %s %s -> %s",
              i < promisedSteps ? "promised" : "        ",
              step.endNanos / 1e9,
              step.caller,
              step.description,
              states.get(i + 1)));
    }
    return text + "\n  or perhaps " + changed(latest(), unknown);
  }
}
