package io.packfs.benchmarks.proxy;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Counts requests and the bytes of their bodies, by verb and by kind of key. */
final class Traffic {
  /** The counts of one verb on one kind of key. */
  static final class Tally {
    final AtomicLong requests = new AtomicLong();
    final AtomicLong throttled = new AtomicLong();
    final AtomicLong up = new AtomicLong();
    final AtomicLong down = new AtomicLong();
  }

  private static final Pattern BUCKET = Pattern.compile("/[^/?]+/?(\\?.*)?");

  private final Map<String, Tally> tallies = new ConcurrentHashMap<>();

  Tally of(Head request) {
    return tallies.computeIfAbsent(label(request.verb(), request.target()), first -> new Tally());
  }

  Map<String, Double> take() {
    Map<String, Double> counts = new TreeMap<>();
    tallies.forEach(
        (label, tally) -> {
          counts.put("requests." + label, (double) tally.requests.getAndSet(0));
          counts.put("throttled." + label, (double) tally.throttled.getAndSet(0));
          counts.put("up." + label, (double) tally.up.getAndSet(0));
          counts.put("down." + label, (double) tally.down.getAndSet(0));
        });
    counts.values().removeIf(count -> count == 0);
    return counts;
  }

  static String label(String verb, String target) {
    if (BUCKET.matcher(target).matches()) {
      if (verb.equals("GET") && !target.contains("?location")) {
        return "LIST.other";
      }
      return (target.contains("?delete") ? "DELETE" : verb) + ".other";
    }
    if (target.contains("/blobs/")) {
      return verb + ".blob";
    }
    if (target.contains("/journal/")) {
      return verb + ".journal";
    }
    return verb + (target.contains("/checkpoints/") ? ".checkpoint" : ".other");
  }
}
