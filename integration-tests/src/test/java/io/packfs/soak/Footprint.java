package io.packfs.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a process holds: its heap after a collection, and its state directory on disk. */
record Footprint(long heapKib, long threads, long openFiles, long diskKib) {
  private static final Pattern USED = Pattern.compile("generation .* used (\\d+)K");

  /** What a master's cache of pages takes of a heap of 256 MiB, once checkpoints have filled it. */
  private static final long PAGE_CACHE_KIB = 28 * 1024;

  static Footprint of(long pid, Path state) throws IOException, InterruptedException {
    jcmd(pid, "GC.run");
    long heapKib =
        USED.matcher(jcmd(pid, "GC.heap_info"))
            .results()
            .mapToLong(used -> Long.parseLong(used.group(1)))
            .sum();
    assertThat(heapKib).isPositive();
    return new Footprint(
        heapKib, entries(pid, "task"), entries(pid, "fd"), bytes(state.toFile()) / 1024);
  }

  /** Allows for bounded caches and spare segments that are still filling, and for pools at work. */
  void assertHasNotOutgrown(Footprint earlier, boolean hosts) {
    assertThat(heapKib)
        .as("heap")
        .isLessThan(earlier.heapKib + 16 * 1024 + (hosts ? PAGE_CACHE_KIB : 0));
    assertThat(threads).as("threads").isLessThan(earlier.threads + 20);
    assertThat(openFiles).as("open files").isLessThan(earlier.openFiles + 30);
    assertThat(diskKib).as("disk").isLessThan(earlier.diskKib + 32 * 1024);
  }

  private static long entries(long pid, String directory) {
    return new File("/proc/" + pid, directory).list().length;
  }

  private static long bytes(File file) {
    File[] children = file.listFiles();
    return children == null ? file.length() : Stream.of(children).mapToLong(Footprint::bytes).sum();
  }

  private static String jcmd(long pid, String command) throws IOException, InterruptedException {
    Process jcmd =
        new ProcessBuilder(System.getProperty("java.home") + "/bin/jcmd", "" + pid, command)
            .redirectErrorStream(true)
            .start();
    String output = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
    assertThat(jcmd.waitFor()).as(output).isZero();
    return output;
  }
}
