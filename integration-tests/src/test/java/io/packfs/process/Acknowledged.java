package io.packfs.process;

import java.util.List;

/** The calls of a {@link BusyWriter} that returned, in order. */
record Acknowledged(List<String> lines) {
  List<String> closed() {
    return values("closed ");
  }

  List<String> renamed() {
    return values("renamed ");
  }

  /** The log's length at each hsync. */
  List<Long> synced() {
    return values("synced ").stream().map(Long::valueOf).toList();
  }

  /** The log's length at each hflush. */
  List<Long> flushed() {
    return values("flushed ").stream().map(Long::valueOf).toList();
  }

  /** The calls that returned before the last hsync began. */
  Acknowledged beforeLastSync() {
    return new Acknowledged(lines.subList(0, lines.lastIndexOf("syncing")));
  }

  private List<String> values(String event) {
    return lines.stream()
        .filter(line -> line.startsWith(event))
        .map(line -> line.substring(event.length()))
        .toList();
  }
}
