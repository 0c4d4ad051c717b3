package io.packfs.format;

import io.packfs.env.BackgroundTask;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.error.PackException.Kind;
import io.packfs.store.Content;
import io.packfs.store.ObjectStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds a server that checks a name and takes it in two steps, which passes any test of one request
 * at a time. The racers hold their bodies back until all have begun, so that they do meet.
 */
public final class RaceProbe {
  private static final int ROUNDS = 4;
  private static final int RACERS = 4;
  private static final byte[] BODY = new byte[1024];

  /** A server that lets one in at a time leaves the others out for this long. */
  private static final Duration PATIENCE = Duration.ofMillis(100);

  private final Monitor monitor;
  private int begun;

  private RaceProbe(Environment env) {
    this.monitor = new Monitor(env);
  }

  /** Fails as {@code MISCONFIGURED} if two puts of one key both succeed. */
  public static void run(ObjectStore store, Environment env) throws IOException {
    for (int round = 0; round < ROUNDS; round++) {
      String key = VolumeObject.SCRATCH + "race-" + Long.toHexString(env.randomLong());
      int winners = new RaceProbe(env).winners(store, key, env);
      store.delete(key);
      if (winners > 1) {
        throw Kind.MISCONFIGURED.failure(
            "%s ignores put-if-absent (If-None-Match: *) when requests race, so two processes could"
                + " overwrite each other's changes. Upgrade the server, or set fs.pack.store to another.",
            store);
      }
    }
  }

  private int winners(ObjectStore store, String key, Environment env) throws IOException {
    List<BackgroundTask<Boolean>> racers = new ArrayList<>();
    try {
      while (racers.size() < RACERS) {
        racers.add(BackgroundTask.start(env, "packfs-probe", () -> store.putIfAbsent(key, body())));
      }
      int winners = 0;
      for (BackgroundTask<Boolean> racer : racers) {
        winners += racer.await() ? 1 : 0;
      }
      return winners;
    } finally {
      racers.forEach(BackgroundTask::stop);
    }
  }

  private Content body() {
    return new Content() {
      @Override
      public long length() {
        return BODY.length;
      }

      @Override
      public InputStream open() throws IOException {
        try (Monitor.Held held = monitor.enter()) {
          begun++;
          monitor.signalAll();
          monitor.await(PATIENCE, () -> begun >= RACERS);
        }
        return new ByteArrayInputStream(BODY);
      }

      @Override
      public int checksum() throws IOException {
        return Content.of(BODY).checksum();
      }

      @Override
      public byte[] md5() throws IOException {
        return Content.of(BODY).md5();
      }
    };
  }
}
